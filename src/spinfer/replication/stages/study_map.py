"""Measure the map between the KIM and VDAR. The column `study` says what each row holds."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from spinfer.kinetic.models import VDAR
from spinfer.kinetic.vdar.equivalence import largest_gap
from spinfer.replication import theory
from spinfer.replication.stages.support import seeds
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(pd.DataFrame([*_over_the_grid(task.spec), *_counter_example(task.spec)]))


def _over_the_grid(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for N, nu, chi in product(spec["N"], spec["nu"], spec["chi"]):
        point, vdar = {"N": N, "nu": nu, "chi": chi}, VDAR(nu, np.full((N, N), 1 / N), chi)
        gap = largest_gap(vdar, rng=seeds.generator(spec, point))
        yield {"study": "gap", **point, "value": gap.size, "exact": gap.exact}
        if N == 1:
            yield {"study": "one spin", **point, "value": theory.one_spin_gap(nu, chi)}
        if N <= 3:
            yield {"study": "entropy shortfall", **point, "value": theory.entropy_shortfall(vdar)}
    for N in spec["N"]:
        trips = [theory.round_trip(N, seeds.generator(spec, N, trip)) for trip in range(20)]
        yield {"study": "round trip", "N": N, "value": max(error for error, _ in trips)}
        yield {"study": "least coupling", "N": N, "value": min(least for _, least in trips)}
    for n in range(2, 13):
        yield {"study": "determinant", "N": n - 1, "value": theory.determinant(n)}


def _counter_example(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    vdar = theory.COUNTER_EXAMPLE
    point = {"study": "counts", "N": vdar.N, "nu": vdar.nu[0], "chi": vdar.chi[0]}
    for name, model in (("VDAR", vdar), ("KIM", vdar.to_kim())):
        counts = theory.count_transitions(model, spec["T"], seeds.generator(spec, name))
        for past, visits, ups in zip(*counts, strict=True):
            share = ups / visits
            yield point | {
                "model": name,
                "past": ", ".join(str(int(spin > 0)) for spin in past),
                "value": share,
                "se": np.sqrt(share * (1 - share) / visits),
                "expected": model.probability_up(past)[0],
            }


if __name__ == "__main__":
    run(main)
