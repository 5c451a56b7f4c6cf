"""Judge a fit on rows that it has not seen, in five folds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from spinfer import methods
from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.core.scores import NATS_A_BIT, error_of_mean, ratio
from spinfer.logistic.likelihood import log_probability
from spinfer.pairwise import gaps
from spinfer.pairwise.answers import Answers, checked
from spinfer.pairwise.estimate import Parameters
from spinfer.pairwise.fitting import Fit
from spinfer.progress import track

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class HeldOutRows:
    """The mean log₂-probability of an answer, given the rest of its row, in `rows` unseen rows.

    The `independent` units still have their inputs. `scores` has both for each unit, and their
    difference `gain`, with `gain_se`.
    """

    model: float
    independent: float
    rows: int
    scores: "pd.DataFrame" = field(repr=False, compare=False)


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
    return cross_validate(checked(answers, weights, clusters, names, inputs), method, options)


def cross_validate(data: Answers, method: str, options: dict[str, Any]) -> HeldOutRows:
    import pandas as pd

    # For each row and unit: its scores with links and without, and whether it was answered.
    values = np.zeros((len(data.spins), 3, len(data.names)))
    for (seen, unseen), weights in zip(folds(data), data.rows.folds(), strict=True):
        models = Fit(seen, method, **options).best_guess, unlinked(seen)
        scored = np.stack([*(log_scores(unseen, each) for each in models), unseen.spins != 0], 1)
        cells = np.ix_(weights > 0, np.arange(3), np.isin(data.names, seen.names))
        values[cells] += scored * weights[weights > 0, None, None]
    totals = values.sum(axis=0)
    with_links, without, answered = data.rows.totals(values).swapaxes(0, 1)
    model, independent = ratio(totals[:2], totals[2])
    error = error_of_mean(with_links - without, answered, model - independent, totals[2])
    scores = {"unit": data.names, "model": model, "independent": independent}
    scores |= {"gain": model - independent, "gain_se": error}
    if data.rows.kind == "probabilities":
        scores["gain_se"] = 0 * error
    rows = data.rows.weights.sum() if data.rows.kind == "counts" else len(data.spins)
    overall = totals[:2].sum(axis=1) / totals[2].sum()
    return HeldOutRows(float(overall[0]), float(overall[1]), int(rows), pd.DataFrame(scores))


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


def log_scores(data: Answers, model: Parameters) -> Array:
    """The log₂-probability of each answer given the rest of its row, and 0 for a missing one."""
    fields = gaps.fields(data.spins, model.J, data.inputs.fields(model.terms))
    return np.asarray(log_probability(fields, data.spins) * (data.spins != 0) / NATS_A_BIT)
