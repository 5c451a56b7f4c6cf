"""Repeat CLMT's benchmark at other sizes, and with histories ten times as long."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import pandas as pd

from spinfer.kinetic.models import KIM
from spinfer.progress import track
from spinfer.replication.networks import draw_couplings
from spinfer.replication.stages.support import scores, seeds
from spinfer.replication.stages.support.readings import J_and_h, readings
from spinfer.replication.stages.support.task import Task

_SIZES, _STEPS_PER_SPIN = (10, 30, 100, 300), (10, 100)


def main(task: Task) -> None:
    simulations = [
        ({"N": N, "T": steps * N}, simulation)
        for steps, N in product(_STEPS_PER_SPIN, _SIZES)
        for simulation in range(_simulations(task.spec["repeats"], N))
    ]
    costs = [point["N"] * point["T"] + 100_000 for point, _ in simulations]
    tracked = track(simulations, "benchmark at other sizes", costs)
    task.write(pd.DataFrame([row for each in tracked for row in _rows(task.spec, *each)]))


def _simulations(repeats: int, N: int) -> int:
    """A larger network averages over more couplings, so it needs fewer."""
    share = (_SIZES[0] / N) ** 1.25
    return max(math.ceil(repeats * share), 2)


def _rows(spec: dict[str, Any], point: dict[str, int], simulation: int) -> Iterator[dict[str, Any]]:
    rng = seeds.generator(spec, point, simulation)
    J = draw_couplings("uniform", point["N"], rng)
    spins = KIM(J).simulate(point["T"], rng=rng)
    methods = ["mean-field", "naive"]
    if point == {"N": 100, "T": 1000}:  # one point shows what the far slower likelihood does
        methods.append("likelihood")
    estimates = {method: J_and_h(spins, method) for method in methods}
    for method, (found, _) in (estimates | readings(spins, clip=True)).items():
        yield {"method": method, **point, "simulation": simulation} | scores.of_couplings(found, J)
