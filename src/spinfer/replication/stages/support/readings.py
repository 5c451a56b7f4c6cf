"""Estimate J by Yule-Walker in the three ways that CLMT's text can be read."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic.closed_form import yule_walker
from spinfer.kinetic.fitting import fit
from spinfer.kinetic.transitions import transitions
from spinfer.replication.stages.support import fitters


def readings(spins: Array, clip: float) -> dict[str, tuple[Array, Array]]:
    """J and h with the probabilities clipped, or their spins left out, or with Ψ taken as J."""
    J, h = J_and_h(spins, "yule-walker", clip=clip)
    psi = yule_walker.solve(transitions(spins))[0] if np.isfinite(h).all() else J * np.nan
    return {
        "yule-walker": (J, h),
        "yule-walker-unclipped": J_and_h(spins, "yule-walker", clip=False),
        "yule-walker-psi": (psi, h * np.nan),
    }


def J_and_h(spins: Array, method: str, **options: float) -> tuple[Array, Array]:
    """Of a kinetic fit, or NaN if the method has no estimate."""
    return fitters.parameters(fitters.attempt(fit, spins, method, **options), spins.shape[1])
