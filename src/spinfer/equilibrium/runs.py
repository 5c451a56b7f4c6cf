"""Rows that are not independent: the clusters that a user names, or runs of similar rows."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.order import is_sorted
from spinfer.equilibrium.histogram import Histogram, merge

_LEVEL = 0.01  # of the test for runs
_WATCHED = 12  # parameters in which to look for them
_FEWEST_BLOCKS, _MOST_BLOCKS = 10, 100
_BLOCK_LENGTH = 10  # in units of the memory


class Clusters(NamedTuple):
    """Which of a histogram's distinct values each cluster holds, and how often. Labels ascend."""

    labels: Array
    values: Array
    weights: Array

    def note(self) -> str:
        return f"the standard errors are over {self.labels[-1] + 1:,} independent clusters of rows"


def given(data: Histogram) -> Clusters | None:
    if data.rows is None or data.rows.clusters is None:
        return None
    return _clusters(data, data.rows.clusters)


def found(data: Histogram, shifts: Array) -> Clusters | None:
    """Blocks of consecutive rows, if the rows' effects on the estimate come in runs.

    `shifts` has a row for each parameter and a column for each distinct value.
    """
    if data.rows is None or not np.isfinite(shifts).all():
        return None
    length = memory(shifts.take(data.rows.values, axis=1))
    if length == 1 or _has_sorted_rows(data):
        return None
    rows = len(data.rows.values)
    count = np.clip(rows // (_BLOCK_LENGTH * length), _FEWEST_BLOCKS, _MOST_BLOCKS)
    return _clusters(data, blocks(rows, int(count)))


def independent_rows(data: Histogram) -> float:
    """How many independent rows would pin the mean magnetizations as well as these do."""
    length = 1.0
    if data.rows is not None:
        series = data.m[data.rows.values].T
        if data.rows.clusters is not None:
            length = max(design_effect(series, data.rows.clusters), 1)
        elif not _has_sorted_rows(data):
            length = memory(watched(series))
    return float(data.weights.sum() / length)


def _has_sorted_rows(data: Histogram) -> bool:
    assert data.rows is not None
    sums = data.sums[data.rows.values]
    return any(is_sorted(column) for column in (*sums.T, sums.sum(axis=1)))


def watched(shifts: Array) -> Array:
    return shifts[:: math.ceil(len(shifts) / _WATCHED)].copy()


def blocks(rows: int, count: int) -> Array:
    """A label for each row, in `count` equal blocks."""
    return np.arange(rows) * count // rows


def memory(series: Array) -> float:
    """How many consecutive rows are worth one independent row: exactly 1 unless they show runs."""
    series = series[np.ptp(series, axis=1) > 0]
    if not series.size or not _has_runs(series):
        return 1.0
    labels = blocks(series.shape[1], 2 * _FEWEST_BLOCKS)
    return max(design_effect(series, labels), 1.5)


def design_effect(series: Array, labels: Array) -> float:
    """The variance of a total over these clusters, over that for independent rows: its largest."""
    centred = series - series.mean(axis=1, keepdims=True)
    clustered = np.array([np.square(np.bincount(labels, each)).sum() for each in centred])
    return float((clustered / np.maximum(np.square(centred).sum(axis=1), 1e-300)).max())


def _has_runs(series: Array) -> bool:
    """Whether neighbours are alike, among rows or their sums by 2, 4, 8 and so on.

    Each series is tested, and all together, with Bonferroni's correction.
    """
    series = series - series.mean(axis=1, keepdims=True)
    series = np.arctan(series / np.abs(series).mean(axis=1, keepdims=True))  # tames long tails
    series -= series.mean(axis=1, keepdims=True)
    levels = int(math.log2(max(series.shape[1] / 10, 1)))
    totals, squares = np.empty((2, levels, len(series) + 1))
    for total, square in zip(totals, squares, strict=True):
        products = series[:, 1:] * series[:, :-1]
        pooled = products.sum(axis=0)
        total[1:], square[1:] = products.sum(axis=1), np.vecdot(products, products)
        square[0] = pooled @ pooled
        series = series[:, :-1:2] + series[:, 1::2]
    totals[:, 0] = totals[:, 1:].sum(axis=1)
    tests = 2 * max(levels, 1)
    limits = [-NormalDist().inv_cdf(_LEVEL / (tests * count)) for count in (1, len(series))]
    return bool((totals > np.repeat(limits, (1, len(series))) * np.sqrt(squares)).any())


def _clusters(data: Histogram, labels: Array) -> Clusters:
    assert data.rows is not None
    pairs, weights, _ = merge(np.column_stack([labels, data.rows.values]), data.rows.weights)
    return Clusters(pairs[:, 0], pairs[:, 1], weights)


def no_narrower(covariance: Array, independent: Array, runs: Clusters) -> tuple[Array, str]:
    """The covariance over blocks, scaled so that no error is less than for independent rows."""
    ratio = np.sqrt(covariance.diagonal() / independent.diagonal())
    scale = 1 / np.clip(ratio, 1e-12, 1)
    note = (
        f"the rows come in runs, so the standard errors are over {runs.labels[-1] + 1} blocks of"
        f" rows, and up to {np.fmax.reduce(ratio, initial=1):.1f} times those for independent rows"
    )
    return covariance * np.outer(scale, scale), note


def widening(second: Array, fourth: Array) -> Array:
    """How much to widen errors that few shifts dominate, given the sums of their powers.

    It is Student's 97.5% quantile at their effective degrees of freedom, over that at 60.
    """

    def quantile(n: Array | int) -> Array:
        return np.asarray(1 + 1.21 / n + 1.44 / n**2 + 1.3 / n**3)  # over the normal's

    freedom = 2 * second**2 / np.maximum(fourth, 1e-300)
    return quantile(freedom.clip(2, 60)) / quantile(60)
