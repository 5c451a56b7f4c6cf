"""Fit every repeat of a batch by one method, and set the estimates beside the truth."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from spinfer.core.result import NoEstimate
from spinfer.progress import track
from spinfer.replication.pipeline import estimators
from spinfer.replication.stages.support import fitters, histograms, histories, scores
from spinfer.replication.stages.support.fitters import Fitter
from spinfer.replication.stages.support.task import Task


def main(task: Task) -> None:
    model, method = task.spec["model"], task.spec["method"]
    fit, clip = fitters.fitter(task.spec, method), task.spec["options"][method].get("clip")
    if model == "equilibrium":
        task.write(_parameters(task, fit))
    elif model == "kinetic" and clip:
        task.write(_readings(task, clip))
    elif model == "groups":
        task.write(_groups(task, fit))
    else:
        task.write(_networks(task, fit))


def _parameters(task: Task, fit: Fitter) -> Iterator[pd.DataFrame]:
    """A table a point, with a row for each repeat and each parameter of FV's model."""
    experiment, method = task.spec["experiment"], task.spec["method"]
    points = track(task.spec["points"], f"{experiment} by {method}")
    for point, (_, repeats) in zip(points, histograms.read(task), strict=True):
        known = {"experiment": experiment, "method": method} | histograms.point_columns(point)
        sizes, rows = np.array(point["sizes"]), []
        for repeat, m, counts in repeats:
            if ":" in method:  # a user's function takes the samples one by one
                result = fitters.attempt(fit, m.repeat(counts, axis=0), sizes)
            else:
                result = fitters.attempt(fit, m, sizes, weights=counts)
            m_of_all = counts @ m @ sizes / (counts.sum() * point["N"])
            labels, remarks = known | {"repeat": repeat}, {"m": m_of_all, "note": _note(result)}
            rows += [labels | compared | remarks for compared in _compared(point, result)]
        yield pd.DataFrame(rows)


def _note(result: Any) -> str:
    notes = [str(result)] if isinstance(result, NoEstimate) else getattr(result, "notes", ())
    return "; ".join(notes)


def _compared(point: dict[str, Any], result: Any) -> Iterator[dict[str, Any]]:
    k = len(point["h"])
    estimate = fitters.parameters(result, k)
    se = (np.full((k, k), np.nan), np.full(k, np.nan))
    if getattr(result, "J_se", None) is not None:
        se = fitters.parameters((result.J_se, result.h_se), k)
    true = (np.array(point["J"]), point["h"])
    columns = ([*J[np.triu_indices(k)], *h] for J, h in (true, estimate, se))
    for values in zip(histograms.parameter_names(point), *columns, strict=True):
        yield dict(zip(("parameter", "true", "estimate", "se"), values, strict=True))


def _networks(task: Task, fit: Fitter) -> Iterator[pa.Table]:
    for known, spins, true in histories.read(task):
        result = fitters.attempt(fit, spins)
        J, h = fitters.parameters(result, len(true))
        scored = scores.of_network(task.spec["model"], result, J, true)
        yield histories.row(known | scored, J=J, h=h)


def _readings(task: Task, clip: float) -> Iterator[pa.Table]:
    readings = import_module(estimators.READINGS).readings
    for known, spins, true in histories.read(task):
        for reading, (J, h) in readings(spins, clip).items():
            scored = scores.of_couplings(J, true)
            yield histories.row(known | {"method": reading} | scored, J=J, h=h)


def _groups(task: Task, find: Fitter) -> Iterator[pa.Table]:
    for known, answers, true in histories.read(task, "groups"):
        labels = np.unique(find(answers), return_inverse=True)[1]
        if labels.shape != true.shape:
            raise ValueError(f"the estimator must return one label for each of {len(true)} units")
        counts = {"k": labels.max() + 1, "true_k": true.max() + 1}
        yield histories.row(known | counts | {"placed": scores.placed(labels, true)}, groups=labels)
