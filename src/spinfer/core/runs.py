"""Whether a table's rows come in runs of alike ones, as votes on one bill do."""

import math
from statistics import NormalDist

import numpy as np

from spinfer.core.arrays import Array

_LEVEL = 0.001  # of the test for runs
_FEWEST_BLOCKS, _MOST_BLOCKS = 20, 100
_BLOCK_LENGTH = 10  # in units of the memory


def blocks(rows: int, count: int) -> Array:
    """A label for each row, in `count` equal blocks."""
    return np.arange(rows) * min(count, rows) // rows


def blocks_for(table: Array) -> Array | None:
    """Blocks of consecutive rows that outlast the runs, or None if there are no runs."""
    series = _unsorted_series(table)
    if not _has_runs(series):
        return None
    memory = design_effect(series, blocks(len(table), _FEWEST_BLOCKS))
    count = len(table) // (_BLOCK_LENGTH * max(memory, 1))
    return blocks(len(table), int(np.clip(count, _FEWEST_BLOCKS, _MOST_BLOCKS)))


def design_effect(series: Array, labels: Array) -> float:
    """The variance of a total over these clusters, over that for independent rows (Kish, 1965).

    Of several series, one a row, it gives the largest.
    """
    centred = series - series.mean(axis=1, keepdims=True)
    clustered = np.array([np.square(np.bincount(labels, each)).sum() for each in centred])
    return float((clustered / np.maximum(np.square(centred).sum(axis=1), 1e-30)).max())


def _has_runs(series: Array) -> bool:
    """Whether neighbours are alike, among the values of centred series or their sums by 2, 4, 8...

    Each series is tested, and all together, with Bonferroni's correction.
    """
    scales = int(math.log2(max(series.shape[1] / 10, 1)))
    for _ in range(scales):
        products = series[:, 1:] * series[:, :-1]
        for tested in (products, products.sum(axis=0, keepdims=True)):
            limit = -NormalDist().inv_cdf(_LEVEL / (2 * scales * len(tested)))
            if (tested.sum(axis=1) > limit * np.sqrt(np.vecdot(tested, tested))).any():
                return True
        series = series[:, :-1:2] + series[:, 1::2]
    return False


def _unsorted_series(table: Array) -> Array:
    """Each column and the square of their leading component, less what sorting explains.

    The square shows runs in which the units agree, now one way and now the other.
    """
    columns = np.ascontiguousarray(table.T, np.float32)
    series = np.vstack([columns, _leading_component(columns) ** 2])
    series -= series.mean(axis=1, keepdims=True)
    size = np.abs(series).mean(axis=1, keepdims=True)
    series = np.arctan(series / np.maximum(size, 1e-30))  # tames long tails
    starts = _ties_of_sorting(table)
    sizes = np.diff(starts, append=len(table))
    means = np.add.reduceat(series, starts, axis=1, dtype=float) / sizes
    return np.asarray(series - means.astype(np.float32).repeat(sizes, axis=1))


def _ties_of_sorting(table: Array) -> Array:
    """The first row of each stretch that no sorting can have put in order.

    A table may be sorted by a column or a sum, and then its ties by another. That makes
    neighbours alike, but leaves the order within the last ties as it was.
    """
    up, down = table > 0, table < 0
    sums = [table.sum(axis=1), up.sum(axis=1), down.sum(axis=1)]
    keys = [table, up, down, np.column_stack(sums)]  # `up` and `down` put a gap first or last
    rises = np.hstack([key[1:] > key[:-1] for key in keys])
    falls = np.hstack([key[1:] < key[:-1] for key in keys])
    tied = np.ones(len(table) - 1, bool)
    while (sorted_by := rises[tied].any(axis=0) != falls[tied].any(axis=0)).any():
        tied &= ~(rises[:, sorted_by] | falls[:, sorted_by]).any(axis=1)
    return np.flatnonzero(np.r_[True, ~tied])


def _leading_component(columns: Array) -> Array:
    """Roughly, by the power method."""
    centred = columns - columns.mean(axis=1, keepdims=True)
    component = centred[np.vecdot(centred, centred).argmax()]
    for _ in range(10):
        component = (centred @ component) @ centred
        component /= max(np.abs(component).max(), 1e-30)
    return np.asarray(component.round(4))  # so that equal rows get equal values
