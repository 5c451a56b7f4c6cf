"""Every unit of FV's model, with the units in random order."""

from typing import Any

import numpy as np

from spinfer.core.arrays import Array
from spinfer.equilibrium.units.model import UnitModel


def simulate(point: dict[str, Any], rng: Any) -> tuple[Array, dict[str, Array]]:
    groups = np.repeat(range(len(point["sizes"])), point["sizes"])
    model = UnitModel(point["J"], np.take(point["h"], groups), groups)
    order = rng.permutation(len(groups))
    return model.sample(point["samples"], rng=rng)[:, order], {"groups": groups[order]}
