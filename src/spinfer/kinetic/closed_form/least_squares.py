"""B = D C⁻¹, the linear regression of each step on the last, where most methods start."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas

from spinfer.core import limits
from spinfer.core.arrays import Array
from spinfer.core.threads import one_thread
from spinfer.kinetic._kernels.moments import moments
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic.design import factorize


class LeastSquares(NamedTuple):
    past: Array  # means
    present: Array
    B: Array
    explained: Array  # the diagonal of B C Bᵀ
    factor: Array  # upper triangular U, with Uᵀ U = C

    def gamma(self) -> Array:
        """γ_i = Σ_j B_ij² (1 - m_j²), the variance of the prediction if spins were independent."""
        return np.einsum("ij,ij,j->i", self.B, self.B, 1 - self.past**2)

    def determined(self) -> Array:
        """Which spins the regression predicts without any error."""
        return 1 - self.present**2 - self.explained < 1e-12

    def scaled(self, gain: Array, mean_field: Array) -> tuple[Array, Array]:
        """J_ij = B_ij / gain_i, which overwrites B, and h_i = mean_field_i - Σ_j J_ij m_j."""
        J = np.multiply(self.B, 1 / gain[:, None], out=self.B)
        return J, mean_field - np.einsum("ij,j->i", J, self.past)


def regress(data: Transitions) -> LeastSquares:
    """One Cholesky factorization and two triangular solves, all in place."""
    data.require_steps()
    limits.check_memory(16 * data.N**2 + len(data) * data.N / 4, "a fit to this many units")
    past, present, C, D = moments(data.dense())
    with one_thread(20 < data.N < 1000):
        factor = factorize(C, C.diagonal().copy())
        half = blas.dtrsm(1.0, factor, D.T, trans_a=1, overwrite_b=True)
        explained = np.einsum("ji,ji->i", half, half)
        B = blas.dtrsm(1.0, factor, half, overwrite_b=True).T
    return LeastSquares(past, present, B, explained, factor)
