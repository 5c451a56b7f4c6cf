"""What either model's analysis hands back."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd


class Result(NamedTuple):
    """The text for the summary, and the tables by name, made only if they are to be written."""

    text: str
    tables: Callable[[], dict[str, pd.DataFrame]]
