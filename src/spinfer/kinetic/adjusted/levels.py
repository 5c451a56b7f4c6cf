"""A field for each trial, and for each step of a trial. Each is a *level*, of one of two kinds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from spinfer.core import prior
from spinfer.core.arrays import Array
from spinfer.kinetic.adjusted.constants import EVIDENCE
from spinfer.logistic.regression import Regression
from spinfer.logistic.ridge import Solution

_ROUNDS = 4  # of learning the variance of the levels' fields, and fitting them


def fit_with_levels(
    fit: Callable[[Regression, Array, Array], Solution],
    plain: Regression,
    priors: Array,
    start: Array,
    kinds: list[Any],
) -> tuple[Regression, Solution, Array]:
    """Each kind gets fields under a normal prior, if they differ beyond chance.

    Also gives the fields of all the levels, with zero for a kind that was left out.
    """
    regression, solution = plain, fit(plain, priors, start)
    kind_of = np.arange(len(kinds)).repeat([levels.shape[1] for levels in kinds])
    fields = np.zeros(len(kind_of))
    for _ in range(_ROUNDS):
        of_kinds = [
            _variance_between(levels, fields[kind_of == kind], solution)
            for kind, levels in enumerate(kinds)
        ]
        variances = np.array(of_kinds)[kind_of]
        used = variances > 0
        if not used.any():
            break
        regression = plain._replace(levels=sparse.hstack(kinds, "csr")[:, used])
        start = np.r_[solution.weights[: len(priors)], fields[used]]
        solution = fit(regression, np.r_[priors, 1 / variances[used]], start)
        fields[used], fields[~used] = solution.weights[len(priors) :], 0
    return regression, solution, fields


def _variance_between(levels: Any, fields: Array, solution: Solution) -> float:
    """By DerSimonian and Laird's moments (Control. Clin. Trials 7, 177), if there is evidence."""
    information, score = solution.curvature @ levels, solution.score @ levels
    seen = information > 0
    unshrunken = fields[seen] + score[seen] / information[seen]
    if prior.evidence(unshrunken * np.sqrt(information[seen])) < EVIDENCE:
        return 0.0
    return float((information[seen] @ unshrunken**2 - (seen.sum() - 1)) / max(information.sum(), 1))
