"""Aggregate the estimates of one or more experiments."""

import pandas as pd

from spinfer.core.result import Z95
from spinfer.replication.stages.support.histories import ARRAYS
from spinfer.replication.stages.support.task import Task

_MEASURED = ["repeat", "true", "estimate", "se", "m", "note"]  # the other columns name the point


def main(task: Task) -> None:
    columns = task.columns(task.inputs[0])
    task.write(_over_repeats(task) if "parameter" in columns else _scores(task, columns))


def _over_repeats(task: Task) -> pd.DataFrame:
    """The mean, spread and error of each parameter's estimates, beside any exact curve."""
    curves = [path for path in task.inputs if "exact" in task.columns(path)]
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
    return summary


def _scores(task: Task, columns: list[str]) -> pd.DataFrame:
    """Each simulation's scores, without its arrays."""
    columns = [column for column in columns if column not in ARRAYS]
    scores = pd.concat(task.read(path, columns) for path in task.inputs)
    # The columns start with the method, the point and the simulation. Methods keep their order.
    _, *point = columns[: columns.index("simulation")]
    by_method = scores.groupby("method", sort=False)
    return pd.concat(rows.sort_values([*point, "simulation"]) for _, rows in by_method)
