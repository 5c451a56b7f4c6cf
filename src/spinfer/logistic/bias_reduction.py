"""Firth's bias reduction (Biometrika 80, 27): estimates that are finite and not inflated."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel, stop_if_interrupted
from spinfer.logistic.conjugate_gradients import JointSolver
from spinfer.logistic.design import Design
from spinfer.logistic.leverage import from_shared
from spinfer.logistic.regression import Regression

_SMALL = 50_000  # values in a design, up to which more digits cost nothing
_NEAR = 0.5  # standard errors in a step, within which a wide Hessian is not worth renewing
_FAR = 2.0  # standard errors in a step, from which the leverages are not worth renewing yet
_LONGEST_STEP = 1.0  # of any weight
_JITTER = 1e-9  # of the curvature's diagonal, for columns that this target's rows cannot tell apart


class Reduced(NamedTuple):
    """The weights, the inverse of their curvature, and each row's field, score and curvature."""

    weights: Array
    inverse: Array
    field: Array
    score: Array
    curvature: Array


def fit(
    regression: Regression,
    start: Array | None = None,
    *,
    ridge: Array | float = 0.0,
    tolerance: float | None = None,
    shared: Array | None = None,
) -> Reduced:
    """Solve Σ_t x_t (score_t - leverage_t tanh(field_t)) = ridge × weights.

    That is the score of data to which each row adds half its leverage as ups, and half as downs.
    Each iteration takes Newton's step on those data, until it is under `tolerance` standard errors.
    `ridge` is the precision of a Gaussian prior on each weight. Given a wide design's `shared`
    leverages, the target's own are worked out from those.
    """
    matrix = regression.matrix
    small = matrix.rows * matrix.width < _SMALL
    precision = np.float64 if small else np.float32
    if tolerance is None:  # the last step is still taken, which leaves a fraction of this
        tolerance = 1e-3 if small else 0.1
    weights = regression.guess() if start is None or np.isnan(start).any() else start
    field, size = matrix.fields(weights), 0.0
    for _ in range(100):
        stop_if_interrupted()
        _, score, curvature = regression.at(field.copy())
        if shared is None or not 0 < size < _NEAR:
            hessian = matrix.gram(curvature, precision)
            inverse = _inverse(hessian, ridge, np.float64 if shared is None else precision)
        if fresh := size < _FAR:
            if shared is None:
                leverage = (curvature * matrix.quadratic(inverse, precision)).clip(0, 1)
            else:
                leverage = from_shared(shared, curvature)
            padded = regression._replace(
                up=regression.up + leverage / 2, down=regression.down + leverage / 2
            )
        score -= leverage * np.tanh(field)
        gradient = matrix.products(score) - ridge * weights
        step = inverse @ gradient
        size = np.sqrt((step**2 / inverse.diagonal()).max())
        if size <= tolerance and (fresh or tolerance >= 1):
            return Reduced(weights + step, inverse, field, score, curvature)
        weights, field = _climb(padded, ridge, weights, field, step, gradient)
    return Reduced(weights * np.nan, inverse * np.nan, field, score, curvature)


def rough_fits(design: Design) -> Array:
    """Finite weights on the shared columns, within about a standard error: a start for `fit`."""
    design.require_independent()
    if not design.matrix.sparse_width:
        solver = JointSolver(design)
        return solver.over_blocks(solver.reduced)

    def by_newton(target: int) -> Array:
        return fit(design.regression(target), tolerance=2).weights

    return np.array(in_parallel(by_newton, range(design.targets), "fitting roughly", design.large))


def _inverse(hessian: Array, ridge: Array | float, precision: Any) -> Array:
    diagonal, jitter = hessian.diagonal() + ridge, _JITTER
    hessian = hessian.astype(precision, copy=False)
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


def _climb(
    regression: Regression,
    ridge: Array | float,
    weights: Array,
    field: Array,
    step: Array,
    gradient: Array,
) -> tuple[Array, Array]:
    """Go along the step to about where the slope is zero.

    Newton's step is far too short where the outcome is nearly certain, so it may be lengthened.
    """
    step = step * min(1, _LONGEST_STEP / np.abs(step).max())
    shift = regression.matrix.fields(step)

    def slope(share: float) -> float:
        _, score, _ = regression.at(field + share * shift)
        return float(score @ shift - (ridge * (weights + share * step)) @ step)

    share, before, after = 1.0, float(gradient @ step), slope(1)
    if after < 0:
        share = max(before / (before - after), 0.1)
    elif after > before / 4:
        while share < 8 and slope(2 * share) > 0:
            share *= 2
    return weights + share * step, field + share * shift
