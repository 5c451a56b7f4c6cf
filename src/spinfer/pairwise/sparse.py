"""The sparse methods: each unit chooses its links, and the two ends of a link must then agree."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spinfer.core import limits, robust
from spinfer.core.arrays import Array
from spinfer.logistic import decimation, lasso
from spinfer.logistic.penalized import Subfit
from spinfer.logistic.regression import Regression
from spinfer.logistic.selection import Selection
from spinfer.pairwise.answers import Answers
from spinfer.pairwise.design import AnswerDesign, both_ends, design_of, square
from spinfer.pairwise.estimate import PairwiseEstimate, Parameters
from spinfer.progress import track

_FILLINGS = 2  # of the gaps, each by the fit before


def by_lasso(data: Answers, penalty: float | None = None) -> PairwiseEstimate:
    if penalty is None:
        return _with_gaps_filled(data, partial(_selected, choose=lasso.choose))
    return _with_gaps_filled(data, partial(_penalized, penalty=penalty))


def by_decimation(data: Answers) -> PairwiseEstimate:
    return _with_gaps_filled(data, partial(_selected, choose=decimation.choose))


def _with_gaps_filled(data: Answers, fit: Callable[[AnswerDesign], Parameters]) -> PairwiseEstimate:
    limits.check_memory(30 * len(data.spins) * data.inputs.width, "a column for each level")
    design = design_of(data).filled_by(np.zeros((len(data.names),) * 2), data.unlinked_terms())
    for _ in track(range(0 if data.complete else _FILLINGS), "filling gaps"):
        design = design.filled_by(*fit(design))
    return PairwiseEstimate(fit(design))


def _penalized(design: AnswerDesign, penalty: float) -> Parameters:
    weights = design.each(lambda _, each: lasso.penalized(_levels_as_columns(each), penalty))
    chosen = square(np.array(weights)[:, : design.targets - 1]) != 0
    return _averaged(design, weights, chosen & chosen.T)


def _selected(design: AnswerDesign, choose: Callable[[Selection], Subfit]) -> Parameters:
    """Keep a link if its evidence at the two ends, together, is worth the price at both.

    So one end alone must pay twice. That is for a unit among near twins, which any of them
    predicts, and which none of them needs.
    """

    def propose(_: int, regression: Regression) -> tuple[Array, Array]:
        selection = Selection(_levels_as_columns(regression))
        fit = choose(selection)
        return selection.evidence(fit), fit.residuals

    def refit(unit: int, regression: Regression) -> Array:
        selection = Selection(_levels_as_columns(regression))
        return selection.weights(selection.on(np.flatnonzero(np.delete(links[unit], unit))))

    at_ends, residuals = zip(*design.each(propose, "choosing links"), strict=True)
    evidence = both_ends(np.array(at_ends))
    links = evidence > 1
    if design.data.edges is not None:
        typical = design.data.rows.design_effect_of_pairs(np.array(residuals))
        for i, j in np.argwhere(np.triu(links)):
            price = typical * _dispersion(design.data, residuals[i] * residuals[j], typical)
            links[i, j] = links[j, i] = evidence[i, j] > price
    return _averaged(design, design.each(refit), links)


def _dispersion(data: Answers, products: Array, typical: float) -> float:
    """By how much clusters raise the variance of a link's score, beyond the typical ratio.

    `products` are those of its two ends' residuals, each of which holds the row's weight.
    """
    scores = products / data.weights
    scores -= data.weights * (scores.sum() / data.weights.sum())
    independent = typical * scores @ (scores / data.weights) + 1e-300
    return float(robust.dispersion_of(data.rows.totals(scores), independent).widening ** 2)


def _levels_as_columns(regression: Regression) -> Regression:
    if regression.levels is None:
        return regression
    columns = regression.levels.T.toarray().astype(np.int8)
    return regression._replace(matrix=regression.matrix.extended(columns), levels=None)


def _averaged(design: AnswerDesign, found: list[Array], links: Array) -> Parameters:
    """The mean of the two estimates of each link."""
    others = design.targets - 1
    constant = others + len(design.data.inputs.numbers)
    weights = np.array([np.insert(row[:-1], constant, row[-1]) for row in found])
    J = both_ends(weights[:, :others]) * links
    return Parameters(J, design.symmetric(weights, J))
