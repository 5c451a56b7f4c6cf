"""The columns that many targets share, with their labels, and each target's outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel, one_thread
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

    `own_columns(target)` gives further columns, of shape (columns, rows), that belong to that
    target alone.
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

    @property
    def large(self) -> bool:
        """Whether one target's regression is long enough for threads to pay."""
        return self.matrix.rows * self.matrix.width > 200_000

    @property
    def wide(self) -> bool:
        """Whether there are dense columns enough for all targets to share their leverages."""
        return self.matrix.width - self.matrix.sparse_width > _WIDE

    def outcomes(self, target: int) -> tuple[Array, Array]:
        if self.down is None:
            up = self.up[[target]].toarray()[0].astype(float)
            return up, 1 - up
        return self.up[target].astype(float), self.down[target].astype(float)

    def regression(self, target: int) -> Regression:
        """Its columns are the shared ones, with its own before the constant."""
        matrix = self.matrix
        if self.own_columns is not None and len(own := self.own_columns(target)):
            matrix = matrix.extended(own)
        return Regression(matrix, *self.outcomes(target), self.links)

    def each[Found](
        self, work: Callable[[int, Regression], Found], label: str = "fitting"
    ) -> list[Found]:
        """Do the work for each target and its regression."""

        def of_target(target: int) -> Found:
            return work(target, self.regression(target))

        return in_parallel(of_target, range(self.targets), label, self.large)

    def without_own(self, values: Array) -> Array:
        """Of values for the columns of a target's regression, those of the shared ones."""
        return np.append(values[: self.matrix.width - 1], values[-1])

    def with_own(self, row: Array, width: int) -> Array:
        """The reverse, for a regression this wide, with 0 for its own columns."""
        return np.r_[row[:-1], np.zeros(width - self.matrix.width), row[-1]]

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

    @cached_property
    def inverse_correlations(self) -> Array:
        """Of the columns but the constant."""
        squares = self.matrix.spread(self.row_weights)[1][:-1]
        return np.asarray(self.moments[1] * np.sqrt(np.outer(squares, squares)))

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
