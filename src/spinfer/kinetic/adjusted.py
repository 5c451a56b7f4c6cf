"""The likelihood with bias reduction, terms for history and drive, and robust errors."""

from functools import partial
from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel
from spinfer.kinetic import adjustment
from spinfer.kinetic.adjustment import Adjustment
from spinfer.kinetic.design import design_of, field_contrast, input_units, link_places
from spinfer.kinetic.estimate import Errors, KineticEstimate
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic import bias_reduction, inference
from spinfer.logistic.bias_reduction import Reduced
from spinfer.logistic.design import Design
from spinfer.logistic.regression import Regression

_CLEAR = 4  # standard errors
_BLOCKS = 50
_LONG, _THINNING = 30_000, 11  # a prime, which no usual period of a stimulus divides
_RIDGE = 1.0  # on the standardized terms, some of which are nearly collinear


def estimate(data: Transitions) -> KineticEstimate:
    data.require_steps()
    plain = design_of(data, ordered=True)
    starts = bias_reduction.rough_fits(plain)
    chosen = adjustment.choose(data, plain, starts)
    design = chosen.added_to(plain)
    measure = partial(_measure, data, design, block_edges(data), starts)
    targets = in_parallel(measure, range(data.N), "fitting", design.large)
    found = chosen.estimate_from(design, [target.reported for target in targets])
    errors = _errors(data, targets)
    return found._replace(errors=errors, refit=partial(_refit, chosen, starts))


class _Target(NamedTuple):
    """What is kept of one regression. Each array of the links has a row for each source."""

    weights: Array
    reported: Array
    model: Array  # the links' covariance by the model
    sandwich: Array  # and by the blocks' scatter
    skew: Array
    controls: Array  # normal scores of the sources at a lag that the model leaves out
    blocks: Array  # how many blocks, in effect, hold the information on each link
    input_errors: Array
    h_error: float


def _measure(
    data: Transitions, design: Design, edges: Array, starts: Array, target: int
) -> _Target:
    regression, fitted = _fit(design, target, starts[target])
    influence, links = inference.influences(regression, fitted, edges), link_places(data)
    to_h = design.with_own(field_contrast(data, design), regression.matrix.width)
    variances = np.maximum(fitted.inverse.diagonal(), (influence**2).sum(axis=0))
    skew, controls, blocks = inference.skewness(regression, fitted), np.empty(0), np.empty(0)
    if design.own_columns is not None:
        shares = inference.information_shares(regression, fitted, edges)[:, links].mean(axis=2)
        blocks = 1 / np.maximum((shares**2).sum(axis=0), 1 / len(shares))
        others = np.delete(links[:, -1], target)
        controls = inference.next_row_scores(regression, fitted, np.diff(data.steps) == 1)[others]
    return _Target(
        fitted.weights,
        inference.without_empty_cell_bias(regression, fitted, skew),
        inference.blocks_of(fitted.inverse, links),
        inference.sandwich(influence, links),
        skew[links],
        controls,
        blocks,
        np.sqrt(variances[design.links : design.matrix.width - 1]) / input_units(data),
        np.sqrt(max(to_h @ fitted.inverse @ to_h, ((influence @ to_h) ** 2).sum())),
    )


def _errors(data: Transitions, targets: list[_Target]) -> Errors:
    """The terms never catch all that two units share, and what is left looks like weak links.

    It does so at the first lag beyond the model's too, where the scores should have variance one.
    So the model's variances are multiplied by that of those scores, leaving out clear links.
    And since the steps are then dependent, a link that rests on few blocks has a wider null.
    """
    controls = np.concatenate([target.controls for target in targets])
    controls = controls[np.abs(controls) < _CLEAR]
    inflation = max((controls**2).sum() / max(len(controls), 1), 1)
    model, sandwich, skew = (
        np.array([getattr(t, name) for t in targets]) for name in ("model", "sandwich", "skew")
    )
    covariance = inference.larger(inflation * model, sandwich)
    weights = np.array([target.weights[link_places(data)] for target in targets])
    z = inference.z_scores(weights, np.diagonal(covariance, 0, 2, 3), skew)
    inputs, h = (
        np.array([getattr(t, name) for t in targets]) for name in ("input_errors", "h_error")
    )
    blocks = np.array([target.blocks for target in targets])
    p = inference.p_values(z, covariance, blocks if blocks.size else None)
    return Errors(covariance, p, inputs, h)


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
    start = design.with_own(start, width)
    if width > shared and design.matrix.sparse_width and design.matrix.rows > _LONG:
        # The terms start far from their weights, and the spikes hold most of the way there.
        start = bias_reduction.fit(
            regression.thinned(_THINNING), start, ridge=ridge, tolerance=1
        ).weights
    leverages = design.leverages if design.wide else None
    fitted = bias_reduction.fit(
        regression, start, ridge=ridge, tolerance=tolerance, shared=leverages
    )
    fitted.weights[~observed] = np.nan
    if not (regression.up.any() and regression.down.any()):
        fitted.weights[:] = np.nan
    return regression, fitted


def _refit(chosen: Adjustment, starts: Array, data: Transitions) -> KineticEstimate:
    """For prediction, which needs neither errors nor the last digits."""
    data.require_steps()
    chosen = chosen.on(data)
    design = chosen.added_to(design_of(data, ordered=True))

    def fit_target(target: int) -> Array:
        regression, fitted = _fit(design, target, starts[target], tolerance=1)
        skew = inference.skewness(regression, fitted)
        return inference.without_empty_cell_bias(regression, fitted, skew)

    return chosen.estimate_from(
        design, in_parallel(fit_target, range(data.N), "fitting again", design.large)
    )
