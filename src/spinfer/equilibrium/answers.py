"""From a table of individual spins to the magnetizations of their groups."""

from typing import Any, NamedTuple

import numpy as np

from spinfer.arrays import Array, as_spins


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
    if hasattr(groups, "items") and hasattr(answers, "columns"):
        by_name = {str(name): label for name, label in groups.items()}
        if by_name.keys() >= set(columns):
            groups = [by_name[name] for name in columns]
    if isinstance(groups, dict):
        raise ValueError("groups must give a label to every column of a DataFrame, by name")
    labels = np.array(["all"] * len(columns) if groups is None else list(map(str, groups)))
    if len(labels) != len(columns):
        raise ValueError(f"{len(labels)} group labels for {len(columns)} columns; give one each")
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
