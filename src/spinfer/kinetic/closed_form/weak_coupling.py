"""Naive mean field and TAP (Roudi & Hertz, Phys. Rev. Lett. 106, 048702): weak couplings."""

import numpy as np

from spinfer.kinetic.closed_form.least_squares import regress
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.transitions import Transitions

_NO_ROOT = "the TAP equation has no root; use method adjusted or mean-field"
_DETERMINED = "determined by the last step, so the couplings are infinite; use fit_vdar"


def naive(data: Transitions) -> KineticEstimate:
    """J_ij = B_ij / (1 - m_i²)."""
    regression = regress(data)
    m = np.where(regression.determined(), np.nan, regression.present)
    return KineticEstimate(*regression.scaled(1 - m**2, np.arctanh(m)), {_DETERMINED: np.isnan(m)})


def tap(data: Transitions) -> KineticEstimate:
    """The naive J over 1 - F, where F is the root below 1/3 of::

    F (1 - F)² = (1 - m_i²) Σ_j J_ij² (1 - m_j²)
    """
    regression = regress(data)
    m = np.where(regression.determined(), np.nan, regression.present)
    load = regression.gamma() / (1 - m**2)
    load[load > 4 / 27] = np.nan
    F = 4 / 3 * np.sin(np.arcsin(np.sqrt(27 / 4 * load)) / 3) ** 2
    reaction = m * F / (1 - m**2)
    J, h = regression.scaled((1 - m**2) * (1 - F), np.arctanh(m) + reaction)
    return KineticEstimate(J, h, {_NO_ROOT: np.isnan(F)})
