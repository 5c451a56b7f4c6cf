"""Yule-Walker (CLMT, Eqs. 15-16), carried to the KIM by Eq. 9."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic.closed_form.least_squares import regress
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.transitions import Transitions
from spinfer.kinetic.vdar import mapping

_OUTSIDE = (
    "Yule-Walker gives a probability outside (0, 1); use method adjusted or mean-field,"
    " or ask to clip"
)


def solve(data: Transitions) -> tuple[Array, Array]:
    """Ψ and φ in E[X_t] = φ + Ψ X_{t-1}, for X = (1 + s) / 2."""
    past, present, B, *_ = regress(data)
    return B, (1 + present - np.einsum("ij,j->i", B, 1 + past)) / 2


def estimate(data: Transitions, clip: float | None = None) -> KineticEstimate:
    """`clip` holds Eq. 9's probabilities to [clip, 1 - clip]; True stands for 1 / 2T."""
    if isinstance(clip, bool):
        clip = 0.5 / (len(data) + 1) if clip else None
    J, h = mapping.to_kim(*solve(data), clip)
    return KineticEstimate(J, h, {_OUTSIDE: np.isnan(h)})
