"""Gather each simulation's scores, leaving its arrays behind."""

import pandas as pd

from spinfer.replication.stages.support.histories import ARRAYS
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    columns = [column for column in task.columns(task.inputs[0]) if column not in ARRAYS]
    scores = pd.concat(task.read(path, columns) for path in task.inputs)
    order = {method: place for place, method in enumerate(scores["method"].unique())}
    scores = scores.sort_values(columns[1 : columns.index("simulation") + 1])
    task.write(scores.sort_values("method", key=lambda names: names.map(order), kind="stable"))


if __name__ == "__main__":
    run(main)
