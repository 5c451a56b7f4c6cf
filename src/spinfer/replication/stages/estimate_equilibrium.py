"""Estimate J and h from each repeat's sample."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.equilibrium.fitting import fit
from spinfer.equilibrium.parameters import join
from spinfer.progress import track
from spinfer.replication.stages.support import histograms
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    label = f"{task.spec['experiment']} by {task.spec['method']}"
    points = zip(track(task.spec["points"], label), histograms.read(task), strict=True)
    task.write(
        pd.DataFrame([row for repeat in repeats for row in _rows(task.spec, point, *repeat)])
        for _, (point, repeats) in points
    )


def _rows(
    spec: dict[str, Any], point: dict[str, Any], repeat: int, m: Array, counts: Array
) -> Iterator[dict[str, Any]]:
    k, sizes = len(point["h"]), point["sizes"]
    upper = np.triu_indices(k)
    names = [f"J{a + 1}{b + 1}" for a, b in zip(*upper, strict=True)]
    names = ["J", "h"] if k == 1 else names + [f"h{group + 1}" for group in range(k)]
    true = join(point["J"], point["h"])
    estimates = errors = true * np.nan
    try:
        result = fit(m, sizes, spec["method"], weights=counts, **spec["options"])
        estimates, note = join(result.J, result.h), "; ".join(result.notes)
        if result.covariance is not None:
            errors = np.sqrt(result.covariance.diagonal())
    except NoEstimate as reason:
        note = str(reason)
    shared = {"experiment": spec["experiment"], "method": spec["method"]}
    shared |= histograms.describe(point) | {"repeat": repeat}
    mean = counts @ m @ sizes / (counts.sum() * point["N"])
    for values in zip(names, true, estimates, errors, strict=True):
        own = dict(zip(("parameter", "true", "estimate", "se"), values, strict=True))
        yield shared | own | {"m": mean, "note": note}


if __name__ == "__main__":
    run(main)
