"""A start close to Firth's estimate, from which `ridge.fit` needs only one Hessian.

It is found by conjugate gradients (Polak-Ribière), in single precision. A step reads the columns
twice, where a Hessian multiplies every pair of them. Unlike `JointSolver`, it takes sparse columns,
priors and a target's own columns, and stops far sooner.
"""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import stop_if_interrupted
from spinfer.logistic._kernels import respond
from spinfer.logistic.design import Design
from spinfer.logistic.leverage import from_shared
from spinfer.logistic.matrix import SPIKE, Matrix
from spinfer.logistic.regression import Regression

_TOLERANCE = 0.05  # of the step that is still due, in standard errors
_MOST_STEPS = 30
_LONGEST_STEP = 1.0  # of any row's field
_STALE = 0.3  # a move of some row's field, after which the curvatures are taken again


def approach(design: Design, regression: Regression, ridge: Array, start: Array) -> Array:
    """`regression` has the design's columns, and may have more before the constant."""
    matrix, weights = regression.matrix, start.copy()
    up, down = regression.up.astype(np.float32), regression.down.astype(np.float32)
    field, moved = matrix.fields(weights, np.float32), np.inf
    score, curvature = np.empty_like(field), np.empty_like(field)
    for _ in range(_MOST_STEPS):
        stop_if_interrupted()
        if moved > _STALE:
            respond(field, up, down, score, curvature)
            hessian = _RoughHessian(design, matrix, curvature, ridge)
            if not design.wide:
                half = hessian.leverages(curvature) / 2  # Firth's counts, as in `ridge.fit`
            direction, last = np.zeros((2, len(start)))
            last_size, moved = np.inf, 0.0
        if design.wide:  # there they are large, and cost little beside a step
            respond(field, up, down, score, curvature)
            half = from_shared(design.leverages, curvature).astype(np.float32) / 2
        respond(field, up + half, down + half, score, curvature)
        gradient = matrix.products(score) - ridge * weights
        newton = hessian.solve(gradient)
        if hessian.in_errors(newton) < _TOLERANCE:
            return np.asarray(weights + newton)
        direction = newton + direction * max(newton @ (gradient - last), 0) / last_size
        last, last_size = gradient, newton @ gradient
        shift = matrix.fields(direction, np.float32)
        step = gradient @ direction / (curvature @ shift**2 + ridge @ direction**2)
        largest = np.abs(shift).max()
        step = float(np.clip(step, -_LONGEST_STEP / largest, _LONGEST_STEP / largest))
        weights += step * direction
        field += step * shift
        moved += abs(step) * largest
    return weights


class _RoughHessian:
    """Of the centred columns: the target's own diagonal, and the design's correlations."""

    def __init__(self, design: Design, matrix: Matrix, curvature: Array, ridge: Array) -> None:
        self._design, self._matrix = design, matrix
        self._total = float(curvature.sum()) + 1e-6
        means, squares = matrix.spread(curvature)
        self._means, self._diagonal = means[:-1], (squares + ridge)[:-1] + 1e-6
        self._freedom = 1 + (squares[:-1] / self._diagonal).sum()

    def leverages(self, curvature: Array) -> Array:
        """About curvature × Σ (x - mean)² / diagonal, which is linear in x for a spin."""
        slopes, links = np.zeros(len(self._means)), slice(self._design.links)
        both_values = SPIKE if self._matrix.sparse_width else 0  # a link's, added up
        slopes[links] = (both_values - 2 * self._means[links]) / self._diagonal[links]
        weights = np.append(slopes, self._freedom / self._total - slopes @ self._means)
        return (curvature * self._matrix.fields(weights, np.float32)).clip(0, 1)

    def solve(self, gradient: Array) -> Array:
        roots, inverse = np.sqrt(self._diagonal), self._design.inverse_correlations
        step = (gradient[:-1] - self._means * gradient[-1]) / roots
        step[: len(inverse)] = inverse @ step[: len(inverse)]
        step /= roots
        return np.append(step, gradient[-1] / self._total - self._means @ step)

    def in_errors(self, step: Array) -> float:
        """The largest move of a centred column's weight, in standard errors."""
        of_columns = np.abs(step[:-1]) * np.sqrt(self._diagonal)
        return max(of_columns.max(), abs(step[-1] + self._means @ step[:-1]) * self._total**0.5)
