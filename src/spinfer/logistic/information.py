"""The negated Hessian H of a regression under normal priors, and its inverse."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from spinfer.core.arrays import Array
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression

_JITTER = 1e-9  # of the diagonal, for columns that this target's rows cannot tell apart

_RUN = 512  # rows at a time, so that their float copy stays in cache


class Pinned(NamedTuple):
    """Dense `columns` whose priors hold them so near zero that they hardly act on each other.

    Their products with each other, which are most of the work, may then be left out. `taken` is
    the small share of each one's precision that those products would take.
    """

    columns: Array
    taken: Array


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

        self._covariance: _ByColumns | _ByRows | _ByFreeColumns
        if matrix.rows < len(matrix.dense) == width and ridge.all():
            self._covariance = _ByRows(regression, curvature, ridge)
        elif pinned is not None:
            free = np.flatnonzero(~pinned.columns)
            rows, diagonal = _part_of_gram(matrix, curvature, free, gram_type)
            rows -= cross[:, free].T @ self.slopes
            diagonal -= np.vecdot(cross, self.slopes, axis=0)
            self._covariance = _ByFreeColumns(rows, diagonal, ridge[:width], pinned)
        else:
            self._hessian = hessian = matrix.gram(curvature, gram_type)
            hessian[np.diag_indices(width)] += ridge[:width]
            if regression.levels is not None:
                hessian = hessian - cross.T @ self.slopes
            self._covariance = _ByColumns(hessian, inverse_type)
        self.diagonal = self._covariance.diagonal()

    @cached_property
    def inverse(self) -> Array:
        return self._covariance.whole()

    @property
    def given_levels(self) -> Array:
        """The same with the levels' fields known, for a regression with flat priors."""
        return _ByColumns(self._hessian).whole() if len(self.of_levels) else self.inverse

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


class _ByColumns:
    """H⁻¹ = R Rᵀ, where R is the inverse of H's upper Cholesky factor."""

    def __init__(self, hessian: Array, dtype: Any = np.float64) -> None:
        self.root = _inverse_factor(hessian, dtype)

    def diagonal(self) -> Array:
        return np.asarray(np.einsum("jk,jk->j", self.root, self.root), float)

    def times(self, vectors: Array) -> Array:
        return np.asarray(self.root @ (self.root.T @ vectors.astype(self.root.dtype)), float)

    def whole(self) -> Array:
        upper = lapack.get_lapack_funcs("lauum", (self.root,))(self.root)[0]
        inverse = np.add(upper, upper.T, dtype=float, order="C")
        np.fill_diagonal(inverse, upper.diagonal())
        return np.asarray(inverse)

    def squares_times(self, ridge: Array) -> Array:
        return np.asarray(self.whole() ** 2 @ ridge)


class _ByRows:
    """H⁻¹ = V - B Bᵀ, by Woodbury's identity, which is cheaper with fewer rows than columns.

    V holds the priors' variances, and X the columns times the root of each row's curvature. Then
    B = V X R, with R Rᵀ = (I + Xᵀ V X)⁻¹.
    """

    def __init__(self, regression: Regression, curvature: Array, ridge: Array) -> None:
        columns, width = regression.matrix.dense, regression.matrix.width
        if regression.levels is not None:
            columns = np.vstack([columns, regression.levels.T.toarray()])
        deviations, roots = ridge[:, None] ** -0.5, np.sqrt(curvature)
        scaled = columns * deviations
        of_rows = np.eye(len(roots)) + scaled.T @ scaled * np.outer(roots, roots)
        self.root = scaled[:width] @ (roots[:, None] * _inverse_factor(of_rows, np.float64))
        self.root *= deviations[:width]
        self.priors = 1 / ridge[:width]

    def diagonal(self) -> Array:
        return np.asarray(self.priors - np.vecdot(self.root, self.root))

    def times(self, vectors: Array) -> Array:
        return np.asarray((self.priors * vectors.T).T - self.root @ (self.root.T @ vectors))

    def whole(self) -> Array:
        return np.asarray(np.diag(self.priors) - self.root @ self.root.T)

    def squares_times(self, ridge: Array) -> Array:
        through_rows = np.vecdot(self.root @ ((self.root.T * ridge) @ self.root), self.root)
        return np.asarray(2 * self.diagonal() - self.priors + through_rows)


class _ByFreeColumns:
    """H⁻¹ from the free columns' `rows` of the Gram matrix and its diagonal, if the pinned are
    uncorrelated given the free ones. Then H⁻¹ = F + B V Bᵀ, where F inverts the free block, B holds
    the pinned columns less their regressions on the free, and V their variances.
    """

    def __init__(self, rows: Array, diagonal: Array, ridge: Array, pinned: Pinned) -> None:
        self.free = free = ~pinned.columns
        alone = _ByColumns(rows[:, free] + np.diag(ridge[free])).whole()
        slopes = alone @ rows * pinned.columns
        precisions = (diagonal - np.vecdot(rows, slopes, axis=0)) * (1 - pinned.taken)
        self.variances = pinned.columns / (precisions + ridge)
        self.between = -slopes * self.variances
        self.of_free = alone - self.between @ slopes.T

    def diagonal(self) -> Array:
        diagonal = self.variances.copy()
        diagonal[self.free] = self.of_free.diagonal()
        return np.asarray(diagonal)

    def times(self, vectors: Array) -> Array:
        product = (self.variances * vectors.T).T + self.between.T @ vectors[self.free]
        product[self.free] = self.of_free @ vectors[self.free] + self.between @ vectors
        return np.asarray(product)

    def whole(self) -> Array:
        return self.times(np.eye(len(self.free)))

    def squares_times(self, ridge: Array) -> Array:
        product = self.variances**2 * ridge + ridge[self.free] @ self.between**2
        product[self.free] = self.of_free**2 @ ridge[self.free] + self.between**2 @ ridge
        return np.asarray(product)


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


def _inverse_factor(hessian: Array, dtype: Any) -> Array:
    diagonal, jitter = hessian.diagonal().copy(), _JITTER
    hessian = hessian.astype(dtype)
    potrf, trtri = lapack.get_lapack_funcs(("potrf", "trtri"), (hessian,))
    while jitter < 1:
        np.fill_diagonal(hessian, diagonal * (1 + jitter) + 1e-12)
        factor, failed = potrf(hessian.T)
        if not failed:
            return np.asarray(trtri(factor, overwrite_c=True)[0])
        jitter *= 100
    return hessian * np.nan
