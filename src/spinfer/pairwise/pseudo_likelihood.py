"""Regress each unit on the others, under a prior on the couplings that is learned from the data.

A link is estimated with its own prior taken off, while the priors still hold all the others. So it
does not pay for their noise, as it would in a plain regression. docs/methods.md has the formulas.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from spinfer.core import prior, robust
from spinfer.core.arrays import Array
from spinfer.logistic import counts, inference, ridge
from spinfer.logistic.regression import Regression
from spinfer.logistic.ridge import Solution
from spinfer.pairwise import terms
from spinfer.pairwise.answers import Answers
from spinfer.pairwise.design import AnswerDesign, both_ends, design_of, of_others
from spinfer.pairwise.estimate import Errors, PairwiseEstimate, Parameters
from spinfer.progress import track

_FIRST_PRECISION = 16.0  # a deviation of 1/4, or 1 on the log odds ratio
_LEAST_PRECISION = 0.25  # an error of 2, for a link on which the rows say nothing
_MOST_ROUNDS = 12
_SETTLED = 0.02  # standard errors, by which the shrunken couplings last moved


class _End(NamedTuple):
    """One unit's regression. Each link's log-likelihood is evidence × J - precision × J² / 2."""

    weights: Array
    precision: Array
    evidence: Array
    skew: Array
    second: Array  # the sums of the powers of the clusters' influences, in standard errors
    fourth: Array
    score: Array  # of each row
    doubt: Array  # the mean variance of its answer, given the rest of the row


class _Round(NamedTuple):
    """Every unit's regression under one set of priors, and the links' likelihoods from both ends.

    `effect` is how many rows of a cluster are worth one independent row.
    """

    design: AnswerDesign
    priors: Array
    effect: float
    ends: _End

    @property
    def precision(self) -> Array:
        return both_ends(self.ends.precision) / self.effect + np.eye(len(self.priors))

    @property
    def J(self) -> Array:
        return both_ends(self.ends.evidence) / self.effect / self.precision

    @property
    def shrunken(self) -> Array:
        return self.J / (1 + self.priors / self.precision)


def estimate(data: Answers) -> PairwiseEstimate:
    plain = design_of(data)
    last = _last_round(plain)
    errors, p = _errors_and_p(last)
    filled = plain.filled_by(last.shrunken, plain.symmetric(last.ends.weights, last.shrunken))
    matched, term_errors = terms.matching(filled, last.J, errors)
    return PairwiseEstimate(
        Parameters(last.J, matched),
        Parameters(last.shrunken, terms.matching(filled, last.shrunken)[0]),
        Errors(errors, term_errors, p, partial(_influences, last)),
    )


def _last_round(plain: AnswerDesign) -> _Round:
    """Fit the links and learn their priors in turn, until they agree."""
    data, N = plain.data, plain.targets
    priors, shrunken, effect = np.full((N, N), _FIRST_PRECISION), np.zeros((N, N)), 1.0
    weights = np.hstack([np.zeros((N, N - 1)), data.unlinked_terms()])
    for turn in track(range(_MOST_ROUNDS), "fitting"):
        design = plain.offset_by(shrunken, plain.symmetric(weights, shrunken))
        ends = design.each(partial(_end, data, effect * priors, weights))
        found = _Round(design, priors, effect, _End(*map(np.array, zip(*ends, strict=True))))
        if turn and np.mean((found.shrunken - shrunken) ** 2 * found.precision) < _SETTLED**2:
            break
        shrunken, weights = found.shrunken, found.ends.weights
        effect = data.rows.design_effect_of_pairs(found.ends.score)
        learned = _learned_priors(found.J, found.precision * found.effect / effect)
        pace = 2 / (turn + 2)  # slowing down, or near twins would pass their links to and fro
        priors = priors ** (1 - pace) * learned**pace
    return found


def _learned_priors(J: Array, precision: Array) -> Array:
    """For each link, the precision of the normal prior that shrinks it as the mixture does."""
    upper = np.triu_indices(len(J), 1)
    kept = prior.learn(J[upper], 1 / precision[upper]).kept
    priors = np.zeros(J.shape)
    priors[upper] = precision[upper] * (1 / kept.clip(1e-4) - 1)
    return priors + priors.T


def _errors_and_p(last: _Round) -> tuple[Array, Array]:
    ends, J, precision, shrunken = last.ends, last.J, last.precision, last.shrunken
    skew = both_ends(ends.skew * ends.precision) / last.effect / precision
    coincidences = counts.count((J - shrunken) * precision, precision, skew, shrunken)
    dispersion = robust.dispersion(both_ends(ends.second), both_ends(ends.fourth), last.effect)
    by_gaps = 1 + precision * _variance_of_offsets(last.design.data, J, 1 / precision, ends.doubt)
    p = dispersion.p_values(coincidences.z**2 / by_gaps) * coincidences.sides() / 2
    return dispersion.widening * np.sqrt(by_gaps / precision), p


def _variance_of_offsets(data: Answers, J: Array, variances: Array, doubt: Array) -> Array | float:
    """A missing unit k joins i and j by about J_ik J_kj doubt_k, which is itself an estimate."""
    if data.complete:
        return 0.0
    answered = (data.spins != 0) * data.weights[:, None]
    missing = answered.T @ (data.spins == 0) / answered.sum(axis=0)[:, None]  # k, where i is not
    reach = missing * doubt
    one_end = (reach * J**2) @ (reach * variances.clip(max=1)).T
    return np.asarray(one_end + one_end.T)


def _solve(priors: Array, starts: Array, unit: int, regression: Regression) -> Solution:
    precisions = np.full(regression.width, terms.PRECISION)
    precisions[: regression.links] = of_others(priors, unit)
    return ridge.fit(regression, precisions, starts[unit])


def _end(data: Answers, priors: Array, starts: Array, unit: int, regression: Regression) -> _End:
    solution, links = _solve(priors, starts, unit, regression), slice(regression.links)
    inverse, held_by = solution.information.inverse, solution.information.ridge
    variance = inverse.diagonal()[links]
    precision = np.maximum(1 / variance - held_by[links], _LEAST_PRECISION)
    second = fourth = np.ones(regression.links)
    if data.edges is not None:
        scale = variance * np.sqrt(precision)  # the error of the weight, at a given coupling
        influences = inference.influences(regression, solution, data.edges)[:, links] / scale
        others = inverse[links] * (1 - np.eye(regression.links, len(inverse)))
        from_priors = others**2 @ held_by[: len(inverse)] / scale**2
        second, fourth = (influences**2).sum(axis=0) + from_priors, (influences**4).sum(axis=0)
    return _End(
        solution.weights,
        precision / _share_beyond_levels(regression, solution),
        solution.weights[links] / variance,
        inference.skewness(regression, solution)[links],
        second,
        fourth,
        solution.score.astype(np.float32),
        solution.curvature.sum() / regression.observations,
    )


def _share_beyond_levels(regression: Regression, solution: Solution) -> float:
    """The share of the information that the levels' fields leave: 1 - 1/n if each has n rows.

    Fitting those fields inflates the couplings by its inverse (Cox & Reid, JRSS B 49, 1).
    """
    if regression.levels is None:
        return 1.0
    curvature = solution.curvature
    leverages = curvature * (regression.levels @ (1 / solution.information.of_levels))
    return float(max(1 - np.average(leverages, weights=curvature), 0.5))


def _influences(last: _Round) -> Array:
    """Each cluster's influence on each pair, up to a factor for the pair."""
    design, priors, weights = last.design, last.effect * last.priors, last.ends.weights
    edges, N = design.data.edges, design.targets
    assert edges is not None

    def of_end(unit: int, regression: Regression) -> Array:
        solution = _solve(priors, weights, unit, regression)
        influences = inference.influences(regression, solution, edges)[:, : N - 1]
        return (influences / solution.information.inverse.diagonal()[: N - 1]).astype(np.float32)

    ends = np.stack(design.each(of_end), axis=1)
    i, j = np.triu_indices(N, 1)
    return np.asarray(ends[:, i, j - 1] + ends[:, j, i])
