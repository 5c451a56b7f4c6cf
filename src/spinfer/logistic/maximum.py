"""The plain maximum of every target's likelihood, and its textbook errors."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel
from spinfer.logistic.conjugate_gradients import JointSolver
from spinfer.logistic.design import Design


def fit_all(design: Design) -> Array:
    """One row of weights a target, over the shared columns, with NaN where one is infinite.

    Targets are iterated together, by matrix products. Those that converge slowly or look separated
    are then given to Newton's method, which is dearer but decides every case.
    """
    design.require_independent()
    weights = np.full((design.targets, design.matrix.width), np.nan)
    decided = np.zeros(design.targets, bool)
    if not design.matrix.sparse_width:  # there, Newton's method is the faster
        solver = JointSolver(design)
        weights, decided = solver.solve(), solver.decided

    def by_newton(target: int) -> None:
        weights[target] = design.regression(target).fit(weights[target]).weights

    in_parallel(by_newton, np.flatnonzero(~decided).tolist(), "fitting", design.large)
    return weights


def covariance(design: Design, target: int, weights: Array) -> Array:
    """The inverse of a target's curvature at the maximum, with 0 for an infinite weight."""
    regression, finite = design.regression(target), np.isfinite(weights)
    inverse = np.zeros((len(weights),) * 2)
    if finite.all():
        return np.linalg.inv(regression.objective()(weights).curvature)
    if finite.any():
        finite[-1] = True
        inverse[np.ix_(finite, finite)] = np.linalg.inv(regression.fit().curvature)
    return inverse
