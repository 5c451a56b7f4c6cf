"""Estimate J by Yule-Walker in the three ways that CLMT's text can be read."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic.closed_form import yule_walker
from spinfer.kinetic.fitting import fit
from spinfer.kinetic.transitions import transitions
from spinfer.replication.stages.support import fitters


def readings(spins: Array, clip: float) -> dict[str, tuple[Array, Array]]:
    """J and h with the probabilities clipped, or their spins left out, or with Ψ taken as J."""
    N = spins.shape[1]
    J, h = fitters.parameters(fitters.attempt(fit, spins, "yule-walker", clip=clip), N)
    unclipped = fitters.parameters(fitters.attempt(fit, spins, "yule-walker", clip=False), N)
    psi = yule_walker.solve(transitions(spins))[0] if np.isfinite(h).all() else J * np.nan
    return {
        "yule-walker": (J, h),
        "yule-walker-unclipped": unclipped,
        "yule-walker-psi": (psi, h * np.nan),
    }
