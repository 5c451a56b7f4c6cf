"""The likelihood with bias reduction, terms for history and drive, and robust errors."""

from functools import partial

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel
from spinfer.kinetic import adjustment
from spinfer.kinetic.adjustment import Adjustment
from spinfer.kinetic.design import design_of, field_contrast, input_units, link_places
from spinfer.kinetic.estimate import Errors, Estimate
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic import bias_reduction, inference
from spinfer.logistic.bias_reduction import Reduced
from spinfer.logistic.design import Design
from spinfer.logistic.regression import Regression

_BLOCKS = 50
_RIDGE = 1.0  # on the standardized terms, some of which are nearly collinear


def estimate(data: Transitions) -> Estimate:
    data.require_steps()
    plain = design_of(data, ordered=True)
    starts = bias_reduction.rough_fits(plain)
    chosen = adjustment.choose(data, plain, starts)
    design, edges = chosen.added_to(plain), block_edges(data)
    links, contrast, units = link_places(data), field_contrast(data, design), input_units(data)

    def fit_target(target: int) -> tuple[Array, ...]:
        regression, fitted = _fit(design, target, starts[target])
        influence = inference.influences(regression, fitted, edges)
        covariance = inference.robust_covariance(fitted.inverse, influence, links)
        variance, skew = np.diagonal(covariance, 0, 1, 2), inference.skewness(regression, fitted)
        z = inference.z_scores(fitted.weights[links], variance, skew[links])
        inputs = np.maximum(fitted.inverse.diagonal(), (influence**2).sum(axis=0))
        to_h = design.from_shared(target, contrast, regression.matrix.width)
        h = max(to_h @ fitted.inverse @ to_h, ((influence @ to_h) ** 2).sum())
        inputs = np.sqrt(inputs[design.links : design.links + len(units)]) / units
        return fitted.weights, covariance, inference.p_values(z, covariance), inputs, np.sqrt(h)

    weights, *rest = zip(
        *in_parallel(fit_target, range(data.N), "fitting", design.large), strict=True
    )
    errors, found = Errors(*map(np.array, rest)), chosen.estimate_from(design, list(weights))
    return found._replace(errors=errors, refit=partial(_refit, chosen, starts))


def block_edges(data: Transitions) -> Array:
    """Where to cut the steps into nearly independent blocks: between trials, if they are many."""
    edges = np.linspace(0, len(data), min(_BLOCKS, len(data)) + 1).round().astype(int)
    trials = np.unique(data.steps.searchsorted(data.edges))
    if len(trials) > _BLOCKS / 2:
        nearest = trials[np.interp(edges, trials, np.arange(len(trials))).round().astype(int)]
        edges = np.where(np.abs(nearest - edges) <= 2 * len(data) / _BLOCKS, nearest, edges)
    return np.unique(edges)


def _fit(
    design: Design, target: int, start: Array, tolerance: float | None = None
) -> tuple[Regression, Reduced]:
    regression = design.regression(target)
    width, shared = regression.matrix.width, design.matrix.width
    observed, ridge = regression.observed(), np.zeros(width)
    ridge[shared - 1 : -1] = _RIDGE
    ridge[~observed] = 1  # any would do, as they get NaN
    start = design.from_shared(target, start, width)
    fitted = bias_reduction.fit(regression, start, ridge=ridge, tolerance=tolerance)
    fitted.weights[~observed] = np.nan
    if not (regression.up.any() and regression.down.any()):
        fitted.weights[:] = np.nan
    return regression, fitted


def _refit(chosen: Adjustment, starts: Array, data: Transitions) -> Estimate:
    """For prediction, which needs neither errors nor the last digits."""
    data.require_steps()
    chosen = chosen.on(data)
    design = chosen.added_to(design_of(data, ordered=True))

    def fit_target(target: int) -> Array:
        return _fit(design, target, starts[target], tolerance=1)[1].weights

    return chosen.estimate_from(
        design, in_parallel(fit_target, range(data.N), "fitting again", design.large)
    )
