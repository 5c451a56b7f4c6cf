"""Apply each method to the exact distribution, which gives its bias with no noise."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from spinfer.equilibrium.model import Model
from spinfer.equilibrium.parameters import join
from spinfer.progress import track
from spinfer.replication.stages.support import histograms
from spinfer.replication.stages.support.task import Task
from spinfer.replication.studies.exact import estimate_exactly, population


def main(task: Task) -> None:
    points = track(task.spec["points"], f"{task.spec['experiment']}, exactly")
    task.write(pd.DataFrame([row for point in points for row in _rows(task.spec, point)]))


def _rows(spec: dict[str, Any], point: dict[str, Any]) -> Iterator[dict[str, Any]]:
    source = population(Model(point["J"], point["h"], point["sizes"]), peak=spec.get("peak"))
    names, true = histograms.parameter_names(point), join(point["J"], point["h"])
    for method, options in spec["methods"].items():
        shared = {"experiment": spec["experiment"], "method": method} | histograms.point_columns(
            point
        )
        for values in zip(names, true, estimate_exactly(source, method, **options), strict=True):
            yield shared | dict(zip(("parameter", "true", "exact"), values, strict=True))
