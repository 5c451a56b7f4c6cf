"""What a queued job asks for. Retries double it, so only what can grow far past that is sized."""

import math
from typing import NamedTuple

from spinfer.replication.pipeline.experiments import Settings

_BASE_MB, _BASE_MINUTES = 1000, 10  # Python and Numba, and the Snakemakes that wrap a queued job
_SLOWER = 5  # than the machine measured, which a cluster's node may be
# The methods that pass over their data once.
_ONE_PASS = {"mean-field", "yule-walker", "naive", "tap", "debiased", "shrinkage"}


class Cost(NamedTuple):
    """What a job takes beyond the base."""

    megabytes: float = 0
    seconds: float = 0

    def mem_mb(self, attempt: int) -> int:
        return math.ceil(_BASE_MB + self.megabytes) * 2 ** (attempt - 1)

    def minutes(self, attempt: int) -> int:
        return math.ceil(_BASE_MINUTES + _SLOWER * self.seconds / 60) * 2 ** (attempt - 1)


def of_batch(
    experiment: Settings, points: list[Settings], repeats: int, methods: list[str]
) -> Cost:
    """To draw some repeats, or to fit them by the dearest of these methods.

    The coefficients are rough bytes and seconds. tests/workflow/test_resources.py measures jobs.
    """
    iterates = experiment["model"] == "pairwise" or not set(methods) <= _ONE_PASS
    megabytes, seconds = 0.0, 0.0
    for point in points:
        N, rows = point["N"], point.get("T") or point["samples"]
        if experiment["model"] == "equilibrium":
            lattice = math.prod(size + 1 for size in point["sizes"])
            size = 20 * lattice + 80 * rows + 120 * repeats * min(rows, lattice)
            summed = lattice if "likelihood" in methods else 0
            seconds += repeats * (2e-3 + 2e-7 * rows + 1e-6 * summed)
        else:
            per_coupling = 17 if experiment.get("timed") else 80  # bytes; a timing stores no J
            per_spin, per_product = (45, 2e-8) if iterates else (2, 2e-11)  # bytes, and seconds
            size = per_coupling * N**2 + per_spin * N * rows
            seconds += repeats * (5e-3 + N * rows * (1e-7 + N * per_product))
        megabytes = max(megabytes, size / 1e6)
    return Cost(megabytes, seconds)
