"""Look for links in each simulated series, and count the true and the false."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic.fitting import fit
from spinfer.replication.stages.support import histories, scores
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(
        histories.row(known | scores.of_links(result, J, true, _pairs(len(J))), J=J, h=h)
        for known, result, J, h, true in histories.fitted(task, fit)
    )


def _pairs(N: int) -> tuple[Array, ...]:
    return np.nonzero(1 - np.eye(N))


if __name__ == "__main__":
    run(main)
