"""One regression under normal priors, with or without Firth's bias reduction."""

from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import stop_if_interrupted
from spinfer.logistic.information import Information
from spinfer.logistic.inverses import Pinned
from spinfer.logistic.leverage import from_shared
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression

_SMALL = 50_000  # values in a design, up to which more digits cost nothing
_SETTLED = 0.5  # standard errors in a step, within which a wide Hessian is not worth renewing
_UNSETTLED = 2.0  # the same, from which the leverages are not worth renewing yet
_LONGEST_STEP = 1.0  # of any weight


class Solution(NamedTuple):
    """The weights of the columns and then the levels. All else is from before their last step."""

    weights: Array
    information: Information
    field: Array
    score: Array
    curvature: Array


def fit(
    regression: Regression,
    ridge: Array | float = 0.0,
    start: Array | None = None,
    *,
    firth: bool = False,
    tolerance: float | None = None,
    shared: Array | None = None,
    pinned: Pinned | None = None,
) -> Solution:
    """Solve Σ_t x_t score_t = ridge × weights, until a step is under `tolerance` standard errors.

    `ridge` is the precision of each weight's prior. With `firth`, each row adds half its leverage
    as ups and half as downs, which keeps estimates finite and not inflated (Biometrika 80, 27).
    Given a wide design's `shared` leverages, the target's own are worked out from those.
    `pinned` marks columns for a cheaper `Information`, which leaves the solution as it is.
    """
    matrix, ridge = regression.matrix, np.broadcast_to(ridge, regression.width)
    small = matrix.rows * matrix.width < _SMALL
    gram_type = np.float64 if small or regression.levels is not None else np.float32
    well_conditioned = shared is not None or ridge.all()
    inverse_type = gram_type if well_conditioned else np.float64
    if tolerance is None:  # the last step is still taken, which leaves a fraction of this
        tolerance = 1e-3 if small else 0.1
    if start is None or np.isnan(start).any():
        start = np.r_[regression.guess(), np.zeros(regression.width - matrix.width)]
    weights, padded, size = start, regression, 0.0
    field = regression.fields(weights) + regression.offset
    for _ in range(100):
        stop_if_interrupted()
        _, score, curvature = regression.at(field.copy())
        settled = shared is not None and 0 < size < _SETTLED
        if not settled:
            information = Information(regression, curvature, ridge, gram_type, inverse_type, pinned)
        stale_leverages = firth and size >= _UNSETTLED
        if firth and not stale_leverages:
            if shared is None:
                leverage = curvature * matrix.quadratic(information.given_levels, gram_type)
            else:
                leverage = from_shared(shared, curvature)
            half = leverage.clip(0, 1) / 2
            padded = regression._replace(up=regression.up + half, down=regression.down + half)
        if firth:
            score -= 2 * half * np.tanh(field)
        gradient = regression.products(score) - ridge * weights
        step = information.solve(gradient)
        variances = np.r_[information.diagonal, 1 / information.of_levels]
        size = np.sqrt((step**2 / variances).max())
        if size <= tolerance and (tolerance >= 1 or not stale_leverages):
            return Solution(weights + step, information, field, score, curvature)
        weights, field = _climb(padded, ridge, weights, field, step, gradient)
    return Solution(weights * np.nan, information, field, score, curvature)


def best_constant(offset: Array, up: Array, down: Array) -> float:
    """What to add to these fields so that they predict the observed number of ups."""
    alone = Regression(Matrix(np.ones((1, len(offset)), np.int8)), up, down, 0, offset=offset)
    return float(fit(alone, 1e-6, tolerance=0.01).weights[0])


def _climb(
    regression: Regression, ridge: Array, weights: Array, field: Array, step: Array, gradient: Array
) -> tuple[Array, Array]:
    """Go along the step to about where the slope is zero.

    Newton's step is far too short where the outcome is nearly certain, so it may be lengthened.
    """
    step = step * min(1, _LONGEST_STEP / np.abs(step).max())
    shift = regression.fields(step)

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
