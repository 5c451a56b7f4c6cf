"""Estimate J and h from each simulated history."""

from typing import Any

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.kinetic.fitting import fit
from spinfer.replication.stages.support import histories
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    method, options = task.spec["method"], task.spec["options"]
    task.write(histories.scored(task, lambda spins: {method: estimate(spins, method, **options)}))


def estimate(spins: Array, method: str, **options: Any) -> tuple[Array, Array]:
    """J and h; all NaN if this history has no estimate, which must not end the experiment."""
    try:
        result = fit(spins, method, **options)
    except NoEstimate:
        N = spins.shape[1]
        return np.full((N, N), np.nan), np.full(N, np.nan)
    return result.J, result.h


if __name__ == "__main__":
    run(main)
