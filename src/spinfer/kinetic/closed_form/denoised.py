"""Mean field with the sampling noise of B taken into account."""

import numpy as np
from scipy.linalg import lapack

from spinfer.core.arrays import Array
from spinfer.kinetic.closed_form.least_squares import LeastSquares, regress
from spinfer.kinetic.closed_form.mean_field import NO_ROOT, solve
from spinfer.kinetic.closed_form.separation import unless_separated
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.transitions import Transitions


def debiased(data: Transitions) -> KineticEstimate:
    """Mean field, with the variance of each B_ij subtracted from its square in γ."""
    regression = regress(data)
    u, a, _, _ = _solve_without_noise(regression, data)
    return KineticEstimate(*regression.scaled(a, u), {NO_ROOT: np.isnan(a)})


def shrinkage(data: Transitions) -> KineticEstimate:
    """The debiased couplings, each drawn toward their mean by τ / (τ + v_ij).

    v_ij is a coupling's variance, and τ = max(var(J) - mean(v), 0) that of the true ones.
    """
    regression = regress(data)
    u, a, residual, precision = _solve_without_noise(regression, data)
    J, _ = regression.scaled(a, u)
    solved, noise = np.flatnonzero(np.isfinite(a)), residual / a**2
    if len(solved) * data.N > 1:
        mean = J.mean(axis=1)[solved].mean()
        square = np.einsum("ij,ij->i", J, J)[solved].mean() / data.N
        tau = max(square - mean**2 - noise[solved].mean() * precision.mean(), 0)
        for i in solved[noise[solved] > 0]:
            J[i] = mean + (J[i] - mean) * tau / (tau + noise[i] * precision)
    return KineticEstimate(J, u - J @ regression.past, {NO_ROOT: np.isnan(a)})


def _solve_without_noise(
    regression: LeastSquares, data: Transitions
) -> tuple[Array, Array, Array, Array]:
    """u and a, and the two factors of var(B_ij) = s_i² × (C⁻¹)_jj / n."""
    (past, present, _, explained, factor), n = regression, len(data)
    residual = np.maximum(1 - present**2 - explained, 0) * n / (n - len(past) - 1)
    inverse = lapack.dtrtri(factor, overwrite_c=True)[0]
    precision = np.zeros(len(past))
    for j in range(len(past)):
        precision[: j + 1] += inverse[: j + 1, j] ** 2 / n
    gamma = np.maximum(regression.gamma() - residual * (precision @ (1 - past**2)), 0)
    u, a = solve(present, gamma)
    a[regression.determined()] = np.nan
    return u, unless_separated(a, present, data), residual, precision
