"""Set the model of groups beside the pairwise one, of which it is a special case."""

from typing import Any

import numpy as np

from spinfer import equilibrium, methods
from spinfer.core.arrays import Array
from spinfer.pairwise import held_out
from spinfer.pairwise.answers import Answers, checked
from spinfer.pairwise.estimate import Parameters
from spinfer.pairwise.fitting import Fit

_MOST_DENSE = 300  # units; beyond, the pairwise model is a sparse one


def held_out_scores(
    answers: Any, k: int, *, weights: Any = None, clusters: Any = None
) -> dict[str, float]:
    """As `hold_out`, for `independent` units, k groups and the `pairwise` model.

    The groups are found anew in each fold.
    """
    totals, count = np.zeros(3), 0.0
    for seen, unseen in held_out.folds(checked(answers, weights, clusters)):
        models = held_out.unlinked(seen), _grouped(seen, k), _pairwise(seen).best_guess
        totals += [
            unseen.weights @ held_out.log_scores(unseen, each).sum(axis=1) for each in models
        ]
        count += unseen.weights @ np.count_nonzero(unseen.spins, axis=1)
    return dict(zip(("independent", "grouped", "pairwise"), totals / count, strict=True))


def couplings(answers: Any, *, weights: Any = None, clusters: Any = None) -> Array:
    """The best guess at each pair's own coupling."""
    return _pairwise(checked(answers, weights, clusters)).shrunken


def _pairwise(data: Answers) -> Fit:
    return Fit(data, methods.DEFAULT["pairwise"] if len(data.names) <= _MOST_DENSE else "lasso")


def _grouped(data: Answers, k: int) -> Parameters:
    table = np.ma.masked_equal(data.spins, 0)
    groups = equilibrium.find_groups(table, k, weights=data.rows.weights)
    model = equilibrium.fit_units(table, groups, weights=data.rows.weights).model
    return Parameters(model.pair_couplings(), model.unit_fields[:, None])
