"""Each unit's regression on the sources and on its terms, with Firth's bias reduction."""

from functools import partial
from typing import NamedTuple

import numpy as np

from spinfer.core import limits, prior
from spinfer.core.arrays import Array
from spinfer.kinetic.adjusted.constants import BLOCKS
from spinfer.kinetic.adjusted.levels import fit_with_levels
from spinfer.kinetic.adjusted.stretches import Predictor, block_edges
from spinfer.kinetic.adjusted.terms import FittedTerms, Terms
from spinfer.kinetic.design import design_of, field_contrast, link_places
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic import inference, ridge
from spinfer.logistic._kernels import respond
from spinfer.logistic.approach import approach
from spinfer.logistic.regression import Regression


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
        limits.check_memory(30 * BLOCKS * data.N**2 * data.lags, "the default fit")
        self.data, self.terms = data, Terms(data)
        self.design = design_of(data, ordered=True)
        self._levels = [each[data.steps] for each in self.terms.levels]
        self._edges, self._h = block_edges(data), field_contrast(data, self.design)
        self.design.require_independent()
        self.targets = Target(*map(np.array, zip(*self.design.each(self._fit), strict=True)))

    def fitted_terms(self) -> FittedTerms:
        targets = self.targets
        weights = targets.history_weights, targets.input_term_weights, targets.level_fields
        return FittedTerms(self.terms, *weights)

    def predictor(self) -> Predictor:
        """A unit that has no estimate is predicted by its mean."""
        plain = Predictor.of(self.data, self.design, self.targets.shared)
        return plain._replace(h=plain.h - self.targets.history_mean, terms=self.fitted_terms())

    def evidence_of_terms(self) -> tuple[float, float]:
        """That the units' own histories matter, and that earlier inputs do."""
        scores = np.nan_to_num(self.targets.term_scores)
        history, inputs = np.split(scores, [len(self.terms.history_windows) - 1], axis=1)
        return prior.evidence(history), prior.evidence(inputs)

    def _fit(self, unit: int, plain: Regression) -> Target:
        design, links = self.design, link_places(self.data)
        history = self.terms.standardized(self.terms.past_means(unit))
        terms = self.data.at_steps(np.vstack([history.columns, self.terms.earlier_inputs]))
        observed = plain.observed()
        priors = np.where(observed, 0.0, 1.0)  # any would do, for links that will be NaN
        start = approach(design, plain, priors, plain.guess())

        term_scores, variance = _test_of_terms(plain, start, terms)
        if variance > 0:
            plain = plain._replace(matrix=plain.matrix.extended(terms))
            priors = np.insert(priors, -1, np.full(len(terms), 1 / np.clip(variance, 1e-12, 1)))
            start = approach(design, plain, priors, design.with_own(start, len(priors)))
        fit = partial(ridge.fit, firth=True, shared=design.leverages if design.wide else None)
        regression, solution, level_fields = fit_with_levels(
            fit, plain, priors, start, self._levels
        )

        weights = solution.weights[: len(priors)]
        shared, term_weights = design.without_own(weights), np.zeros(len(terms))
        if plain.up.any() and plain.down.any() and np.isfinite(weights).all():
            shared[: design.links][~observed[: design.links]] = np.nan
            if variance > 0:
                term_weights = weights[len(shared) - 1 : -1]
        else:
            shared[:] = np.nan
        of_history, of_inputs = np.split(term_weights, [len(history.columns)])
        of_history = of_history / history.deviations

        inverse = solution.information.inverse
        influences = inference.influences(regression, solution, self._edges)
        inputs = np.eye(len(self.data.input_names), len(weights), design.links)
        others = np.vstack([inputs, design.with_own(self._h, len(weights))])
        return Target(
            shared=shared,
            history_weights=of_history,
            history_mean=of_history @ history.means,
            input_term_weights=of_inputs,
            term_scores=term_scores,
            level_fields=np.nan_to_num(level_fields),
            covariance=inference.blocks_of(inverse, links),
            influences=influences[:, links].astype(np.float32),
            skew=inference.skewness(regression, solution)[links],
            other_variances=np.vecdot(others @ inverse, others),
            other_influences=influences @ others.T,
        )


def _test_of_terms(without: Regression, weights: Array, terms: Array) -> tuple[Array, float]:
    """Rao's score test of each standardized term, and the variance they show beyond chance."""
    up, down = without.up.astype(np.float32), without.down.astype(np.float32)
    score, curvature = np.empty_like(up), np.empty_like(up)
    respond(without.matrix.fields(weights, np.float32), up, down, score, curvature)
    information = max(float(curvature.sum()), 1e-9)
    scores = terms @ score / np.sqrt(information)
    return scores, float(scores @ scores / max(len(terms), 1) - 1) / information
