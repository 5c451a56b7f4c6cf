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
    task.write(pd.DataFrame(_rows(task.spec, estimator, *point)) for _, point in points)


def _rows(
    spec: dict[str, Any],
    estimator: Callable[..., Any],
    point: dict[str, Any],
    repeats: list[tuple[int, Array, Array]],
) -> Iterator[dict[str, Any]]:
    names, k, sizes = histograms.parameter_names(point), len(point["h"]), np.array(point["sizes"])
    true, upper = join(point["J"], point["h"]), np.triu_indices(k)
    shared = {"experiment": spec["experiment"], "method": spec["method"]} | histograms.describe(
        point
    )
    for repeat, m, counts in repeats:
        if ":" in spec["method"]:  # a user's function takes the samples one by one
            result = fitters.attempt(estimator, m.repeat(counts, axis=0), sizes)
        else:
            result = fitters.attempt(estimator, m, sizes, weights=counts)
        J, h = fitters.parameters(result, k)
        J_se, h_se = J * np.nan, h * np.nan
        if getattr(result, "J_se", None) is not None:
            J_se, h_se = fitters.parameters((result.J_se, result.h_se), k)
        notes = [str(result)] if isinstance(result, NoEstimate) else getattr(result, "notes", ())
        last = {"m": counts @ m @ sizes / (counts.sum() * point["N"]), "note": "; ".join(notes)}
        for values in zip(names, true, [*J[upper], *h], [*J_se[upper], *h_se], strict=True):
            own = dict(zip(("parameter", "true", "estimate", "se"), values, strict=True))
            yield shared | {"repeat": repeat} | own | last


if __name__ == "__main__":
    run(main)
