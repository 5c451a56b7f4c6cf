"""Simulate the KIM, with couplings drawn at random or read from a file."""

from typing import Any

from spinfer.core.arrays import Array
from spinfer.kinetic.models import KIM
from spinfer.replication.networks import couplings
from spinfer.replication.stages.support import histories
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    def simulate(point: dict[str, Any], rng: Any) -> tuple[Array, dict[str, Array]]:
        J = couplings(point["couplings"], point["N"], point["strength"], rng)
        spins = KIM(J, point["h"]).simulate(point["T"], rng=rng)
        # A timed fit is never scored, and its couplings would be most of the file.
        return spins, {} if task.spec.get("timed") else {"J": J}

    task.write(histories.simulated(task, simulate))


if __name__ == "__main__":
    run(main)
