"""Estimate J and h from each repeat's sample."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.equilibrium.fitting import fit
from spinfer.equilibrium.parameters import join
from spinfer.progress import track
from spinfer.replication.stages.support import fitters, histograms
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    label = f"{task.spec['experiment']} by {task.spec['method']}"
    points = zip(track(task.spec["points"], label), histograms.read(task), strict=True)
    estimator = fitters.fitter(fit, task.spec["method"], task.spec["options"], task.spec)
    task.write(
        pd.DataFrame([row for each in repeats for row in _rows(task.spec, estimator, point, *each)])
        for _, (point, repeats) in points
    )


def _rows(
    spec: dict[str, Any],
    estimator: Callable[..., Any],
    point: dict[str, Any],
    repeat: int,
    m: Array,
    counts: Array,
) -> Iterator[dict[str, Any]]:
    names, k, sizes = histograms.parameter_names(point), len(point["h"]), point["sizes"]
    true = join(point["J"], point["h"])
    if ":" in spec["method"]:  # a user's function takes the samples one by one
        result = fitters.attempt(estimator, m.repeat(counts, axis=0), np.array(sizes))
    else:
        result = fitters.attempt(estimator, m, sizes, weights=counts)
    estimates, errors = join(*fitters.parameters(result, k)), true * np.nan
    if getattr(result, "J_se", None) is not None:
        errors = join(*fitters.parameters((result.J_se, result.h_se), k))
    notes = [str(result)] if isinstance(result, NoEstimate) else getattr(result, "notes", ())
    shared = {"experiment": spec["experiment"], "method": spec["method"]}
    shared |= histograms.describe(point) | {"repeat": repeat}
    mean = counts @ m @ sizes / (counts.sum() * point["N"])
    for values in zip(names, true, estimates, errors, strict=True):
        own = dict(zip(("parameter", "true", "estimate", "se"), values, strict=True))
        yield shared | own | {"m": mean, "note": "; ".join(notes)}


if __name__ == "__main__":
    run(main)
