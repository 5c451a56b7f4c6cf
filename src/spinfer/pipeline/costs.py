"""The memory and time that a job needs, from its size. docs/clusters.md has the measurements."""

import math
from typing import NamedTuple

from spinfer.pipeline.experiments import Settings

WRAPPER_MB = 250  # the two Snakemakes that wrap a job under Slurm
_BASE_MB = WRAPPER_MB + 300  # the interpreter and libraries, with Numba compiling
_SLOWER = 5  # than the machine measured, which a cluster's node may be
_ITERATIVE = {"likelihood": 1, "lasso": 30, "decimation": 30}  # relative to likelihood


class Cost(NamedTuple):
    """What a job takes beyond starting up."""

    megabytes: float = 0
    seconds: float = 0

    def mem_mb(self, attempt: int) -> int:
        return math.ceil(_BASE_MB + 1.1 * self.megabytes) * 2 ** (attempt - 1)

    def minutes(self, attempt: int) -> int:
        return math.ceil(2 + _SLOWER * self.seconds / 60) * 2 ** (attempt - 1)


def of_lattices(points: list[Settings]) -> Cost:
    sizes = list(map(_lattice, points))
    return Cost(max(sizes) * 4e-5, sum(sizes) * 1e-7)


def of_sampling(points: list[Settings], repeats: int, samples: int | None) -> Cost:
    if samples:
        return Cost(
            max(map(_lattice, points)) * 1e-5 + _histograms(points, repeats, samples),
            of_lattices(points).seconds + len(points) * repeats * (1e-4 + samples * 2e-7),
        )
    return Cost(
        max(p["N"] * (10 * p["N"] + 1.5 * p["T"]) for p in points) / 1e6,
        repeats * sum(2e-3 + p["N"] * p["T"] * _per_spin_step(p) for p in points),
    )


def of_estimating(points: list[Settings], repeats: int, samples: int | None, method: str) -> Cost:
    if samples:
        lattice = of_lattices(points) if method == "likelihood" else Cost()
        return Cost(
            lattice.megabytes + _histograms(points, repeats, samples),
            repeats * (len(points) * (2e-3 + samples * 1e-6) + 3 * lattice.seconds),
        )
    passes = _ITERATIVE.get(method, 0)
    return Cost(
        max(p["N"] * (17 * p["N"] + (12 if passes else 1.6) * p["T"]) for p in points) / 1e6,
        repeats
        * sum(
            4e-3 + p["N"] ** 2 * (5e-11 * p["N"] + (1e-12 + 3e-9 * passes) * p["T"]) for p in points
        ),
    )


def of_tables(rows: int) -> Cost:
    return Cost(rows * 5e-4, rows * 5e-6)


def of_file(size: int) -> Cost:
    """A user's fit. How far a file expands, as spike times do into bins, shows only on reading."""
    return Cost(500 + size * 1e-5, 60 + size * 1e-5)


def _lattice(point: Settings) -> int:
    return math.prod(size + 1 for size in point["sizes"])


def _histograms(points: list[Settings], repeats: int, samples: int) -> float:
    rows = max(repeats * min(samples, _lattice(point)) for point in points)
    return (rows + samples) * (1 + len(points[0]["sizes"])) * 4e-5


def _per_spin_step(point: Settings) -> float:
    return (1e-8 + 3e-12 * point["N"]) * (1 if point["couplings"] == "uniform" else 8)
