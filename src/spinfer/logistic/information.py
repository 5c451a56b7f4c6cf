"""The negated Hessian H of a regression under normal priors, and its inverse."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from spinfer.core.arrays import Array
from spinfer.logistic.inverses import ByColumns, ByFreeColumns, ByRows, Pinned
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression

_RUN = 512  # rows at a time, so that their float copy stays in cache


class Information:
    """`inverse` is the covariance of the columns' weights, with the levels' fields left free.

    It is formed only if asked for, since `diagonal` and `solve` need no more than a factor.
    Levels may be thousands, but their own block is sparse. So they are taken out by Schur's
    complement, in which `slopes`, shape (levels, columns), regress each column on them.
    """

    def __init__(
        self,
        regression: Regression,
        curvature: Array,
        ridge: Array,
        gram_type: Any = np.float64,
        inverse_type: Any = np.float64,
        pinned: Pinned | None = None,
    ) -> None:
        matrix, width, self.ridge = regression.matrix, regression.matrix.width, ridge
        self.slopes = cross = np.empty((0, width))
        self.of_levels = np.empty(0)
        if regression.levels is not None:
            from scipy.sparse.linalg import splu

            weighted = sparse.csr_array(regression.levels.T * curvature)
            block = sparse.csc_array(weighted @ regression.levels + sparse.diags(ridge[width:]))
            self._levels = splu(block, "MMD_AT_PLUS_A", options={"SymmetricMode": True})
            cross, self.of_levels = matrix.premultiplied(weighted), block.diagonal()
            self.slopes = self._levels.solve(cross)

        self._covariance: ByColumns | ByRows | ByFreeColumns
        if matrix.rows < width and not matrix.sparse_width and ridge.all():
            self._covariance = ByRows(regression, curvature, ridge)
        elif pinned is not None:
            free = np.flatnonzero(~pinned.columns)
            rows, diagonal = _part_of_gram(matrix, curvature, free, gram_type)
            rows -= cross[:, free].T @ self.slopes
            diagonal -= np.vecdot(cross.T, self.slopes.T)
            self._covariance = ByFreeColumns(rows, diagonal, ridge[:width], pinned)
        else:
            self._hessian = hessian = matrix.gram(curvature, gram_type)
            hessian[np.diag_indices(width)] += ridge[:width]
            if regression.levels is not None:
                hessian = hessian - cross.T @ self.slopes
            self._covariance = ByColumns(hessian, inverse_type)
        self.diagonal = self._covariance.diagonal()

    @cached_property
    def inverse(self) -> Array:
        return self._covariance.whole()

    @property
    def given_levels(self) -> Array:
        """The same with the levels' fields known, for a regression with flat priors."""
        return ByColumns(self._hessian).whole() if len(self.of_levels) else self.inverse

    def solve(self, gradient: Array) -> Array:
        """H⁻¹ times one or more vectors, which run over the columns and then the levels."""
        if not len(self.of_levels):
            return self._covariance.times(gradient)
        of_columns, of_levels = np.split(gradient, [len(self.diagonal)])
        step = self._covariance.times(of_columns - self.slopes.T @ of_levels)
        return np.concatenate([step, self._levels.solve(of_levels) - self.slopes @ step])

    def times_inverse(self, rows: Array) -> Array:
        """`rows @ inverse`."""
        return self._covariance.times(rows.T).T

    def from_priors(self) -> Array:
        """The part of each column's variance that is due to the other columns' priors."""
        ridge = self.ridge[: len(self.diagonal)]
        return np.asarray(self._covariance.squares_times(ridge) - self.diagonal**2 * ridge)

    def variances(self, combinations: Any) -> Array:
        """Of each row of a sparse array times the weights. Exact if the levels are of one kind."""
        width = len(self.diagonal)
        of_levels = combinations[:, width:]
        effective = combinations[:, :width].toarray() - of_levels @ self.slopes
        through_columns = np.vecdot(effective @ self.inverse, effective)
        return np.asarray(through_columns + of_levels**2 @ (1 / self.of_levels))


def _part_of_gram(matrix: Matrix, weights: Array, chosen: Array, dtype: Any) -> tuple[Array, Array]:
    """The chosen rows of Xᵀ diag(weights) X, and its diagonal."""
    weights = weights.astype(dtype)
    rows, diagonal = np.zeros((len(chosen), matrix.width)), np.zeros(matrix.width)
    for first in range(0, matrix.rows, _RUN):
        block = matrix.dense[:, first : first + _RUN].astype(dtype)
        weighted = block * weights[first : first + _RUN]
        rows += weighted[chosen] @ block.T
        diagonal += np.vecdot(weighted, block)
    return rows, diagonal
