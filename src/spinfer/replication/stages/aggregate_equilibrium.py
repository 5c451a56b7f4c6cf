"""The mean, spread and error of each parameter's estimates over the repeats."""

import pandas as pd

from spinfer.core.result import Z95
from spinfer.replication.stages.support.task import Task, run

_MEASURED = ["repeat", "true", "estimate", "se", "m", "note"]  # the other columns name the point


def main(task: Task) -> None:
    curves = task.inputs_in("exact").values()
    estimates = pd.concat(task.read(path) for path in task.inputs if path not in curves)
    point = [column for column in estimates if column not in _MEASURED]
    estimates = estimates[estimates["parameter"].str.startswith(task.spec.get("show", ""))]
    error = estimates["estimate"] - estimates["true"]
    estimates = estimates.assign(
        squared=error**2,
        covered=(error.abs() <= Z95 * estimates["se"]).astype(float).where(estimates["se"].notna()),
    )
    summary = estimates.groupby(point, sort=False, dropna=False).agg(
        true=("true", "first"),
        mean=("estimate", "mean"),
        std=("estimate", "std"),
        rmse=("squared", "mean"),
        coverage=("covered", "mean"),
        repeats=("estimate", "size"),
        estimated=("estimate", "count"),
        m_mean=("m", "mean"),
        m_std=("m", "std"),
    )
    summary = summary.assign(rmse=summary["rmse"] ** 0.5).reset_index()
    for path in curves:
        summary = summary.merge(task.read(path), how="left")
    task.write(summary)


if __name__ == "__main__":
    run(main)
