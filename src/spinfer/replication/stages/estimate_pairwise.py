"""Estimate the couplings and links of each sample of the pairwise model."""

from itertools import starmap
from typing import Any

import numpy as np
import pyarrow as pa

from spinfer.core.arrays import Array
from spinfer.pairwise.fitting import fit
from spinfer.replication.stages.support import histories, scores
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(starmap(_row, histories.fitted(task, fit)))


def _row(known: dict[str, Any], result: Any, J: Array, h: Array, true: Array) -> pa.Table:
    pairs = np.triu_indices(len(true), 1)
    errors = scores.of_couplings(J[pairs], true[pairs])
    return histories.row(known | errors | scores.of_links(result, J, true, pairs), J=J, h=h)


if __name__ == "__main__":
    run(main)
