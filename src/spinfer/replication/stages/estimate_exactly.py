"""Apply each method to the exact distribution, which gives its bias with no noise."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from spinfer.equilibrium.model import Model
from spinfer.equilibrium.parameters import join
from spinfer.progress import track
from spinfer.replication.stages.support.histograms import parameter_names, point_columns
from spinfer.replication.stages.support.task import Task
from spinfer.replication.studies.exact import estimate_exactly, population


def main(task: Task) -> None:
    points = track(task.spec["points"], f"{task.spec['experiment']}, exactly")
    task.write(pd.concat(table for point in points for table in _tables(task.spec, point)))


def _tables(spec: dict[str, Any], point: dict[str, Any]) -> Iterator[pd.DataFrame]:
    source = population(Model(point["J"], point["h"], point["sizes"]), peak=spec.get("peak"))
    truth = {"parameter": parameter_names(point), "true": join(point["J"], point["h"])}
    for method, options in spec["methods"].items():
        labels = {"experiment": spec["experiment"], "method": method} | point_columns(point)
        yield pd.DataFrame(labels | truth | {"exact": estimate_exactly(source, method, **options)})
