"""Decimation (Decelle & Zhang, Phys. Rev. E 91, 052136), stopped by BIC."""

import numpy as np

from spinfer.arrays import Array
from spinfer.kinetic.likelihood import fit_all
from spinfer.kinetic.logistic import Design, Solution, Spin, collect
from spinfer.kinetic.selection import Selection
from spinfer.kinetic.transitions import Estimate, Transitions
from spinfer.progress import track
from spinfer.threads import one_thread


def estimate(data: Transitions) -> Estimate:
    """From the full fit, remove each spin's least significant inputs, refit, and repeat."""
    design = Design(data)
    weights = fit_all(design)
    with one_thread(data.N < 300):
        for i in track(range(data.N), "decimating"):
            weights[i] = _decimate(design.spin(i), weights[i])
    return collect(weights)


def _decimate(spin: Spin, start: Array) -> Array:
    selection, support = Selection(spin), np.ones(len(start), bool)
    solution = selection.consider(support, start)
    while solution is not None and support.sum() > 1 and not selection.hopeless:
        if np.isnan(solution.weights).any():
            support, start = _without_weak_infinities(selection, support, solution)
        else:
            start = np.zeros(len(support))
            start[support] = _pruned(solution.weights, solution.curvature, selection.price)
            support = np.r_[start[:-1] != 0, True]
        solution = selection.consider(support, start) if support.any() else None
    return selection.best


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


def _without_weak_infinities(
    selection: Selection, support: Array, solution: Solution
) -> tuple[Array, Array]:
    """Prune beside infinite couplings, which have no Wald statistic and are tried by refitting."""
    start, inputs = np.zeros(len(support)), np.flatnonzero(support)[:-1]
    infinite = np.isnan(solution.weights[:-1])
    kept = support.copy()
    for j in inputs[infinite]:
        kept[j] = False
        without = selection.spin.using(kept).fit()
        if (
            without is None
            or 2 * (solution.log_likelihood - without.log_likelihood) > selection.price
        ):
            kept[j] = True
        else:
            solution, support = without, support & kept
    if kept.sum() <= len(inputs):
        return kept, start
    finite = np.r_[solution.weights[:-1][~infinite], 0.0]
    if len(finite) == 1:
        return kept & False, start
    kept[inputs[~infinite]] = _pruned(finite, solution.curvature, selection.price)[:-1] != 0
    return kept, start
