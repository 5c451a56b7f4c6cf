"""Exact maximum likelihood for the KIM: N logistic regressions on one design matrix."""

from functools import partial

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel, one_thread
from spinfer.kinetic.conjugate_gradients import Solver
from spinfer.kinetic.design import Design
from spinfer.kinetic.logistic import collect
from spinfer.kinetic.transitions import Estimate, Transitions


def estimate(data: Transitions) -> Estimate:
    design = Design(data)
    weights = fit_all(design)
    return collect(weights)._replace(errors=partial(standard_errors, design, weights))


def fit_all(design: Design) -> Array:
    """Each spin's row of J followed by its h.

    Spins are iterated together, by matrix products. The few that converge slowly or look
    separated are then given to Newton's method, which is dearer but decides every case.
    """
    design.data.require_steps()
    N, pasts = design.up.shape
    size = max(150_000 // pasts, min(N // 2, 64, 4_000_000 // pasts), 8)

    def fit_block(first: int) -> Array:
        weights, settled = solver.solve(slice(first, first + size))
        for i in np.flatnonzero(~settled).tolist():
            weights[i] = design.spin(first + i).fit(weights[i]).weights
        return weights

    with one_thread(N < 1000):
        solver = Solver(design)
    return np.vstack(in_parallel(fit_block, range(0, N, size), "fitting"))


def standard_errors(design: Design, weights: Array) -> Array:
    """Roots of the diagonal of each spin's inverse Hessian, laid out like the weights."""

    def of_spin(i: int) -> Array:
        errors, finite = weights[i] * np.nan, np.isfinite(weights[i])
        if finite.any():
            spin = design.spin(i)
            at = spin.objective()(weights[i]) if finite.all() else spin.fit()
            errors[finite] = np.linalg.inv(at.curvature).diagonal()[: finite.sum()] ** 0.5
        return errors

    return np.array(in_parallel(of_spin, range(len(weights)), "standard errors", design.large))
