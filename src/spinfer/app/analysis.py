"""What each model's analysis hands back, and what a whole job has found."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from spinfer.app.options import Options
from spinfer.core.arrays import Array
from spinfer.core.network import Network
from spinfer.core.result import Z95
from spinfer.data.wording import Account


@dataclass(frozen=True)
class Analysis:
    """The fit to all the rows or, with `--by`, to one part.

    `lines` and `checks` have a line for each paragraph, and an indented one for each row of a
    table. The `own_tables` are made only if they are to be written.
    """

    fit: Any
    lines: list[str]
    checks: list[str]
    own_tables: Callable[[], dict[str, pd.DataFrame]]

    @property
    def network(self) -> Network | None:
        """The fit, if its couplings are links between units and not between groups."""
        return self.fit if isinstance(self.fit, Network) else None

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"parameters": self.fit.to_frame(), **self.own_tables()}
        if self.network is None:
            return tables
        links, pairs = self.network.links(), self.network.pairs()
        J, margin = links["estimate"], Z95 * links["se"]
        links = links.assign(low=J - margin, high=J + margin, log_odds_ratio=4 * J)
        links["shrunken"] = self.network.shrunken[pairs.target, pairs.source]
        return tables | {"links": links, "centrality": self.network.centrality()}


class Difference(NamedTuple):
    """How the parts differ. The table is None where they cannot be compared."""

    lines: list[str]
    table: pd.DataFrame | None


@dataclass(frozen=True)
class Findings:
    """`parts` has the analyses by the values of `--by`, or one with an empty name."""

    options: Options
    account: Account
    parts: dict[str, Analysis]
    difference: Difference | None = None
    groups: list[str] | None = None
    positions: dict[str, Array] | None = None
    has_gaps: bool = False  # whether rows with missing values were fitted

    @property
    def networks(self) -> list[Network]:
        return [part.network for part in self.parts.values() if part.network]

    @property
    def changes(self) -> pd.DataFrame | None:
        """How each link differs, if there are parts and they can be compared."""
        return self.difference.table if self.difference else None

    @cached_property
    def places(self) -> dict[str, Array]:
        """Where the units are drawn, in all the parts."""
        from spinfer import plot

        return self.positions or plot.layout(*self.networks, groups=self.groups)

    @cached_property
    def largest(self) -> float:
        """The |J| that is drawn at full strength, in all the parts."""
        from spinfer import plot

        return plot.largest(*self.networks)

    def title(self, part: str) -> str:
        return f"{self.options.by} = {part}" if self.options.by else ""

    def suffix(self, part: str) -> str:
        """The ending of a part's files: its own name if all are plain, and otherwise a number."""
        if not self.options.by:
            return ""
        plain = all(re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name) for name in self.parts)
        return f"-{part if plain else list(self.parts).index(part) + 1}"

    def reading(self) -> list[tuple[str, str]]:
        """How the file was read, under headings."""
        entries = [
            ("Read", f"{self.options.file.name}: {'; '.join(self.account.read)}"),
            ("Coded", "; ".join(self.account.coded)),
            ("Left out", "; ".join(self.account.left_out) or "nothing"),
            *(("Hint", hint) for hint in self.account.hints),
        ]
        return [(heading, text) for heading, text in entries if text]

    def step(self) -> tuple[float, str]:
        """The length of a step and its unit: ms for short bins, and steps if there is no bin."""
        seconds = self.account.bin_seconds
        if seconds is None:
            return 1, "steps"
        return (1000 * seconds, "ms") if seconds < 1 else (seconds, "s")
