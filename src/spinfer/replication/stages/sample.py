"""Draw one batch of an experiment's repeats."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import pyarrow as pa

from spinfer.replication.stages.support import histories, seeds
from spinfer.replication.stages.support.task import Task


def main(task: Task) -> None:
    sampler = import_module(f"spinfer.replication.stages.samplers.{task.spec['model']}")
    if task.spec["model"] == "equilibrium":
        task.write(sampler.histograms(task.spec))
    else:
        task.write(_histories(task.spec, sampler))


def _histories(spec: dict[str, Any], sampler: Any) -> Iterator[pa.Table]:
    for point, simulation in histories.simulations(spec, f"sampling {spec['experiment']}"):
        spins, truth = sampler.simulate(point, seeds.generator(spec, point, simulation))
        packed = pa.scalar(histories.pack(spins), pa.large_binary())
        cells = histories.point_columns(point, "h") | {"simulation": simulation, "spins": packed}
        # A timed fit is never scored, and its couplings would be most of the file.
        yield histories.row(cells, **({} if spec.get("timed") else truth))
