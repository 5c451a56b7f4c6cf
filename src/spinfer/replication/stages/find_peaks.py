"""The position, weight and width of each peak of the exact distribution."""

import pandas as pd

from spinfer.equilibrium.model import Model
from spinfer.equilibrium.peaks import find_peaks
from spinfer.replication.stages.support.histograms import magnetization_columns, point_columns
from spinfer.replication.stages.support.task import Task


def main(task: Task) -> None:
    rows = [
        point_columns(point)
        | magnetization_columns(peak.state.m, "state")
        | magnetization_columns(peak.mode, "mode")
        | {"stability": peak.state.stability, "weight": peak.weight, "width": peak.width}
        for point in task.spec["points"]
        for peak in find_peaks(Model(point["J"], point["h"], point["sizes"]))
    ]
    task.write(pd.DataFrame(rows))
