"""Measure the map between the KIM and VDAR. The column `study` says what each row holds."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from spinfer.kinetic import KIM, largest_gap
from spinfer.replication.networks import draw_couplings
from spinfer.replication.stages.support import seeds
from spinfer.replication.stages.support.task import Task
from spinfer.replication.studies import entropy, equivalence


def main(task: Task) -> None:
    studies = (_gaps, _benchmark_gaps, _algebra, _entropies, _counter_example)
    task.write(pd.DataFrame([row for study in studies for row in study(task.spec)]))


def _gaps(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for N, nu, chi in product(spec["N"], spec["nu"], spec["chi"]):
        point, vdar = {"N": N, "nu": nu, "chi": chi}, equivalence.even_vdar(N, nu, chi)
        rng = seeds.generator(spec, point)
        gap = largest_gap(vdar, rng=rng)
        yield {"study": "gap", **point, "value": gap.size, "exact": gap.exact}
        yield {"study": "typical gap", **point, "value": equivalence.typical_gap(vdar, rng)}
        yield {"study": "nearest gap", **point, "value": equivalence.gap_to_nearest_kim(N, nu, chi)}
        if N == 1:
            yield {"study": "one spin", **point, "value": equivalence.one_spin_gap(nu, chi)}


def _benchmark_gaps(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """For a KIM of CLMT's own benchmark."""
    for N in (10, 30, 100):
        rng = seeds.generator(spec, "benchmark", N)
        kim = KIM(draw_couplings("uniform", N, rng))
        gap, typical = largest_gap(kim, rng=rng), equivalence.typical_gap(kim, rng, T=20_000)
        yield {"study": "benchmark gap", "N": N, "value": gap.size, "exact": gap.exact}
        yield {"study": "benchmark typical gap", "N": N, "value": typical}


def _algebra(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for N in spec["N"]:
        trips = [equivalence.round_trip(N, seeds.generator(spec, N, trip)) for trip in range(20)]
        errors, couplings = np.transpose(trips)
        yield {"study": "round trip", "N": N, "value": errors.max()}
        yield {"study": "least coupling", "N": N, "value": couplings.min()}
    for n in range(2, 13):
        yield {"study": "determinant", "N": n - 1, "value": equivalence.determinant(n)}


def _entropies(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for N, nu, chi in product((1, 2, 3), (0.1, 0.6, 0.9), (0.5, 0.2)):
        vdar = equivalence.even_vdar(N, nu, chi)
        for name, model in (("VDAR", vdar), ("KIM", vdar.to_kim())):
            point = {"N": N, "nu": nu, "chi": chi, "model": name}
            yield {"study": "path shortfall", **point, "value": entropy.path_shortfall(model)}
            yield {"study": "step shortfall", **point, "value": entropy.step_shortfall(model)}


def _counter_example(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    vdar = equivalence.COUNTER_EXAMPLE
    point = {"study": "counts", "N": vdar.N, "nu": vdar.nu[0], "chi": vdar.chi[0]}
    for name, model in (("VDAR", vdar), ("KIM", vdar.to_kim())):
        counts = equivalence.count_transitions(model, spec["T"], seeds.generator(spec, name))
        for past, visits, ups in zip(*counts, strict=True):
            share = ups / visits
            yield point | {
                "model": name,
                "past": ", ".join(str(int(spin > 0)) for spin in past),
                "value": share,
                "se": np.sqrt(share * (1 - share) / visits),
                "expected": model.probability_up(past)[0],
            }
