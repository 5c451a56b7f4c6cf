"""Each unit's constant and input weights, when its couplings are given."""

from functools import partial

import numpy as np
from scipy import sparse

from spinfer.core import robust
from spinfer.core.arrays import Array
from spinfer.core.network import Scale
from spinfer.logistic import inference, ridge
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression
from spinfer.logistic.ridge import Solution
from spinfer.pairwise.design import AnswerDesign

PRECISION = 0.01  # of the prior on a term, which keeps finite that of a level with one answer
_SCALE_STEPS = 5


def matching(design: AnswerDesign, J: Array, errors: Array | None = None) -> tuple[Array, Array]:
    """The terms that give each unit its observed rates, and the errors of those reported."""
    data = design.data

    def of_unit(unit: int, regression: Regression) -> tuple[Array, Array]:
        links, own, solution = _given(regression, np.delete(J[unit], unit))
        if errors is None:
            return solution.weights, np.empty(0)
        variances = solution.information.variances(data.inputs.reported)
        if data.edges is not None and own.levels is None:
            influences = inference.influences(own, solution, data.edges) @ data.inputs.reported.T
            variances *= robust.dispersion_of(influences, variances).widening ** 2
        # An error in a coupling moves the terms by the regression of its column on theirs.
        crossed = np.array([links.products(x * solution.curvature) for x in own.matrix.dense])
        if own.levels is not None:
            of_levels = links.premultiplied(sparse.csr_array(own.levels.T * solution.curvature))
            crossed = np.vstack([crossed, of_levels])
        slopes = solution.information.solve(crossed)
        variances += (data.inputs.reported @ slopes) ** 2 @ np.delete(errors[unit], unit) ** 2
        return solution.weights, np.sqrt(variances)

    terms, term_errors = map(np.array, zip(*design.each(of_unit, "fitting fields"), strict=True))
    return terms, term_errors


def scale_along(design: AnswerDesign, pattern: Array) -> Scale:
    """The multiple of the pattern that has the highest pseudo-likelihood, by Newton's method.

    It is one parameter, so it needs no prior, and is not biased by the number of rows as a sum of
    estimated couplings would be.
    """

    def derivatives(scale: float, unit: int, regression: Regression) -> tuple[Array, float]:
        couplings = np.delete(pattern[unit], unit)
        links, own, solution = _given(regression, scale * couplings)
        field = links.fields(couplings)
        field -= own.fields(solution.information.solve(own.products(solution.curvature * field)))
        return solution.score * field, solution.curvature @ field**2

    scale = 1.0
    for _ in range(_SCALE_STEPS):
        each = design.each(partial(derivatives, scale), "fitting the strength")
        scores, information = (np.sum(values, axis=0) for values in zip(*each, strict=True))
        step = scores.sum() / information
        scale += np.clip(step, -max(abs(scale), 1) / 2, max(abs(scale), 1))
    rows = design.data.rows
    influences = rows.totals(scores / information)
    if rows.clusters is None:
        return Scale(scale, float(influences @ influences), influences)
    return Scale(scale, robust.variance_of(influences), influences)


def _given(regression: Regression, couplings: Array) -> tuple[Matrix, Regression, Solution]:
    """The links' columns, the regression on the rest, and its solution."""
    links, rest = map(Matrix, np.split(regression.matrix.dense, [regression.links]))
    offset = regression.offset + links.fields(couplings)
    own = regression._replace(matrix=rest, links=0, offset=offset)
    return links, own, ridge.fit(own, PRECISION, tolerance=1e-3)
