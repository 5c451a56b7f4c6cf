"""Estimate the couplings and links of each sample of the pairwise model."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from spinfer.pairwise.fitting import fit
from spinfer.replication.stages.support import fitters, histories, scores
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(_rows(task))


def _rows(task: Task) -> Iterator[pa.Table]:
    estimator = fitters.fitter(fit, task.spec["method"], task.spec["options"], task.spec)
    for known, answers, true in histories.read(task):
        result = fitters.attempt(estimator, answers)
        J, h = fitters.parameters(result, len(true))
        pairs = np.triu_indices(len(true), 1)
        scored = scores.of_couplings(J[pairs], true[pairs]) | scores.of_links(
            result, J, true, pairs
        )
        yield histories.row(known | scored, J=J, h=h)


if __name__ == "__main__":
    run(main)
