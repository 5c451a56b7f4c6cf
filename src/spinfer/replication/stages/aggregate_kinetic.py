"""Gather each simulation's bias and RMSE."""

import pandas as pd

from spinfer.replication.stages.support.histories import SCORES
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    scores = pd.concat(task.read(path, SCORES) for path in task.inputs)
    order = {method: place for place, method in enumerate(scores["method"].unique())}
    scores = scores.sort_values(["couplings", "N", "T", "simulation"])
    task.write(scores.sort_values("method", key=lambda names: names.map(order), kind="stable"))


if __name__ == "__main__":
    run(main)
