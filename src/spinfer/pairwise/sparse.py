"""The sparse methods: each unit chooses its links, and the two ends of a link must then agree."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spinfer.core.arrays import Array
from spinfer.logistic import decimation, lasso
from spinfer.logistic.penalized import Subfit
from spinfer.logistic.regression import Regression
from spinfer.logistic.selection import Selection
from spinfer.pairwise.answers import Answers, PairwiseEstimate
from spinfer.pairwise.regressions import Regressions, filled, square


def by_lasso(data: Answers, penalty: float | None = None) -> PairwiseEstimate:
    fit = partial(_selected, choose=lasso.choose)
    if penalty is not None:
        fit = partial(_penalized, penalty=penalty)
    return fit(filled(data, fit))


def by_decimation(data: Answers) -> PairwiseEstimate:
    fit = partial(_selected, choose=decimation.choose)
    return fit(filled(data, fit))


def _penalized(regressions: Regressions, penalty: float) -> PairwiseEstimate:
    weights = regressions.each(lambda _, regression: lasso.penalized(regression, penalty))
    chosen = square(weights) != 0
    return regressions.averaged(weights, chosen & chosen.T)


def _selected(regressions: Regressions, choose: Callable[[Selection], Subfit]) -> PairwiseEstimate:
    """Keep a link if its evidence at the two ends, together, is worth the price at both.

    So one end alone must pay twice. That is for a unit among near twins, which any of them
    predicts, and which none of them needs.
    """

    def propose(_: int, regression: Regression) -> tuple[Array, Array]:
        selection = Selection(regression)
        fit = choose(selection)
        return np.append(selection.evidence(fit), 0), fit.residuals

    def refit(i: int, regression: Regression) -> Array:
        selection = Selection(regression)
        return selection.weights(selection.on(np.flatnonzero(np.delete(links[i], i))))

    evidence, residuals = zip(*regressions.each(propose, "choosing links"), strict=True)
    both = square(list(evidence))
    both = (both + both.T) / 2
    links = both > 1
    for i, j in np.argwhere(np.triu(links)):
        inflation = _inflation(regressions.data, residuals[i] * residuals[j])
        links[i, j] = links[j, i] = both[i, j] > inflation
    return regressions.averaged(regressions.each(refit))


def _inflation(data: Answers, products: Array) -> float:
    """By how much clusters raise the variance of a link's score, if clearly more than by chance.

    `products` are those of its two ends' residuals, each of which holds the row's weight.
    """
    if data.clusters is None:
        return 1.0
    weights = data.weights
    scores = products / weights
    scores -= weights * (scores.sum() / weights.sum())
    totals = np.bincount(data.clusters, scores)
    ratio = totals @ totals / (scores @ (scores / weights) + 1e-300)
    return float(ratio) if ratio > 1 + 2.5 * np.sqrt(2 / len(totals)) else 1.0
