"""Estimate J by Yule-Walker in the three ways that CLMT's text can be read."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic.closed_form import yule_walker
from spinfer.kinetic.transitions import transitions
from spinfer.replication.stages.estimate_kinetic import estimate
from spinfer.replication.stages.support import histories
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(histories.scored(task, lambda spins: _readings(spins, task.spec["options"]["clip"])))


def _readings(spins: Array, clip: float) -> dict[str, tuple[Array, Array]]:
    clipped = estimate(spins, "yule-walker", clip=clip)
    psi = clipped[0] * np.nan
    if np.isfinite(clipped[1]).all():
        psi = yule_walker.solve(transitions(spins))[0]
    return {
        "yule-walker": clipped,
        "yule-walker-unclipped": estimate(spins, "yule-walker"),
        "yule-walker-psi": (psi, clipped[1] * np.nan),
    }


if __name__ == "__main__":
    run(main)
