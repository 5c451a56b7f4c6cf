"""Sign flip, for two states that mirror each other (FV, section 2.1.2)."""

from dataclasses import replace

import numpy as np

from spinfer.core.result import NoEstimate
from spinfer.equilibrium import standard
from spinfer.equilibrium.histogram import Estimate, Histogram


def estimate(data: Histogram) -> Estimate:
    """Negate the samples on the minority side of the leading axis of ⟨m mᵀ⟩, then invert.

    A tie goes to the positive side. Always flipping to it would lose the sign of h.
    """
    m = data.m
    axis = np.linalg.eigh((m.T * data.weights) @ m)[1][:, -1]
    axis *= np.sign(axis[np.abs(axis) > 1e-9][0])
    side = np.sign((m @ axis).round(12))
    minority = -1 if data.weights @ side >= -1e-9 * data.weights.sum() else 1
    flipped = np.where(side[:, None] == minority, -data.sums, data.sums)
    data.require_spread()
    try:
        return standard.estimate(replace(data, sums=flipped))
    except NoEstimate as error:
        raise NoEstimate(f"after the sign flip, {error}") from None
