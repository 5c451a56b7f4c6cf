"""Decimation: from the full fit, remove the least significant links, refit, and repeat."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel
from spinfer.logistic import conjugate_gradients
from spinfer.logistic.design import Design
from spinfer.logistic.regression import Fitted, Regression
from spinfer.logistic.selection import ROUGH, Selection


def fit_all(design: Design) -> list[Array]:
    """Each target's weights, over the columns of its own regression."""
    starts, _ = conjugate_gradients.solve(design)

    def of_target(target: int) -> Array:
        regression = design.regression(target)
        start = design.from_shared(target, starts[target], regression.matrix.width)
        return _decimate(regression, start)

    return in_parallel(of_target, range(design.targets), "decimating", design.large)


def _decimate(regression: Regression, start: Array) -> Array:
    selection, support = Selection(regression), np.ones(len(start), bool)
    is_link = np.arange(len(start)) < regression.links
    while True:
        before, fitted = support.sum(), selection.consider(support, start)
        if not (support & is_link).any() or selection.should_stop:
            return selection.best()
        infinite, start = np.zeros(len(support), bool), np.zeros(len(support))
        infinite[support] = np.isnan(fitted.weights)
        infinite[-1] = False
        smaller = _without_weak(np.flatnonzero(infinite & is_link), support, fitted, selection)
        finite = support & ~infinite
        if smaller.sum() == before and (finite & is_link).any():
            weights = np.nan_to_num(fitted.weights[finite[support]])
            start[finite] = _pruned(weights, is_link[finite], fitted.curvature, selection.price)
            smaller = infinite | (start != 0) | ~is_link
        if smaller.sum() == before:
            return selection.best()
        support = smaller


def _pruned(weights: Array, is_link: Array, curvature: Array, price: float) -> Array:
    """Zero the weakest input, and up to half of them while BIC's quadratic model gains by it."""
    weights, covariance = weights.copy(), np.linalg.inv(curvature)
    kept = is_link.copy()
    for removed in range((is_link.sum() + 1) // 2):
        candidates = np.flatnonzero(kept)
        wald = weights[candidates] ** 2 / covariance.diagonal()[candidates]
        if removed and wald.min() > price:
            break
        j = candidates[wald.argmin()]
        pull = covariance[j] / covariance[j, j]
        weights -= weights[j] * pull
        covariance -= np.outer(pull, covariance[j])
        kept[j] = False
    weights *= kept | ~is_link
    return weights


def _without_weak(inputs: Array, support: Array, fitted: Fitted, selection: Selection) -> Array:
    """Drop those inputs that are not worth their price. An infinite coupling has no Wald
    statistic, so each is tried by refitting."""
    kept = support.copy()
    for j in inputs:
        kept[j] = False
        without = selection.regression.using(kept).fit(tolerance=ROUGH)
        kept[j] = 2 * (fitted.log_likelihood - without.log_likelihood) > selection.price
        fitted = fitted if kept[j] else without
    return kept
