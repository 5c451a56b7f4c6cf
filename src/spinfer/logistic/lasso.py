"""The lasso: an ℓ1 penalty chooses each target's links, and they are then refitted without it."""

import math

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.core.newton import Point, maximize
from spinfer.core.threads import in_parallel
from spinfer.logistic.design import Design
from spinfer.logistic.regression import Regression
from spinfer.logistic.selection import ROUGH, Selection, require_distinct

_RATIO = 0.85  # between one penalty of the path and the next
_LONGEST_PATH = 60
_FINE = 2e-5  # of the last Newton step, which leaves an error near 1e-9


def fit_all(design: Design, penalty: float | None = None) -> list[Array]:
    """Each target's weights, over the columns of its own regression.

    It keeps the support on its path of penalties whose refit has the least BIC. Given a `penalty`,
    return instead the maximum of (mean log-likelihood) - penalty × Σ |link's weight|.
    """
    require_distinct(design)

    def of_target(target: int) -> Array:
        regression = design.regression(target)
        if not (regression.up.any() and regression.down.any()):
            return np.full(regression.matrix.width, np.nan)
        if penalty is None:
            return _best_of_path(regression)
        total = penalty * regression.observations
        weights = _penalized(regression, total, regression.unconnected(), _FINE)
        return np.where(regression.observed(), weights, np.nan)

    return in_parallel(of_target, range(design.targets), "fitting", design.large)


def _best_of_path(regression: Regression) -> Array:
    selection, weights = Selection(regression), regression.unconnected()
    if regression.links < len(weights) - 1:
        weights = _penalized(regression, 1e300, weights, ROUGH)
    penalty = np.abs(_gradient(regression, weights)[: regression.links]).max()
    for _ in range(_LONGEST_PATH):
        support = _support(regression, weights)
        selection.consider(support, weights)
        if selection.should_stop or support.all() or support.sum() > regression.observations / 4:
            break
        penalty *= _RATIO
        weights = _penalized(regression, penalty, weights, ROUGH)
        if np.isnan(weights).any():
            break
    return selection.best()


def _support(regression: Regression, weights: Array) -> Array:
    return (weights != 0) | (np.arange(len(weights)) >= regression.links)


def _penalized(regression: Regression, penalty: float, start: Array, tolerance: float) -> Array:
    """Solve on the columns in use, adding any whose gradient exceeds the penalty."""
    weights, used, solved = start.copy(), _support(regression, start), False
    while (
        wanted := ~used & (np.abs(_gradient(regression, weights)) > penalty)
    ).any() or not solved:
        used |= wanted
        weights[used] = _proximal_newton(regression.using(used), penalty, weights[used], tolerance)
        if np.isnan(weights).any():
            return weights * np.nan
        solved = True
    return weights


def _proximal_newton(
    regression: Regression, penalty: float, start: Array, tolerance: float
) -> Array:
    likelihood, k = regression.objective(np.float32), regression.links

    def evaluate(weights: Array) -> Point:
        point = likelihood(weights)
        return point._replace(value=point.value - penalty * np.abs(weights[:k]).sum())

    def step(weights: Array, point: Point) -> Array:
        """The weights without a penalty are eliminated first."""
        _, gradient, hessian = point
        solved = np.linalg.solve(hessian[k:, k:], np.column_stack([hessian[k:, :k], gradient[k:]]))
        reduced = np.column_stack([hessian[:k, :k], gradient[:k]]) - hessian[:k, k:] @ solved
        slope, curvature = reduced[:, -1].copy(), reduced[:, :-1].copy()
        move = _coordinate_descent(weights[:k].copy(), slope, curvature, penalty) - weights[:k]
        return np.concatenate([move, solved[:, -1] - solved[:, :-1] @ move])

    found = maximize(evaluate, start, step, tolerance=tolerance)
    return found.x if found.converged else start * np.nan


def _gradient(regression: Regression, weights: Array) -> Array:
    _, score, _ = regression.at(regression.matrix.fields(weights))
    return regression.matrix.products(score)


@kernel(nogil=True, error_model="numpy")
def _coordinate_descent(weights: Array, slope: Array, hessian: Array, penalty: float) -> Array:
    """Maximize the penalized quadratic model."""
    for _ in range(2000):
        largest = 0.0
        for j in range(len(weights)):
            pull, new = slope[j] + hessian[j, j] * weights[j], 0.0
            if abs(pull) > penalty:
                new = (pull - math.copysign(penalty, pull)) / hessian[j, j]
            change, weights[j] = new - weights[j], new
            if change:
                largest = max(largest, abs(change))
                for other in range(len(weights)):
                    slope[other] -= hessian[j, other] * change
        if largest < 1e-11:
            break
    return weights
