"""From a table of individual spins to the magnetizations of their groups."""

from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array, as_spins, labels_of, listed, named


class Tally(NamedTuple):
    m: Array  # (M, k): the sum of a group's spins over its full size
    sizes: Array
    present: Array  # (M, k): how many of them were not missing
    names: tuple[str, ...]


def tally(answers: Any, groups: Any = None) -> Tally:
    """Sum an (M, N) table by group, in the order in which the labels first appear.

    `groups` has one label a column, or maps the columns' names to labels.
    """
    spins, columns = as_spins(answers)
    labels = np.array(["all"] * len(columns) if groups is None else _labels(groups, columns))
    names = tuple(dict.fromkeys(labels.tolist()))
    members = [spins[:, labels == name] for name in names]
    sizes = np.array([group.shape[1] for group in members])
    sums = np.column_stack([group.sum(axis=1) for group in members])
    present = np.column_stack([np.count_nonzero(group, axis=1) for group in members])
    return Tally(sums / sizes, sizes, present, names)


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
        if unknown := [name for name in columns if name not in by_name]:
            if list(by_name) != list(named(None, len(by_name))):  # unless it is merely numbered
                raise ValueError(f"groups has no label for column {listed(unknown)}; add it")
            groups = by_name.values()
        else:
            groups = [by_name[name] for name in columns]
    labels = labels_of(list(groups) if np.iterable(groups) else groups, len(columns), "groups")
    return list(map(str, labels))
