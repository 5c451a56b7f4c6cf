"""Rows that were sorted look like runs of alike rows, but their order says nothing."""

import numpy as np

from spinfer.core.arrays import Array


def is_sorted(values: Array) -> bool:
    """Whether the order was made by sorting these values, and so says nothing of runs."""
    steps = np.diff(values)
    if (steps > 0).any() and (steps < 0).any():
        return False
    return bool(len(values) >= 20 and values[4] != values[-5])  # not one rare value at an end


def is_sorted_table(spins: Array) -> bool:
    """Whether the rows were sorted by a unit's answer, or by the sum of all."""
    changes = (spins[1:] * spins[:-1] < 0).sum(axis=0)
    suspects = (unit[unit != 0] for unit in spins.T[changes <= 1])
    return is_sorted(spins.sum(axis=1)) or any(map(is_sorted, suspects))
