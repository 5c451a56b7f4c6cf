"""Each unit's regression on the sources and on its terms, with Firth's bias reduction."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spinfer.core import limits, prior
from spinfer.core.arrays import Array
from spinfer.core.runs import blocks
from spinfer.kinetic.adjusted.constants import BLOCKS, EVIDENCE
from spinfer.kinetic.adjusted.stretches import Predictor
from spinfer.kinetic.adjusted.terms import FittedTerms, Terms
from spinfer.kinetic.design import design_of, field_contrast, link_places
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic import inference, ridge
from spinfer.logistic.approach import approach
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression
from spinfer.logistic.ridge import Solution

_LEVEL_ROUNDS = 4  # of learning the variance of the levels' fields, and fitting them


class Target(NamedTuple):
    """What is kept of one regression. The links' arrays have a row a source, a column a lag."""

    shared: Array  # the weights of the design's shared columns
    history_weights: Array  # on its plain means
    history_mean: Array  # of its part in the field
    input_term_weights: Array
    term_scores: Array  # normal scores, in the fit without them
    level_fields: Array
    covariance: Array  # of each link, by the model
    influences: Array  # of each block on each link
    skew: Array
    other_variances: Array  # of the inputs' weights and of h, by the model
    other_influences: Array


class Regressions:
    """The arrays of `targets` have a first axis for the unit."""

    def __init__(self, data: Transitions) -> None:
        data.require_steps()
        size = 30 * BLOCKS * data.N**2 * data.lags
        limits.check_memory(size, "the default fit")
        self.data, self.terms = data, Terms(data)
        self.design = design_of(data, ordered=True)
        self._levels = [each[data.steps] for each in self.terms.levels]
        self._edges = np.searchsorted(blocks(len(data), BLOCKS), range(min(BLOCKS, len(data)) + 1))
        self.design.require_independent()
        self.targets = Target(*map(np.array, zip(*self.design.each(self._fit), strict=True)))

    def fitted_terms(self) -> FittedTerms:
        targets = self.targets
        weights = targets.history_weights, targets.input_term_weights, targets.level_fields
        return FittedTerms(self.terms, *map(np.nan_to_num, weights))

    def predictor(self) -> Predictor:
        """A unit that has no estimate is predicted by its mean."""
        plain = Predictor.of(self.data, self.design, self.targets.shared)
        return plain._replace(h=plain.h - self.targets.history_mean, terms=self.fitted_terms())

    def evidence_of_terms(self) -> tuple[float, float]:
        """That the units' own histories matter, and that earlier inputs do."""
        scores = np.nan_to_num(self.targets.term_scores)
        history, inputs = np.split(scores, [len(self.terms.history_windows) - 1], axis=1)
        return prior.evidence(history), prior.evidence(inputs)

    def _fit(self, unit: int, regression: Regression) -> Target:
        design, links = self.design, link_places(self.data)
        history = self.terms.standardized(self.terms.past_means(unit))
        columns = np.vstack([history.columns, self.terms.earlier_inputs])
        own = Matrix(np.ascontiguousarray(self.data.at_steps(columns)))
        observed = regression.observed()
        priors = np.where(observed, 0.0, 1.0)  # any would do, for links that will be NaN
        start = approach(design, regression, priors, regression.guess())
        term_scores, term_variance = _test_of_terms(regression, start, own)
        if term_variance > 0:
            regression = regression._replace(matrix=regression.matrix.extended(own.dense))
            priors = np.insert(priors, -1, np.full(own.width, 1 / np.clip(term_variance, 1e-12, 1)))
            start = np.insert(start, -1, np.zeros(own.width))
            start = approach(design, regression, priors, start)
        width = regression.matrix.width
        terms = slice(design.matrix.width - 1, width - 1)
        regression, solution, level_fields = self._with_levels(regression, priors, start)
        weights, inverse = solution.weights[:width].copy(), solution.information.inverse
        if regression.up.any() and regression.down.any() and np.isfinite(weights).all():
            weights[: design.links][~observed[: design.links]] = np.nan
        else:
            weights[:] = np.nan
        term_weights = np.nan_to_num(weights[terms]) if term_variance > 0 else np.zeros(own.width)
        of_history, of_inputs = np.split(term_weights, [len(history.columns)])
        of_history /= history.deviations

        influences = inference.influences(regression, solution, self._edges)
        others = np.vstack(
            [
                np.eye(len(self.data.input_names), width, design.links),
                design.with_own(field_contrast(self.data, design), width),
            ]
        )
        return Target(
            design.without_own(weights),
            of_history,
            of_history @ history.means,
            of_inputs,
            term_scores,
            level_fields,
            inference.blocks_of(inverse, links),
            influences[:, links].astype(np.float32),
            inference.skewness(regression, solution)[links],
            np.vecdot(others @ inverse, others),
            influences @ others.T,
        )

    def _with_levels(
        self, plain: Regression, priors: Array, start: Array
    ) -> tuple[Regression, Solution, Array]:
        """Each kind of level gets fields under a normal prior, if they differ beyond chance."""
        shared = self.design.leverages if self.design.wide else None
        fit = partial(ridge.fit, firth=True, shared=shared)
        regression, solution = plain, fit(plain, priors, start)
        fields = [np.zeros(each.shape[1]) for each in self._levels]
        for _ in range(_LEVEL_ROUNDS):
            variances = [
                _variance_between(levels, own, solution)
                for levels, own in zip(self._levels, fields, strict=True)
            ]
            kinds = [kind for kind, variance in enumerate(variances) if variance > 0]
            if not kinds:
                break
            levels = sparse.hstack([self._levels[kind] for kind in kinds], "csr")
            regression, sizes = plain._replace(levels=levels), [len(fields[k]) for k in kinds]
            start = np.concatenate([solution.weights[: len(priors)], *(fields[k] for k in kinds)])
            precisions = np.r_[priors, np.repeat([1 / variances[kind] for kind in kinds], sizes)]
            solution = fit(regression, precisions, start)
            found = iter(np.split(solution.weights[len(priors) :], sizes[:-1]))
            fields = [next(found) if kind in kinds else 0 * own for kind, own in enumerate(fields)]
        return regression, solution, np.concatenate([[], *fields])


def _test_of_terms(without: Regression, weights: Array, terms: Matrix) -> tuple[Array, float]:
    """The normal scores of standardized terms, and the variance that these show beyond chance."""
    _, score, curvature = without.at(without.fields(weights))
    information = max(curvature.sum(), 1e-9)
    scores = terms.products(score) / np.sqrt(information)
    return scores, float(scores @ scores / max(terms.width, 1) - 1) / information


def _variance_between(levels: Any, fields: Array, solution: Solution) -> float:
    """By DerSimonian and Laird's moments (Control. Clin. Trials 7, 177), if there is evidence."""
    information, score = solution.curvature @ levels, solution.score @ levels
    seen = information > 0
    unshrunken = fields[seen] + score[seen] / information[seen]
    if prior.evidence(unshrunken * np.sqrt(information[seen])) < EVIDENCE:
        return 0.0
    return float((information[seen] @ unshrunken**2 - (seen.sum() - 1)) / max(information.sum(), 1))
