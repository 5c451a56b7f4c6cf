"""Sign flip, for two states that mirror each other (FV, section 2.1.2)."""

from dataclasses import replace

import numpy as np

from spinfer.core.result import NoEstimate
from spinfer.equilibrium.histogram import GroupEstimate, Histogram
from spinfer.equilibrium.inversion import standard


def estimate(data: Histogram, flip: str = "minority") -> GroupEstimate:
    """Negate the samples on one side of the leading axis of ⟨m mᵀ⟩, then invert.

    FV turn every sample to the positive side, which loses the sign of h. The default turns the
    minority over, and a tie goes to the positive side.
    """
    m = data.m
    axis = np.linalg.eigh((m.T * data.weights) @ m)[1][:, -1]
    axis *= np.sign(axis[np.abs(axis) > 1e-9][0])  # an eigenvector's sign is arbitrary
    side = np.sign((m @ axis).round(12))
    mostly_negative = data.weights @ side < -1e-9 * data.weights.sum()
    turned_side = 1 if flip == "minority" and mostly_negative else -1
    flipped = np.where(side[:, None] == turned_side, -data.sums, data.sums)
    data.require_spread()
    try:
        return standard.estimate(replace(data, sums=flipped))
    except NoEstimate as error:
        raise NoEstimate(f"after the sign flip, {error}") from None
