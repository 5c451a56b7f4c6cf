"""Sample every unit of FV's model, with the units in random order."""

from typing import Any

import numpy as np

from spinfer.core.arrays import Array
from spinfer.equilibrium.unit_model import UnitModel
from spinfer.replication.stages.support import histories
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(histories.simulated(task, _simulate))


def _simulate(point: dict[str, Any], rng: Any) -> tuple[Array, dict[str, Array]]:
    groups = np.repeat(range(len(point["sizes"])), point["sizes"])
    model, order = (
        UnitModel(point["J"], np.take(point["h"], groups), groups),
        rng.permutation(len(groups)),
    )
    return model.sample(point["samples"], rng=rng)[:, order], {"groups": groups[order]}


if __name__ == "__main__":
    run(main)
