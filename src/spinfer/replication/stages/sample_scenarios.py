"""Simulate series in which something other than links makes units move together."""

from typing import Any

from spinfer.core.arrays import Array
from spinfer.replication.scenarios import SCENARIOS
from spinfer.replication.stages.support import histories
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(histories.simulated(task, _simulate))


def _simulate(point: dict[str, Any], rng: Any) -> tuple[Array, dict[str, Array]]:
    spins, J = SCENARIOS[point["scenario"]](point["N"], point["T"], rng)
    return spins, {"J": J}


if __name__ == "__main__":
    run(main)
