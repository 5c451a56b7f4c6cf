"""From a table of individual spins to the magnetizations of their groups."""

import os
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array, as_spins, labels_of, listed, named
from spinfer.core.rows import numbered
from spinfer.equilibrium.histogram import Histogram
from spinfer.equilibrium.model import group_sizes
from spinfer.equilibrium.units import base_rates


class Tally(NamedTuple):
    m: Array  # (M, k): the sum of a group's spins over its full size
    sizes: Array
    present: Array  # (M, k): how many of them were not missing
    names: tuple[str, ...]


class UnitTable(NamedTuple):
    """Single spins, with 0 for a missing one, and the group of each column."""

    spins: Array
    units: tuple[str, ...]
    labels: Array  # numbered from 0
    names: tuple[str, ...]  # of the groups

    def sums(self) -> tuple[Array, Array]:
        """Each group's sum in each row, and how many of its spins are not missing there."""
        members = [self.spins[:, self.labels == group] for group in range(len(self.names))]
        sums = np.column_stack([group.sum(axis=1) for group in members])
        return sums, np.column_stack([np.count_nonzero(group, axis=1) for group in members])

    def tally(self) -> Tally:
        (sums, present), sizes = self.sums(), np.bincount(self.labels)
        return Tally(sums / sizes, sizes, present, self.names)

    def histogram(self, weights: Array) -> Histogram:
        """Rows with equal sums stay apart, as their units differ."""
        return Histogram(*self.sums(), weights, group_sizes(np.bincount(self.labels)), self.names)


def check_missing(missing: str) -> None:
    if missing not in ("unknown", "absent"):
        raise ValueError(f"missing must be 'unknown' or 'absent', not {missing!r}")


def varying(spins: Array) -> Array:
    """Whether each unit is seen both up and down."""
    return np.asarray((spins.max(axis=0) > 0) & (spins.min(axis=0) < 0))


def table_of(answers: Any, groups: Any = None, names: Iterable[object] | None = None) -> UnitTable:
    """`groups` has one label a column, or maps the columns' names to labels."""
    spins, units = as_spins(answers, names)
    labels = ["all"] * len(units) if groups is None else _labels(groups, units)
    return UnitTable(spins, units, numbered(np.array(labels)), tuple(dict.fromkeys(labels)))


def tally(answers: Any, groups: Any = None) -> Tally:
    """Sum an (M, N) table by group, in the order in which the labels first appear.

    `groups` has one label a column, or maps the columns' names to labels. It warns of unequal
    base rates, since no fit can see them in the sums.
    """
    table = table_of(answers, groups)
    if difference := base_rates.difference(table.spins, table.labels):
        advice = "a fit to the magnetizations takes that for a coupling; use fit_units()"
        here = os.path.dirname(__file__)
        warnings.warn(f"{difference}, and {advice}", skip_file_prefixes=(here,))
    return table.tally()


def magnetizations(answers: Any, groups: Any = None) -> tuple[Array, Array]:
    """The magnetizations, shape (M, k), and group sizes of a complete table (FV, Eq. 9)."""
    m, sizes, present, _ = tally(answers, groups)
    incomplete = (present < sizes).any(axis=1)
    if incomplete.any():
        raise ValueError(
            f"{incomplete.sum()} rows have missing answers, the first being row"
            f" {incomplete.argmax()}; drop them, or use tally() and give `present` to fit()"
        )
    return m, sizes


def _labels(groups: Any, columns: tuple[str, ...]) -> list[str]:
    if hasattr(groups, "items"):
        by_name = {str(name): label for name, label in groups.items()}
        unlabelled = [name for name in columns if name not in by_name]
        if not unlabelled:
            groups = [by_name[name] for name in columns]
        elif tuple(by_name) == named(None, len(by_name)):  # such as a Series with no index
            groups = by_name.values()
        else:
            raise ValueError(f"groups has no label for column {listed(unlabelled)}; add it")
    labels = labels_of(list(groups) if np.iterable(groups) else groups, len(columns), "groups")
    return list(map(str, labels))
