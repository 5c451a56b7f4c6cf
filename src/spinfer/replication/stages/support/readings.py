"""Estimate J by Yule-Walker in the three ways that CLMT's text can be read."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic.closed_form import yule_walker
from spinfer.kinetic.fitting import fit
from spinfer.kinetic.transitions import transitions
from spinfer.replication.stages.support import fitters


def readings(spins: Array, clip: float) -> dict[str, tuple[Array, Array]]:
    clipped, unclipped = (
        fitters.parameters(fitters.attempt(fit, spins, "yule-walker", clip=each), spins.shape[1])
        for each in (clip, False)
    )
    psi = clipped[0] * np.nan
    if np.isfinite(clipped[1]).all():
        psi = yule_walker.solve(transitions(spins))[0]
    return {
        "yule-walker": clipped,
        "yule-walker-unclipped": unclipped,
        "yule-walker-psi": (psi, clipped[1] * np.nan),
    }
