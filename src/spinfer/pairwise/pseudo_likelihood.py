"""Regress each unit on the others, under a prior on the couplings that is learned from the data.

A link is estimated with its own prior taken off, while the priors still hold all the others. So it
does not pay for their noise, as it would in a plain regression. docs/methods.md has the formulas.
Pseudo-likelihood is Besag's (The Statistician 24, 179).
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from spinfer.core import limits, prior, robust
from spinfer.core.arrays import Array
from spinfer.logistic import counts, inference, ridge
from spinfer.logistic.regression import Regression
from spinfer.logistic.ridge import Solution
from spinfer.pairwise import pinning, terms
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
    score: Array  # of each row
    variance: Array  # the mean variance of its answer, given the rest of the row


class _Round:
    """Every unit's regression under one set of priors, and the links' likelihoods from both ends.

    `priors` are precisions, which keep about the share `kept` of each link. `effect` is the design
    effect: how many rows of a cluster are worth one independent row.
    """

    def __init__(
        self, design: AnswerDesign, priors: Array, kept: Array, effect: float, starts: Array
    ) -> None:
        self.design, self.effect = design, effect
        self._pinned = pinning.of_each_unit(design, kept)
        self._ridges = np.full(starts.shape, terms.PRECISION)
        self._ridges[:, : len(priors) - 1] = effect * of_others(priors)
        self._starts = design.modes(self._ridges, starts)
        self.ends = _End(*map(np.array, zip(*self.each(_end), strict=True)))
        self.precision = both_ends(self.ends.precision) / effect + np.eye(len(priors))
        self.J = both_ends(self.ends.evidence) / effect / self.precision
        self.shrunken = self.J / (1 + priors / self.precision)

    def each[Found](self, measure: Callable[[Regression, Solution], Found]) -> list[Found]:
        """Solve each unit again to measure it, since all their Hessians would not fit in memory."""

        def of_unit(unit: int, regression: Regression) -> Found:
            priors, start, pinned = self._ridges[unit], self._starts[unit], self._pinned[unit]
            return measure(regression, ridge.fit(regression, priors, start, pinned=pinned))

        return self.design.each(of_unit)


def estimate(data: Answers) -> PairwiseEstimate:
    M, N = data.spins.shape
    limits.check_memory((60 if data.complete else 90) * M * N + 300 * N**2, "the default fit")
    plain = design_of(data)
    last = _last_round(plain)
    errors, p = _errors_and_p(last)
    design = plain.offset_by(last.shrunken, plain.symmetric(last.ends.weights, last.shrunken))
    matched, term_errors = terms.matching(design, last.J, errors)
    return PairwiseEstimate(
        Parameters(last.J, matched),
        Parameters(last.shrunken, terms.matching(design, last.shrunken)[0]),
        Errors(errors, term_errors, p, partial(_influences, last)),
    )


def _last_round(plain: AnswerDesign) -> _Round:
    """Fit the links, and then learn their priors and the pull of the gaps, until they agree."""
    data, N = plain.data, plain.targets
    priors, shrunken, effect = np.full((N, N), _FIRST_PRECISION), np.zeros((N, N)), 1.0
    weights = np.hstack([np.zeros((N, N - 1)), data.unlinked_terms()])
    kept, of_gaps = np.ones((N, N)), Parameters(shrunken, data.unlinked_terms())
    for turn in track(range(_MOST_ROUNDS), "fitting"):
        found = _Round(plain.offset_by(*of_gaps), priors, kept, effect, weights)
        moved = np.sqrt(np.mean((found.shrunken - shrunken) ** 2 * found.precision))
        if turn and moved < _SETTLED:
            break
        shrunken, weights = found.shrunken, found.ends.weights
        effect = data.rows.design_effect_of_pairs(found.ends.score)
        precision = found.precision * found.effect / effect
        learned = _learned_priors(found.J, precision)
        pace = 2 / (turn + 2)  # slowing down, or near twins would pass their links to and fro
        priors = priors ** (1 - pace) * learned**pace
        kept = precision / (precision + priors)
        of_gaps = Parameters(
            (1 - pace) * of_gaps.J + pace * shrunken,
            (1 - pace) * of_gaps.terms + pace * plain.symmetric(weights, shrunken),
        )
    return found


def _learned_priors(J: Array, precision: Array) -> Array:
    """For each link, the precision of the normal prior that shrinks it as the mixture does."""
    upper = np.triu_indices(len(J), 1)
    kept = prior.learn(J[upper], 1 / precision[upper]).kept
    priors = np.zeros(J.shape)
    priors[upper] = precision[upper] * (1 / kept.clip(1e-4) - 1)
    return priors + priors.T


def _errors_and_p(last: _Round) -> tuple[Array, Array]:
    """Those of independent, complete rows, widened for the clusters and for the gaps."""
    data, ends = last.design.data, last.ends
    J, precision, shrunken = last.J, last.precision, last.shrunken
    skew = both_ends(ends.skew * ends.precision) / last.effect / precision
    coincidences = counts.count((J - shrunken) * precision, precision, skew, shrunken)
    second = fourth = np.ones(J.shape)
    if data.edges is not None:
        powers = last.each(partial(_powers_of_influences, data.edges))
        second, fourth = map(both_ends, np.stack(powers, axis=1))
    dispersion = robust.dispersion(second, fourth, last.effect)
    by_gaps = 1 + precision * _variance_of_offsets(data, J, 1 / precision, ends.variance)
    p = dispersion.p_values(coincidences.z**2 / by_gaps) * coincidences.sides() / 2
    return dispersion.widening * np.sqrt(by_gaps / precision), p


def _variance_of_offsets(
    data: Answers, J: Array, of_links: Array, of_answers: Array
) -> Array | float:
    """From the variances of the links and of the answers.

    A missing unit k joins i and j by about J_ik J_kj var(s_k), which is itself an estimate.
    """
    if data.complete:
        return 0.0
    answered = (data.spins != 0) * data.weights[:, None]
    missing = answered.T @ (data.spins == 0) / answered.sum(axis=0)[:, None]  # k, where i is not
    reach = missing * of_answers
    one_end = (reach * J**2) @ (reach * of_links.clip(max=1)).T
    return np.asarray(one_end + one_end.T)


def _end(regression: Regression, solution: Solution) -> _End:
    links = slice(regression.links)
    return _End(
        solution.weights,
        _precision(solution)[links] / _share_beyond_levels(regression, solution),
        solution.weights[links] / solution.information.diagonal[links],
        inference.skewness(regression, solution)[links],
        solution.score.astype(np.float32),
        solution.curvature.sum() / regression.observations,
    )


def _precision(solution: Solution) -> Array:
    """Of each column's weight, without its own prior."""
    variances, priors = solution.information.diagonal, solution.information.ridge
    return np.maximum(1 / variances - priors[: len(variances)], _LEAST_PRECISION)


def _powers_of_influences(edges: Array, regression: Regression, solution: Solution) -> Array:
    """The sums of their squares and fourth powers, in standard errors, for each link."""
    information = solution.information
    noise = information.diagonal**2 * _precision(solution)  # of a weight, at a given coupling
    squares = inference.influences(regression, solution, edges) ** 2 / noise
    second = squares.sum(axis=0) + information.from_priors() / noise
    return np.stack([second, np.square(squares).sum(axis=0)])[:, : regression.links]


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
    edges, N = last.design.data.edges, last.design.targets
    assert edges is not None

    def of_end(regression: Regression, solution: Solution) -> Array:
        influences = inference.influences(regression, solution, edges)
        return (influences / solution.information.diagonal).astype(np.float32)

    ends = np.stack(last.each(of_end), axis=1)
    i, j = np.triu_indices(N, 1)
    return np.asarray(ends[:, i, j - 1] + ends[:, j, i])
