"""What each model's analysis hands back."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from spinfer.core.network import Network


class Analysis(NamedTuple):
    """The text for the summary, and the tables by name, made only if they are to be written.

    `network` is the fit itself, if its couplings are links between units.
    """

    text: str
    tables: Callable[[], dict[str, pd.DataFrame]]
    network: Network | None = None
