"""Newton's method for the concave likelihoods of every model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import stop_if_interrupted

TOLERANCE = 1e-7  # of the last step; the error after it is about its square
_SMALLEST_PIVOT = 1e-12


class Point(NamedTuple):
    """A concave function at one place: its value, gradient and negated Hessian."""

    value: float
    gradient: Array
    curvature: Array


class Maximum(NamedTuple):
    """Where a search ended, and the last point that it evaluated."""

    x: Array
    point: Point
    converged: bool


def full_step(x: Array, point: Point) -> Array:
    """The unconstrained Newton step. Raises LinAlgError where the function is flat."""
    pivots = np.linalg.cholesky(point.curvature).diagonal() ** 2
    if not (pivots > _SMALLEST_PIVOT * point.curvature.diagonal()).all():
        raise np.linalg.LinAlgError
    return np.linalg.solve(point.curvature, point.gradient)


def maximize(
    evaluate: Callable[[Array], Point],
    start: Array,
    step: Callable[[Array, Point], Array] = full_step,
    iterations: int = 60,
    tolerance: float = TOLERANCE,
) -> Maximum:
    """Climb from `start`. Without a finite maximum, the search does not converge.

    Convergence is judged by the step, never by the gradient: when data are perfectly
    separated the gradient vanishes while the steps march on to infinity.
    """
    x, point = start, evaluate(start)
    for _ in range(iterations):
        try:
            move = step(x, point)
        except np.linalg.LinAlgError:
            break
        if (np.abs(move) <= tolerance * (1 + np.abs(x))).all():
            return Maximum(x + move, point, True)
        rounding = 1e-12 * (1 + abs(point.value))
        for _ in range(50):
            stop_if_interrupted()
            trial = evaluate(x + move)
            if trial.value >= point.value - rounding:
                break
            move = move / 2
        else:
            break
        x, point = x + move, trial
    return Maximum(x, point, False)
