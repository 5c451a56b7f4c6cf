"""The exact distribution of the magnetizations, and the states that its peaks stand for."""

from typing import Any

import pandas as pd

from spinfer.equilibrium.model import Model
from spinfer.equilibrium.peaks import find_peaks
from spinfer.replication.stages.support.histograms import magnetization_columns, point_columns
from spinfer.replication.stages.support.task import Task

_UNSEEN = 1e-15  # lattice points less likely than this are left out


def main(task: Task) -> None:
    task.write(map(_table, task.spec["points"]))


def _table(point: dict[str, Any]) -> pd.DataFrame:
    tables = []
    for peak in find_peaks(Model(point["J"], point["h"], point["sizes"])):
        seen = peak.probability > _UNSEEN
        columns = magnetization_columns(peak.m[seen]) | {"probability": peak.probability[seen]}
        state = magnetization_columns(peak.state.m[None].repeat(seen.sum(), 0), "state")
        tables.append(pd.DataFrame(point_columns(point) | columns | state))
    return pd.concat(tables).sort_values("m1", kind="stable")
