"""Samples of the pairwise model, with couplings drawn at random or read from a file."""

from typing import Any

from spinfer.core.arrays import Array
from spinfer.pairwise.model import Model
from spinfer.replication.networks import couplings


def simulate(point: dict[str, Any], rng: Any) -> tuple[Array, dict[str, Array]]:
    J = couplings(point["couplings"], point["N"], point["strength"], rng, symmetric=True)
    return Model(J, point["h"]).sample(point["samples"], rng=rng), {"J": J}
