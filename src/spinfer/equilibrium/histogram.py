"""A sample as its distinct values with their counts: all that any estimator sees."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core.arrays import Array, finite, listed, named
from spinfer.core.result import NoEstimate
from spinfer.core.rows import Rows, checked_rows
from spinfer.equilibrium.model import are_counts, group_sizes


class GroupEstimate(NamedTuple):
    """What an estimator returns. The covariance is of J's upper triangle followed by h."""

    J: Array
    h: Array
    covariance: Array | None = None
    notes: tuple[str, ...] = ()
    state_weights: Array | None = None  # of the states that clustering found
    influences: Array | None = None  # of the rows' clusters, one row each


@dataclass(frozen=True)
class Histogram:
    sums: Array  # (n, k): the sum of each group's spins
    present: Array  # (n, k): how many spins were summed
    weights: Array
    sizes: Array
    names: tuple[str, ...]
    rows: Rows | None = None  # as they were given
    value_of_row: Array | None = None

    @property
    def m(self) -> Array:
        return self.sums / self.sizes

    @property
    def counted(self) -> bool:
        """Whether the weights count samples. Probabilities stand for an infinite sample."""
        return not (self.weights % 1).any()

    @property
    def has_errors(self) -> bool:
        return self.rows is not None and self.rows.kind != "probabilities"

    def moments(self) -> tuple[Array, Array]:
        """The mean and covariance of m (FV, Eq. 10)."""
        share, m = self.weights / self.weights.sum(), self.m
        mean = share @ m
        centred = m - mean
        return mean, (centred.T * share) @ centred

    def select(self, kept: Array) -> Histogram:
        return Histogram(
            self.sums[kept], self.present[kept], self.weights[kept], self.sizes, self.names
        )

    def require_large_groups(self) -> None:
        if (self.sizes == 1).any():
            raise NoEstimate(
                f"group {listed(np.array(self.names)[self.sizes == 1])} has a single spin, and the"
                " inversion formulas need large groups; use pseudo-likelihood"
            )

    def require_spread(self) -> None:
        """Refuse a sample in which a group, or a combination of groups, never varies."""
        names = np.array(self.names)
        constant = np.ptp(self.sums, axis=0) == 0
        if constant.any():
            raise NoEstimate(
                f"the magnetization of group {listed(names[constant])} is constant, so no method"
                " has an estimate; collect more samples, or leave the group out"
            )
        covariance = self.moments()[1]
        scale = np.sqrt(covariance.diagonal())
        values, vectors = np.linalg.eigh(covariance / np.outer(scale, scale))
        if values[0] < 1e-12:
            raise NoEstimate(
                f"groups {listed(names[np.abs(vectors[:, 0]) > 1e-6])} move in lockstep, so no"
                " method can tell their couplings apart; merge them, or collect more samples"
            )


def histogram(
    m: ArrayLike,
    sizes: ArrayLike,
    weights: ArrayLike | None = None,
    present: ArrayLike | None = None,
    names: Iterable[object] | None = None,
    clusters: Any = None,
) -> Histogram:
    """Check a sample of magnetizations and merge its equal values."""
    sizes = group_sizes(sizes)
    k = len(sizes)
    names = named(range(1, k + 1) if names is None else names, k)
    m = _columns(m, "m", k)
    summed = np.broadcast_to(sizes, m.shape) if present is None else _columns(present, "present", k)
    if present is not None and not (summed.shape == m.shape and are_counts(summed, sizes)):
        raise ValueError("present must hold, for each m, a count from 0 to the group's size")
    up = _spins_up(m, sizes, summed, names)
    values = up if present is None else np.hstack([up, summed.astype(np.int64)])

    def has_no_repeats(_: Array) -> bool:
        return len(merge(values, np.ones(len(values)))[0]) == len(values)

    rows, kept = checked_rows(2 * up - summed, weights, clusters, is_distribution=has_no_repeats)
    distinct, totals, which = merge(values if kept.all() else values[kept], rows.weights)
    up = distinct[:, :k]
    summed = np.broadcast_to(sizes, up.shape) if present is None else distinct[:, k:]
    return Histogram(2 * up - summed, summed, totals, sizes, names, rows, which)


def merge(rows: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The distinct rows of integers, their total weights, and which one each row is."""
    low = rows.min(axis=0)
    extent = rows.max(axis=0) - low + 1
    cells = math.prod(extent.tolist())
    if cells < 2**62:  # sorting each row as one number is much faster than sorting rows
        place_values = cells // extent.cumprod()
        keys, which = np.unique((rows - low) @ place_values, return_inverse=True)
        distinct = keys[:, None] // place_values % extent + low
    else:
        distinct, which = np.unique(rows, axis=0, return_inverse=True)
    return distinct, np.bincount(which.ravel(), weights), which.ravel()


def _columns(values: ArrayLike, name: str, k: int) -> Array:
    array = finite(values, name)
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or array.shape[1] != k:
        raise ValueError(
            f"{name} must have shape (M, {k}), a column for each group size, not {array.shape};"
            " magnetizations() makes it from a table of single spins"
        )
    return array


def _spins_up(m: Array, sizes: Array, present: Array, names: tuple[str, ...]) -> Array:
    """Count the up spins, allowing for the decimals that the magnetizations were rounded to."""
    exact = (m * sizes + present) / 2
    up = np.rint(exact)
    miss = np.abs(exact - up) * (2 / sizes)
    tolerance = 1e-6 if miss.max() <= 1e-6 else _rounding_error(m, sizes)
    bad = (miss > tolerance) | (up < 0) | (up > present)
    if bad.any():
        row, group = np.argwhere(bad)[0]
        raise ValueError(
            f"m = {m[row, group]:g} (row {row}, group {names[group]}) cannot be the mean of"
            f" {sizes[group]} spins of -1 or +1; check the sizes, and that m = 2 × share up - 1"
        )
    return up.astype(np.int64)


def _rounding_error(m: Array, sizes: Array) -> Array:
    """Rounding m errs by half its last decimal, and rounding the share of up spins by a whole one.

    The second is allowed as far as it stays within a quarter of a lattice step.
    """
    decimals = next((d for d in range(2, 6) if np.abs(m - m.round(d)).max() < 1e-7), 6)
    return np.clip(0.5 / sizes, 0.5 * 10.0**-decimals, 10.0**-decimals) + 1e-7
