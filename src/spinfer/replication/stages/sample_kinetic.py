"""Draw random couplings, and simulate the KIM that has them."""

from itertools import product
from typing import Any

import pyarrow as pa

from spinfer.kinetic.models import KIM
from spinfer.progress import track
from spinfer.replication.networks import draw_couplings
from spinfer.replication.stages.support import histories, seeds
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    simulations = list(product(task.spec["points"], range(*task.spec["repeats"])))
    costs = [point["N"] * point["T"] for point, _ in simulations]
    label = f"sampling {task.spec['experiment']}"
    task.write(_simulate(task.spec, *each) for each in track(simulations, label, costs))


def _simulate(spec: dict[str, Any], point: dict[str, Any], simulation: int) -> pa.Table:
    rng = seeds.generator(spec, point, simulation)
    J = draw_couplings(point["couplings"], point["N"], rng)
    spins = histories.pack(KIM(J, point["h"]).simulate(point["T"], rng=rng))
    scalars = point | {"simulation": simulation, "spins": pa.scalar(spins, pa.large_binary())}
    # A timed fit is never scored, and its couplings would be most of the file.
    return histories.row(scalars) if spec.get("timed") else histories.row(scalars, J=J)


if __name__ == "__main__":
    run(main)
