"""Estimate J and h from each simulated history."""

from spinfer.kinetic.fitting import fit
from spinfer.replication.stages.support import histories, scores
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(
        histories.row(known | scores.of_couplings(J, true), J=J, h=h)
        for known, _, J, h, true in histories.fitted(task, fit)
    )


if __name__ == "__main__":
    run(main)
