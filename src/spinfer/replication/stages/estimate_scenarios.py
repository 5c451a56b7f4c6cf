"""Look for links in each simulated series, and count the true and the false."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from spinfer.kinetic.fitting import fit
from spinfer.replication.stages.support import fitters, histories, scores
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(_rows(task))


def _rows(task: Task) -> Iterator[pa.Table]:
    estimator = fitters.fitter(fit, task.spec["method"], task.spec["options"], task.spec)
    for known, spins, true in histories.read(task):
        result = fitters.attempt(estimator, spins)
        J, h = fitters.parameters(result, len(true))
        pairs = np.nonzero(1 - np.eye(len(true)))
        yield histories.row(known | scores.of_links(result, J, true, pairs), J=J, h=h)


if __name__ == "__main__":
    run(main)
