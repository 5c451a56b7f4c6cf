"""The memory and time that a job needs, from its size. docs/clusters.md has the measurements."""

import math
from pathlib import Path
from typing import NamedTuple

from spinfer.replication.pipeline.experiments import Settings, points

WRAPPER_MB = 330  # the two Snakemakes that wrap a job under Slurm
_BASE_MB = WRAPPER_MB + 300  # the interpreter and libraries, with Numba compiling
_SLOWER = 5  # than the machine measured, which a cluster's node may be
_CLOSED_FORM = ("mean-field", "yule-walker", "naive", "tap", "debiased", "shrinkage")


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
    return Cost(max(sizes) * 6e-5, sum(sizes) * 2e-7)


def of_sampling(experiment: Settings, points: list[Settings], repeats: int) -> Cost:
    if experiment["model"] == "equilibrium":
        samples = max(point["samples"] for point in points)
        lattices = list(map(_lattice, points))
        return Cost(
            max(lattices) * 1e-5 + _histograms(points, repeats, samples) + samples * 8e-5,
            sum(lattices) * 2e-8 + len(points) * repeats * (1e-4 + samples * 2e-7),
        )
    per_coupling = 10 if experiment.get("timed") else 45  # bytes; a timed sample stores no J
    return Cost(
        max(p["N"] * (per_coupling * p["N"] + 1.5 * _rows(p)) for p in points) / 1e6,
        repeats * sum(2e-3 + p["N"] * _rows(p) * _per_spin_step(p) for p in points),
    )


def of_estimating(experiment: Settings, points: list[Settings], repeats: int, method: str) -> Cost:
    if experiment["model"] == "equilibrium":
        samples = max(point["samples"] for point in points)
        lattices = list(map(_lattice, points)) if method == "likelihood" else [0]
        return Cost(
            max(lattices) * 2e-5 + _histograms(points, repeats, samples),
            repeats * (len(points) * 1e-3 + sum(lattices) * 1e-6),
        )
    passes = 1 if method == "likelihood" else 10  # over the data, relative to likelihood
    if experiment["model"] == "kinetic" and method in _CLOSED_FORM:
        passes = 0
    per_coupling, per_value = 17 if experiment.get("timed") else 80, 45 if passes else 1.6  # bytes
    return Cost(
        max(p["N"] * (per_coupling * p["N"] + per_value * _rows(p)) for p in points) / 1e6,
        repeats * sum(3e-3 + _per_fit(p["N"], _rows(p), passes) for p in points),
    )


def of_timing(experiment: Settings, points: list[Settings], repeats: int) -> Cost:
    fits = [of_estimating(experiment, points, repeats, method) for method in experiment["methods"]]
    seconds = sum(fit.seconds + len(points) for fit in fits)
    return Cost(max(fit.megabytes for fit in fits), seconds)


def of_map(experiment: Settings) -> Cost:
    N = max(experiment["N"])
    return Cost(experiment["T"] * 3e-5 + N * 0.3, 2 + N / 20)


def of_tables(experiments: list[Settings]) -> Cost:
    fitted = [each for each in experiments if "methods" in each]
    fits = sum(len(points(each)) * each["repeats"] * len(each["methods"]) for each in fitted)
    return Cost(fits * 2.5e-3, fits * 2.5e-5)


def of_file(path: Path) -> Cost:
    """A user's fit. How far a file expands, as spike times do into bins, shows only on reading."""
    size = path.stat().st_size
    return Cost(500 + size * 1e-5, 60 + size * 1e-5)


def _rows(point: Settings) -> int:
    return int(point.get("T") or point["samples"])


def _lattice(point: Settings) -> int:
    return math.prod(size + 1 for size in point["sizes"])


def _histograms(points: list[Settings], repeats: int, samples: int) -> float:
    rows = max(repeats * min(samples, _lattice(point)) for point in points)
    return rows * (1 + len(points[0]["sizes"])) * 4e-5


def _per_fit(N: int, T: int, passes: int) -> float:
    return 5e-11 * N**3 + N * T * (5e-9 + N * (1e-12 + 2e-9 * passes))


def _per_spin_step(point: Settings) -> float:
    if "samples" in point:  # Markov chains, at their slowest
        return 5e-6
    return (1e-8 + 3e-12 * point["N"]) * (1 if point.get("couplings") == "uniform" else 5)
