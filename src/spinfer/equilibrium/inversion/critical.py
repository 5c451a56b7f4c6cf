"""The inversion formulas at the critical point J = 1, h = 0."""

import math

import numpy as np

from spinfer.core.result import NoEstimate
from spinfer.equilibrium.histogram import GroupEstimate, Histogram


def estimate(data: Histogram) -> GroupEstimate:
    """FV, Eqs. 17-19, which hold at the critical point alone::

    J² = Γ(3/4)² √6 / (π χ̂ √((1 - m²)(1 - 3m²)))        χ̂ = √N var(m)
    h = atanh(m) - J m
    """
    if len(data.sizes) != 1:
        raise ValueError("method critical is for one group; use pseudo-likelihood for several")
    data.require_large_groups()
    data.require_spread()
    m, variance = data.moments()
    quartic = (1 - m**2) * (1 - 3 * m**2)
    if quartic[0] <= 0:
        raise NoEstimate(
            f"the mean magnetization, {m[0]:.3g}, is too far from zero for the critical formula;"
            " use pseudo-likelihood"
        )
    chi = math.sqrt(data.sizes[0]) * variance
    J = np.sqrt(math.gamma(3 / 4) ** 2 * math.sqrt(6) / (math.pi * chi * np.sqrt(quartic)))
    return GroupEstimate(J, np.arctanh(m) - J @ m)
