"""Decimation, the second of the sparse methods that CLMT name, stopped by BIC."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel
from spinfer.kinetic.design import Design
from spinfer.kinetic.likelihood import fit_all
from spinfer.kinetic.logistic import Solution, Spin, collect
from spinfer.kinetic.selection import ROUGH, Selection
from spinfer.kinetic.transitions import Estimate, Transitions


def estimate(data: Transitions) -> Estimate:
    """From the full fit, remove each spin's least significant inputs, refit, and repeat."""
    design = Design(data)
    weights = fit_all(design)
    rows = in_parallel(
        lambda i: _decimate(design.spin(i), weights[i]), range(data.N), "decimating", design.large
    )
    return collect(np.array(rows))


def _decimate(spin: Spin, start: Array) -> Array:
    selection, support = Selection(spin), np.ones(len(start), bool)
    while True:
        before, solution = support.sum(), selection.consider(support, start)
        if before == 1 or selection.hopeless:
            return selection.best()
        infinite, start = np.zeros(len(support), bool), np.zeros(len(support))
        infinite[support] = np.isnan(solution.weights)
        infinite[-1] = False
        smaller = _without_weak(np.flatnonzero(infinite), support, solution, selection)
        finite = support & ~infinite
        if smaller.sum() == before and finite.sum() > 1:
            weights = np.nan_to_num(solution.weights[finite[support]])
            start[finite] = _pruned(weights, solution.curvature, selection.price)
            smaller[:-1] = (infinite | (start != 0))[:-1]
        if smaller.sum() == before:
            return selection.best()
        support = smaller


def _pruned(weights: Array, curvature: Array, price: float) -> Array:
    """Zero the weakest input, and up to half of them while BIC's quadratic model gains by it."""
    weights, covariance = weights.copy(), np.linalg.inv(curvature)
    kept = np.r_[np.ones(len(weights) - 1, bool), False]
    for removed in range(max(len(weights) // 2, 1)):
        candidates = np.flatnonzero(kept)
        wald = weights[candidates] ** 2 / covariance.diagonal()[candidates]
        if removed and wald.min() > price:
            break
        j = candidates[wald.argmin()]
        pull = covariance[j] / covariance[j, j]
        weights -= weights[j] * pull
        covariance -= np.outer(pull, covariance[j])
        kept[j] = False
    weights[:-1] *= kept[:-1]
    return weights


def _without_weak(inputs: Array, support: Array, solution: Solution, selection: Selection) -> Array:
    """Drop those inputs that are not worth their price. An infinite coupling has no Wald
    statistic, so each is tried by refitting."""
    kept = support.copy()
    for j in inputs:
        kept[j] = False
        without = selection.spin.using(kept).fit(tolerance=ROUGH)
        kept[j] = 2 * (solution.log_likelihood - without.log_likelihood) > selection.price
        solution = solution if kept[j] else without
    return kept
