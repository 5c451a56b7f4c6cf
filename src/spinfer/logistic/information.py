"""The negated Hessian of a regression under normal priors, and its inverse."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from spinfer.core.arrays import Array
from spinfer.logistic.regression import Regression

_JITTER = 1e-9  # of the diagonal, for columns that this target's rows cannot tell apart


class Information:
    """`inverse` is the covariance of the columns' weights, with the levels' fields left free.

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
    ) -> None:
        width, self.ridge = regression.matrix.width, ridge
        hessian = regression.matrix.gram(curvature, gram_type)
        hessian[np.diag_indices(width)] += ridge[:width]
        self.inverse = self.given_levels = _inverse(hessian, inverse_type)
        self.slopes, self.of_levels = np.empty((0, width)), np.empty(0)
        if regression.levels is not None:
            from scipy.sparse.linalg import splu

            weighted = sparse.csr_array(regression.levels.T * curvature)
            block = sparse.csc_array(weighted @ regression.levels + sparse.diags(ridge[width:]))
            self._levels = splu(block, "MMD_AT_PLUS_A", options={"SymmetricMode": True})
            cross, self.of_levels = regression.matrix.premultiplied(weighted), block.diagonal()
            self.slopes = self._levels.solve(cross)
            self.inverse = _inverse(hessian - cross.T @ self.slopes, inverse_type)

    def solve(self, gradient: Array) -> Array:
        """H⁻¹ times one or more vectors, which run over the columns and then the levels."""
        of_columns, of_levels = np.split(gradient, [len(self.inverse)])
        step = self.inverse @ (of_columns - self.slopes.T @ of_levels)
        if not len(of_levels):
            return np.asarray(step)
        return np.concatenate([step, self._levels.solve(of_levels) - self.slopes @ step])

    def variances(self, combinations: Any) -> Array:
        """Of each row of a sparse array times the weights. Exact if the levels are of one kind."""
        width = len(self.inverse)
        of_levels = combinations[:, width:]
        effective = combinations[:, :width].toarray() - of_levels @ self.slopes
        through_columns = np.vecdot(effective @ self.inverse, effective)
        return np.asarray(through_columns + of_levels**2 @ (1 / self.of_levels))


def _inverse(hessian: Array, precision: Any) -> Array:
    diagonal, jitter = hessian.diagonal().copy(), _JITTER
    hessian = hessian.astype(precision)
    potrf, potri = lapack.get_lapack_funcs(("potrf", "potri"), (hessian,))
    while jitter < 1:
        np.fill_diagonal(hessian, diagonal * (1 + jitter) + 1e-12)
        factor, failed = potrf(hessian.T)
        if not failed:
            upper = potri(factor, overwrite_c=True)[0]
            inverse = np.add(upper, upper.T, dtype=float, order="C")
            np.fill_diagonal(inverse, upper.diagonal())
            return np.asarray(inverse)
        jitter *= 100
    return hessian * np.nan
