"""Judge a fit on rows that it has not seen, in five folds."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from spinfer import methods
from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.logistic.likelihood import log_probability
from spinfer.pairwise import gaps
from spinfer.pairwise.answers import Answers, checked
from spinfer.pairwise.estimate import Parameters
from spinfer.pairwise.fitting import Fit
from spinfer.progress import track


class HeldOutRows(NamedTuple):
    """The mean log-probability of an answer, given the rest of its row, in `rows` unseen rows.

    The `independent` units still have their inputs.
    """

    model: float
    independent: float
    rows: int


def hold_out(
    answers: Any,
    method: str = methods.DEFAULT["pairwise"],
    *,
    weights: Any = None,
    clusters: Any = None,
    names: Iterable[object] | None = None,
    inputs: Any = None,
    **options: Any,
) -> HeldOutRows:
    """Fit without each fifth of the rows, clusters or runs in turn, and score those left out."""
    data, totals = checked(answers, weights, clusters, names, inputs), np.zeros(3)
    for seen, unseen in folds(data):
        models = Fit(seen, method, **options).best_guess, unlinked(seen)
        totals += [*(total_score(unseen, model) for model in models), answers_in(unseen)]
    rows = data.rows.weights.sum() if data.rows.kind == "counts" else len(data.spins)
    model, independent = (totals[:2] / totals[2]).tolist()
    return HeldOutRows(model, independent, int(rows))


def folds(data: Answers) -> Iterator[tuple[Answers, Answers]]:
    """The rows to fit and those to score, of the units that vary in the former."""
    shares = data.rows.folds()
    if not shares.any(axis=1).all():
        raise NoEstimate("the rows are too few to hold any out")
    for fold in track(range(len(shares)), "holding rows out"):
        seen = data.reweighted(np.delete(shares, fold, axis=0).sum(axis=0))
        varying = seen.varying()
        if varying.sum() < 2:
            raise NoEstimate("fewer than two units vary once a fifth of the rows is left out")
        yield seen.of_units(varying), data.reweighted(shares[fold]).of_units(varying)


def unlinked(data: Answers) -> Parameters:
    J = np.zeros((len(data.names),) * 2)
    if not data.inputs.names:
        return Parameters(J, data.unlinked_terms())
    from spinfer.pairwise import terms
    from spinfer.pairwise.design import design_of

    return Parameters(J, terms.matching(design_of(data), J)[0])


def total_score(data: Answers, model: Parameters) -> float:
    fields = gaps.fields(data.spins, model.J, data.inputs.fields(model.terms))
    log_p: Array = log_probability(fields, data.spins) * (data.spins != 0)
    return float(data.weights @ log_p.sum(axis=1))


def answers_in(data: Answers) -> float:
    return float(data.weights @ np.count_nonzero(data.spins, axis=1))
