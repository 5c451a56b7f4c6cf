"""The columns that many targets share, with their labels, and each target's outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import one_thread
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression

_WIDE = 150


class Label(NamedTuple):
    """What a column holds: the spin of unit `source`, `lag` steps before, or else an input."""

    source: int | None = None
    lag: int = 0
    input: str | None = None


class Redundant(Exception):
    """A column is a linear function of others, so their weights cannot be told apart."""

    def __init__(self, column: int, others: Array) -> None:
        self.column, self.others = column, others


@dataclass(frozen=True)
class Design:
    """The matrix has the links (columns with a source) first, then inputs, then the constant.

    `labels` names all but the constant. `up` and `down`, of shape (targets, rows), count or weigh
    each target's outcomes; where both are zero it has no term. For spikes, `up` may be a CSR array
    and `down` None: every other row is then down.

    A target is never regressed on itself at lag 0. `own_columns(target)` gives further columns,
    of shape (columns, rows), that belong to that target alone.
    """

    matrix: Matrix
    labels: Sequence[Label]
    up: Any
    down: Array | None
    own_columns: Callable[[int], Array] | None = None

    @property
    def targets(self) -> int:
        return int(self.up.shape[0])

    @cached_property
    def links(self) -> int:
        return sum(label.source is not None for label in self.labels)

    @cached_property
    def itself(self) -> Array:
        """For each target, the column that is its own outcome, or -1."""
        columns = np.full(self.targets, -1)
        for j, label in enumerate(self.labels):
            if label.source is not None and label.lag == 0:
                columns[label.source] = j
        return columns

    @property
    def large(self) -> bool:
        """Whether one target's regression is long enough for threads to pay."""
        return self.matrix.rows * self.matrix.width > 200_000

    @property
    def wide(self) -> bool:
        """Whether there are dense columns enough for all targets to share their leverages."""
        return len(self.matrix.dense) > _WIDE

    def outcomes(self, target: int) -> tuple[Array, Array]:
        if self.down is None:
            up = self.up[[target]].toarray()[0].astype(float)
            return up, 1 - up
        return self.up[target].astype(float), self.down[target].astype(float)

    def regression(self, target: int) -> Regression:
        """Its columns are the shared ones (less itself), with its own before the constant."""
        matrix, links = self.matrix, self.links
        if self.itself[target] >= 0:
            matrix, links = matrix.using(np.arange(matrix.width) != self.itself[target]), links - 1
        if self.own_columns is not None and len(own := self.own_columns(target)):
            matrix = matrix.extended(own)
        return Regression(matrix, *self.outcomes(target), links)

    def places(self, target: int, width: int) -> tuple[Array, Array]:
        """Where the shared columns are in the matrix, and in a target's regression this wide."""
        shared = np.flatnonzero(np.arange(self.matrix.width) != self.itself[target])
        return shared, np.r_[np.arange(len(shared) - 1), width - 1]

    def to_shared(self, target: int, values: Array) -> Array:
        """A target's weights as a row over the shared columns, with 0 for itself."""
        row, (shared, own) = np.zeros(self.matrix.width), self.places(target, len(values))
        row[shared] = values[own]
        return row

    def from_shared(self, target: int, row: Array, width: int) -> Array:
        """The reverse, with 0 for its own columns."""
        values, (shared, own) = np.zeros(width), self.places(target, width)
        values[own] = row[shared]
        return values

    @cached_property
    def row_weights(self) -> Array:
        """The most that any target counts each row."""
        if self.down is None:
            return np.ones(self.matrix.rows)
        return np.asarray((self.up + self.down).max(axis=0), float)

    @cached_property
    def moments(self) -> tuple[Array, Array]:
        """The mean of each column but the constant, and the inverse of their centred Gram matrix.

        Raises Redundant if there is no inverse.
        """
        from scipy.linalg import lapack

        with one_thread(self.matrix.width < 1000):
            gram = self.matrix.gram(self.row_weights)
            mean = gram[-1, :-1] / gram[-1, -1]
            covariance = gram[:-1, :-1] - np.outer(mean, gram[-1, :-1])
            upper = np.triu(lapack.dpotri(factorize(covariance, gram.diagonal()[:-1]))[0])
        return mean, upper + np.triu(upper, 1).T

    def require_independent(self) -> None:
        _ = self.moments

    @cached_property
    def leverages(self) -> Array:
        """Each row's leverage in least squares."""
        mean, precision = self.moments
        slopes = precision @ mean
        corner = mean @ slopes + 1 / self.row_weights.sum()
        inverse = np.block([[precision, -slopes[:, None]], [-slopes, corner]])
        return self.matrix.quadratic(inverse) * self.row_weights


def factorize(covariance: Array, scale: Array) -> Array:
    """The upper Cholesky factor, from the lower triangle, which it overwrites.

    Raises Redundant at the first column whose unexplained variance is nothing beside its `scale`.
    """
    from scipy.linalg import lapack

    factor, failed = lapack.dpotrf(covariance.T, overwrite_a=True, clean=False)
    flat = np.flatnonzero(factor.diagonal() ** 2 < 1e-10 * scale)
    if not failed and not len(flat):
        return np.asarray(factor)
    column = min([*flat, failed - 1 if failed else len(scale)])
    # The part of that column above the diagonal was found before the factorization failed.
    weights = np.abs(np.linalg.solve(np.triu(factor[:column, :column]), factor[:column, column]))
    raise Redundant(column, np.flatnonzero(weights > 1e-3 * weights.max(initial=0)))
