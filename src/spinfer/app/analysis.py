"""What each model's analysis hands back."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.core.network import Network


class Analysis(NamedTuple):
    """The text for the summary, and the tables by name, made only if they are to be written.

    `network` is the fit itself, if its couplings are links between units, and `groups` if they
    are between groups.
    """

    text: str
    tables: Callable[[], dict[str, pd.DataFrame]]
    network: Network | None = None
    groups: Any = None


class FittedPart(NamedTuple):
    """What is written of the fit to all the rows or, with `--by`, to those with one value."""

    name: str
    title: str
    suffix: str  # of its pictures' files
    tables: dict[str, pd.DataFrame]
    network: Any = None
    groups: list[str] | None = None

    @property
    def J(self) -> Array:
        """The couplings to draw: the best guess, where a fit has one."""
        return np.asarray(getattr(self.network, "shrunken", self.network.J))

    @property
    def what_is_drawn(self) -> str:
        shrunk = (self.tables["parameters"]["parameter"] == "shrunken J").any()
        return "Shrunken coupling $J$" if shrunk else "Coupling $J$"

    @property
    def unit_names(self) -> Sequence[str]:
        return list(self.network.names)

    @property
    def directed(self) -> bool:
        return len(self.tables["links"]) == len(self.J) * (len(self.J) - 1)

    def names(self) -> list[str]:
        """All that a picture may show, first those of the parameters."""
        names = [*self.tables["parameters"]["target"].dropna().unique(), *(self.groups or ())]
        if "groups" in self.tables:
            names += [*self.tables["groups"]["unit"], *self.tables["groups"]["group"]]
        return list(map(str, names))
