"""The lasso: an ℓ1 penalty chooses each spin's inputs, and they are then refitted without it."""

import math

import numpy as np

from spinfer.core.arrays import Array, between
from spinfer.core.kernels import kernel
from spinfer.core.newton import Point, maximize
from spinfer.core.threads import in_parallel
from spinfer.kinetic.design import Design
from spinfer.kinetic.logistic import Spin, collect, fields, products
from spinfer.kinetic.selection import ROUGH, Selection, require_distinct
from spinfer.kinetic.transitions import Estimate, Transitions

_RATIO = 0.85  # between one penalty of the path and the next
_LONGEST_PATH = 60
_FINE = 2e-5  # of the last Newton step, which leaves an error near 1e-9


def estimate(data: Transitions, penalty: float | None = None) -> Estimate:
    """Each spin keeps the support on its path of penalties whose refit has the least BIC.

    Given a `penalty`, return instead the penalized estimate itself, which maximizes
    (mean log-likelihood) - penalty × Σ_j |J_ij|.
    """
    penalty = None if penalty is None else between(penalty, "penalty", 1e-12, 1e3)
    design = Design(data)
    require_distinct(design)

    def of_spin(i: int) -> Array:
        spin = design.spin(i)
        if not (spin.up.any() and spin.down.any()):
            return np.full(data.N + 1, np.nan)
        if penalty is None:
            return _best_of_path(spin)
        weights = _penalized(spin, penalty * spin.steps, spin.unconnected(), _FINE)
        return np.where(spin.inputs.any(axis=1), weights, np.nan)

    return collect(np.array(in_parallel(of_spin, range(data.N), "fitting", design.large)))


def _best_of_path(spin: Spin) -> Array:
    selection, weights = Selection(spin), spin.unconnected()
    penalty = np.abs(_gradient(spin, weights)[:-1]).max()
    for _ in range(_LONGEST_PATH):
        support = np.append(weights[:-1] != 0, True)
        selection.consider(support, weights)
        if selection.hopeless or support.all() or support.sum() > spin.steps / 4:
            break
        penalty *= _RATIO
        weights = _penalized(spin, penalty, weights, ROUGH)
        if np.isnan(weights).any():
            break
    return selection.best()


def _penalized(spin: Spin, penalty: float, start: Array, tolerance: float) -> Array:
    """Solve on the inputs in use, adding any whose gradient exceeds the penalty."""
    weights, used = start.copy(), np.append(start[:-1] != 0, True)
    solved = False
    while (wanted := ~used & (np.abs(_gradient(spin, weights)) > penalty)).any() or not solved:
        used |= wanted
        weights[used] = _proximal_newton(spin.using(used), penalty, weights[used], tolerance)
        if np.isnan(weights).any():
            return weights * np.nan
        solved = True
    return weights


def _proximal_newton(spin: Spin, penalty: float, start: Array, tolerance: float) -> Array:
    likelihood = spin.objective(np.float32)

    def evaluate(weights: Array) -> Point:
        point = likelihood(weights)
        return point._replace(value=point.value - penalty * np.abs(weights[:-1]).sum())

    def step(weights: Array, point: Point) -> Array:
        return _coordinate_descent(weights, point.gradient, point.curvature, penalty) - weights

    found = maximize(evaluate, start, step, tolerance=tolerance)
    return found.x if found.converged else start * np.nan


def _gradient(spin: Spin, weights: Array) -> Array:
    response = np.tanh(fields(spin.inputs, weights))
    return products(spin.inputs, spin.up - spin.down - (spin.up + spin.down) * response)


@kernel(nogil=True, error_model="numpy")
def _coordinate_descent(start: Array, gradient: Array, curvature: Array, penalty: float) -> Array:
    """Maximize the penalized quadratic model. The free last weight, h, is eliminated first."""
    k = len(start) - 1
    weights, lean = start.copy(), curvature[k] / curvature[k, k]
    slope, bend = np.empty(k), np.empty((k, k))
    for j in range(k):
        slope[j] = gradient[j] - lean[j] * gradient[k]
        for other in range(k):
            bend[j, other] = curvature[j, other] - lean[j] * curvature[k, other]
    weights[k] += gradient[k] / curvature[k, k]
    for _ in range(2000):
        largest = 0.0
        for j in range(k):
            pull = slope[j] + bend[j, j] * weights[j]
            new = (pull - math.copysign(penalty, pull)) / bend[j, j] if abs(pull) > penalty else 0.0
            change, weights[j] = new - weights[j], new
            if change:
                largest = max(largest, abs(change))
                weights[k] -= lean[j] * change
                for other in range(k):
                    slope[other] -= bend[j, other] * change
        if largest < 1e-11:
            break
    return weights
