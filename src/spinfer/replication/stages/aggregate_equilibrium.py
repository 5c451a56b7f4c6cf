"""The mean, spread and error of each parameter's estimates over the repeats."""

import pandas as pd

from spinfer.core.result import Z95
from spinfer.replication.stages.support.task import Task, run

_POINT = ["experiment", "method", "N", "J", "h", "parameter"]


def main(task: Task) -> None:
    columns = [*_POINT, "true", "estimate", "se", "m"]
    estimates = pd.concat(task.read(path, columns) for path in task.inputs)
    estimates = estimates[estimates["parameter"].str.startswith(task.spec.get("show", ""))]
    error = estimates["estimate"] - estimates["true"]
    estimates = estimates.assign(
        squared=error**2,
        covered=(error.abs() <= Z95 * estimates["se"]).astype(float).where(estimates["se"].notna()),
    )
    summary = estimates.groupby(_POINT, sort=False, dropna=False).agg(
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
    task.write(summary.assign(rmse=summary["rmse"] ** 0.5).reset_index())


if __name__ == "__main__":
    run(main)
