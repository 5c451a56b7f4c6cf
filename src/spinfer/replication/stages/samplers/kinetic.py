"""A history of the KIM, with couplings drawn at random or read from a file."""

from typing import Any

from spinfer.core.arrays import Array
from spinfer.kinetic.models import KIM
from spinfer.replication.networks import couplings


def simulate(point: dict[str, Any], rng: Any) -> tuple[Array, dict[str, Array]]:
    J = couplings(point["couplings"], point["N"], point["strength"], rng)
    return KIM(J, point["h"]).simulate(point["T"], rng=rng), {"J": J}
