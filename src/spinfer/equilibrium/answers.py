"""From a table of individual spins to the magnetizations of their groups."""

import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array, as_spins, labels_of, listed, named
from spinfer.equilibrium import base_rates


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

    def tally(self) -> Tally:
        members = [self.spins[:, self.labels == group] for group in range(len(self.names))]
        sizes = np.bincount(self.labels)
        sums = np.column_stack([group.sum(axis=1) for group in members])
        present = np.column_stack([np.count_nonzero(group, axis=1) for group in members])
        return Tally(sums / sizes, sizes, present, self.names)


def varying(spins: Array) -> Array:
    """Whether each unit is seen both up and down."""
    return np.asarray((spins.max(axis=0) > 0) & (spins.min(axis=0) < 0))


def table_of(answers: Any, groups: Any = None, names: Iterable[object] | None = None) -> UnitTable:
    """`groups` has one label a column, or maps the columns' names to labels."""
    spins, units = as_spins(answers, names)
    labels = ["all"] * len(units) if groups is None else _labels(groups, units)
    return UnitTable(spins, units, *numbered(labels))


def numbered(labels: Iterable[object]) -> tuple[Array, tuple[str, ...]]:
    """Each label's number, in order of first appearance, and the distinct labels."""
    numbers: dict[str, int] = {}
    numbering = [numbers.setdefault(str(label), len(numbers)) for label in labels]
    return np.array(numbering), tuple(numbers)


def tally(answers: Any, groups: Any = None) -> Tally:
    """Sum an (M, N) table by group, in the order in which the labels first appear.

    `groups` has one label a column, or maps the columns' names to labels.
    """
    return _tally(answers, groups)


def magnetizations(answers: Any, groups: Any = None) -> tuple[Array, Array]:
    """The magnetizations, shape (M, k), and group sizes of a complete table (FV, Eq. 9)."""
    m, sizes, present, _ = _tally(answers, groups)
    incomplete = (present < sizes).any(axis=1)
    if incomplete.any():
        raise ValueError(
            f"{incomplete.sum()} rows have missing answers, the first being row"
            f" {incomplete.argmax()}; drop them, or use tally() and give `present` to fit()"
        )
    return m, sizes


def _tally(answers: Any, groups: Any) -> Tally:
    """The sums hide the units' base rates from every fit, so this is the last place to tell."""
    table = table_of(answers, groups)
    if difference := base_rates.difference(table.spins, table.labels):
        advice = "a fit to the magnetizations takes that for a coupling; use fit_units()"
        warnings.warn(f"{difference}, and {advice}", stacklevel=3)
    return table.tally()


def _labels(groups: Any, columns: tuple[str, ...]) -> list[str]:
    if hasattr(groups, "items"):
        by_name = {str(name): label for name, label in groups.items()}
        if unknown := [name for name in columns if name not in by_name]:
            if list(by_name) != list(named(None, len(by_name))):  # unless it is merely numbered
                raise ValueError(f"groups has no label for column {listed(unknown)}; add it")
            groups = by_name.values()
        else:
            groups = [by_name[name] for name in columns]
    labels = labels_of(list(groups) if np.iterable(groups) else groups, len(columns), "groups")
    return list(map(str, labels))
