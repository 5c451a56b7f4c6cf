"""A series in which something other than links makes units move together."""

from typing import Any

from spinfer.core.arrays import Array
from spinfer.replication.scenarios import SCENARIOS


def simulate(point: dict[str, Any], rng: Any) -> tuple[Array, dict[str, Array]]:
    spins, J = SCENARIOS[point["scenario"]](point["N"], point["T"], rng)
    return spins, {"J": J}
