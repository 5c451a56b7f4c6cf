"""Catch separated spins, whose mean-field equations have a root only by chance."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic.design import design_of
from spinfer.kinetic.transitions import Transitions

_AMPLIFIED = 3  # times the naive couplings
_BUDGET = 1e10  # steps × spins², summed over the spins that are checked: a few seconds


def unless_separated(gain: Array, m: Array, data: Transitions) -> Array:
    """The gains, with NaN for each spin that the last step predicts without error.

    Only a spin whose couplings are much amplified can be one, and the worst are checked first.
    """
    share = gain / np.maximum(1 - m**2, 1e-300)
    suspects = np.flatnonzero(share < 1 / _AMPLIFIED)
    suspects = suspects[np.argsort(share[suspects])][: int(_BUDGET / (len(data) * data.N**2))]
    if len(suspects):
        design = design_of(data)
        for i in suspects.tolist():
            if np.isnan(design.regression(i).fit(tolerance=1e-2).weights).all():
                gain[i] = np.nan
    return gain
