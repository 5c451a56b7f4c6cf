"""The inverse of a Hessian H, in the form that is cheapest for its shape.

Each form gives the `diagonal` of H⁻¹, H⁻¹ `times` vectors, the `whole` of it, and the squares of
its entries times a vector.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from spinfer.core.arrays import Array
from spinfer.logistic.regression import Regression

_JITTER = 1e-9  # of the diagonal, for columns that this target's rows cannot tell apart


class Pinned(NamedTuple):
    """Dense `columns` whose priors hold them so near zero that they hardly act on each other.

    Their products with each other, which are most of the work, may then be left out. `taken` is
    the small share of each one's precision that those products would take.
    """

    columns: Array
    taken: Array


class ByColumns:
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


class ByRows:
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


class ByFreeColumns:
    """H⁻¹ = F + B V Bᵀ, if the pinned columns are uncorrelated given the free ones.

    F inverts the free block, B holds the pinned columns less their regressions on the free, and V
    is diagonal, with their variances. That needs only the Gram matrix's free `rows` and `diagonal`.
    """

    def __init__(self, rows: Array, diagonal: Array, ridge: Array, pinned: Pinned) -> None:
        self.free = free = ~pinned.columns
        alone = ByColumns(rows[:, free] + np.diag(ridge[free])).whole()
        slopes = alone @ rows * pinned.columns
        precisions = (diagonal - np.vecdot(rows.T, slopes.T)) * (1 - pinned.taken)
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


def _inverse_factor(hessian: Array, dtype: Any) -> Array:
    """The inverse of the upper Cholesky factor, with as little added to the diagonal as will do."""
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
