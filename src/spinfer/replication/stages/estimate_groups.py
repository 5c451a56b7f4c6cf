"""Find the groups in each sample, and their number."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.optimize import linear_sum_assignment

from spinfer.core.arrays import Array
from spinfer.equilibrium.grouping import find_groups
from spinfer.replication.stages.support import fitters, histories
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(_rows(task))


def _rows(task: Task) -> Iterator[pa.Table]:
    method = task.spec["method"]
    find = fitters.users_function(method, task.spec) if ":" in method else find_groups
    for known, answers, true in histories.read(task, "groups"):
        labels = np.unique(find(answers), return_inverse=True)[1]
        if labels.shape != true.shape:
            raise ValueError(f"the estimator must return one label for each of {len(true)} units")
        scores = {"k": labels.max() + 1, "true_k": true.max() + 1, "placed": placed(labels, true)}
        yield histories.row(known | scores, groups=labels)


def placed(labels: Array, true: Array) -> float:
    """The share of units in the right group, when found and true groups are best paired off."""
    overlap = pd.crosstab(labels, true).to_numpy()
    return float(overlap[linear_sum_assignment(overlap, maximize=True)].sum() / len(true))


if __name__ == "__main__":
    run(main)
