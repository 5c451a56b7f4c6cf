"""Regress each unit on the others with bias reduction, and average the two ends of each link."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from spinfer.core.arrays import Array
from spinfer.logistic import bias_reduction, inference
from spinfer.logistic.bias_reduction import Reduced
from spinfer.logistic.penalized import Solver
from spinfer.logistic.regression import Regression, best_constant
from spinfer.pairwise.answers import Answers, PairwiseEstimate
from spinfer.pairwise.regressions import Regressions, filled, square

_FIELD_SPREAD = 2.0  # that the prior allows the couplings of one unit, together
_SCARCE = 2.0  # rows' worth of doubt about a unit, for each of its couplings
_FAINT_RIDGE = 0.1  # keeps finite the couplings to twins, which no row tells apart


class _Unit(NamedTuple):
    weights: Array
    errors: Array
    z: Array
    widening: float  # of its errors by the clusters, typically
    scarce: bool


def estimate(data: Answers) -> PairwiseEstimate:
    regressions = filled(data, _rough_model)
    units = regressions.each(partial(_fit_unit, regressions))
    found = regressions.averaged([unit.weights for unit in units])
    errors, z = square([unit.errors for unit in units]), square([unit.z for unit in units])
    z = (z * errors + (z * errors).T) / (errors + errors.T)
    p = 2 * ndtr(-np.abs(z))
    h = np.array(regressions.each(partial(_matching_field, found.J), "fitting fields"))
    return PairwiseEstimate(found.J, h, (errors + errors.T) / 2, p, _notes(data, units))


def _matching_field(J: Array, i: int, regression: Regression) -> float:
    """Bias reduction draws every rate toward a half, which the couplings would then amplify."""
    field = regression.matrix.fields(np.append(np.delete(J[i], i), 0))
    return best_constant(field, regression.up, regression.down)


def _rough_model(regressions: Regressions) -> PairwiseEstimate:
    return regressions.averaged(regressions.each(partial(_with_prior, regressions)))


def _fit_unit(regressions: Regressions, i: int, regression: Regression) -> _Unit:
    """Bias reduction fails where the others all but determine a unit: there the prior stays."""
    weights, matrix = _with_prior(regressions, i, regression), regression.matrix
    is_link = np.arange(matrix.width) < regression.links
    scarce = regression.at(matrix.fields(weights))[2].sum() < _SCARCE * regression.links
    if not scarce:
        ridge = _FAINT_RIDGE * is_link
        fitted = bias_reduction.fit(regression, weights, ridge=ridge)
        scarce = np.isnan(fitted.weights).any()
    if scarce:
        ridge, field = _precision(regression) * is_link, matrix.fields(weights)
        _, score, curvature = regression.at(field.copy())
        inverse = np.linalg.inv(matrix.gram(curvature) + np.diag(ridge))
        fitted = Reduced(weights, inverse, field, score, curvature)
    plain = fitted.inverse.diagonal()
    variance = plain + _excess_variance(regression, fitted, ridge, regressions.data)
    z = fitted.weights / np.sqrt(plain)
    if not scarce:  # the count's test would trust an empty cell that a few runs explain
        by_count = inference.z_scores(fitted.weights, plain, inference.skewness(regression, fitted))
        z = np.where(np.abs(by_count) < np.abs(z), by_count, z)
    widening = np.sqrt(variance / plain)
    return _Unit(fitted.weights, np.sqrt(variance), z / widening, np.median(widening), scarce)


def _precision(regression: Regression) -> float:
    return regression.links / _FIELD_SPREAD**2


def _with_prior(regressions: Regressions, i: int, regression: Regression) -> Array:
    solver, guess = Solver(regression), regressions.guess
    start = np.append(guess.h[i], np.delete(guess.J[i], i))
    fit = solver.solve(np.arange(regression.links), start, _precision(regression), rough=True)
    return solver.expanded(fit)


def _excess_variance(regression: Regression, fitted: Reduced, ridge: Array, data: Answers) -> Array:
    """What the sandwich over clusters adds to the part of the variance that is not the prior's.

    Close fits shrink every residual, so its base is the sandwich over rows if that is less.
    Few clusters measure one ratio poorly: it gets the links' mean unless it is clearly larger.
    """
    if data.clusters is None:
        return np.zeros(len(ridge))
    modelled = fitted.inverse.diagonal() - fitted.inverse**2 @ ridge
    edges = np.searchsorted(data.clusters, np.arange(data.clusters[-1] + 2))
    influence = inference.influences(regression, fitted, edges, ridge)
    scatter = regression.matrix.gram(fitted.score**2 / data.weights, np.float32)
    by_row = np.einsum("ij,ij->i", fitted.inverse @ scatter, fitted.inverse)
    base = np.maximum(np.minimum(by_row, modelled), 1e-4 * fitted.inverse.diagonal())
    ratios, chance = np.square(influence).sum(axis=0) / base, 1 + 2.5 * np.sqrt(2 / len(influence))
    if ratios[:-1].mean() > chance:  # long runs reach from one cluster into the next
        overlap = 2 * (influence[1:] * influence[:-1]).sum(axis=0) / base
        ratios *= max(1 + overlap[:-1].mean() / ratios[:-1].mean(), 1)
    return modelled * (np.maximum(ratios * (ratios > chance), max(ratios[:-1].mean(), 1)) - 1)


def _notes(data: Answers, units: list[_Unit]) -> tuple[str, ...]:
    notes, scarce = [], np.array([unit.scarce for unit in units])
    if scarce.any():
        whom = "every unit" if scarce.all() else data.listed(scarce)
        notes.append(
            f"the rows are too few to fix all the couplings of {whom}, so a normal prior of"
            f" deviation {_FIELD_SPREAD / (len(units) - 1) ** 0.5:.2g} draws them toward zero;"
            " strong ones are larger than they look"
        )
    widening = np.mean([unit.widening for unit in units])
    if widening > 1.1:
        notes.append(
            "rows in the same run or cluster are alike, so the errors are typically"
            f" {widening:.1f} times those of independent rows"
        )
    return tuple(notes)
