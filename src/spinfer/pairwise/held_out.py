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
    scores: pd.DataFrame = field(repr=False, compare=False)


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
    """A row is scored, and also helps to fit the models that score the others. So the variance of
    a gain is the rows' own, plus the jackknife's over the folds' models."""
    import pandas as pd

    rows = data.rows
    with_links, without, answered = np.zeros((3, *data.spins.shape))
    by_each_model = []
    for (seen, _), unseen in zip(folds(data), rows.folds()[:, :, None], strict=True):
        units = np.isin(data.names, seen.names)
        whole, gains = data.of_units(units), np.zeros(data.spins.shape, np.float32)
        linked = log_scores(whole, Fit(seen, method, **options).best_guess)
        alone = log_scores(whole, unlinked(seen))
        with_links[:, units] += unseen * linked
        without[:, units] += unseen * alone
        answered[:, units] += unseen * (whole.spins != 0)
        gains[:, units] = rows.weights[:, None] * (linked - alone)
        by_each_model.append(rows.totals(gains))

    counts = answered.sum(axis=0)
    model, independent = (ratio(each.sum(axis=0), counts) for each in (with_links, without))
    gain = model - independent
    of_rows = error_of_mean(rows.totals(with_links - without), rows.totals(answered), gain, counts)
    jackknife = (len(by_each_model) - 1) * np.var(by_each_model, axis=0).sum(axis=0)
    error = np.hypot(of_rows, ratio(np.sqrt(jackknife), counts)) * (rows.kind != "probabilities")
    scores = {"model": model, "independent": independent, "gain": gain, "gain_se": error}
    return HeldOutRows(
        float(with_links.sum() / counts.sum()),
        float(without.sum() / counts.sum()),
        int(rows.weights.sum() if rows.kind == "counts" else len(data.spins)),
        pd.DataFrame({"unit": data.names} | scores),
    )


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
