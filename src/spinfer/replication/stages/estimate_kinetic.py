"""Estimate J and h from each simulated history."""

from collections.abc import Iterator

import pyarrow as pa

from spinfer.kinetic.fitting import fit
from spinfer.replication.stages.support import fitters, histories, scores
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(_rows(task))


def _rows(task: Task) -> Iterator[pa.Table]:
    estimator = fitters.fitter(fit, task.spec["method"], task.spec["options"], task.spec)
    for known, spins, true in histories.read(task):
        J, h = fitters.parameters(fitters.attempt(estimator, spins), len(true))
        yield histories.row(known | scores.of_couplings(J, true), J=J, h=h)


if __name__ == "__main__":
    run(main)
