"""Mean field (Mézard & Sakellariou, J. Stat. Mech. 2011, L07001), for any h."""

import math

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.kinetic.closed_form.least_squares import regress
from spinfer.kinetic.closed_form.separation import unless_separated
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.transitions import Transitions

NO_ROOT = "separated, or the mean-field equations have no root; use method adjusted"
_WIDEST = 50.0  # a field with a larger spread is a sign function, with no estimate of its size


def estimate(data: Transitions) -> KineticEstimate:
    """J_ij = B_ij / a_i, where a_i comes from `solve`."""
    regression = regress(data)
    u, a = solve(regression.present, regression.gamma())
    a = unless_separated(a, regression.present, data)
    return KineticEstimate(*regression.scaled(a, u), {NO_ROOT: np.isnan(a)})


@kernel(error_model="numpy")
def solve(m: Array, gamma: Array) -> tuple[Array, Array]:
    """For each spin, with x a standard normal, the u and a that solve::

        m = E tanh(u + σx)        a = E [1 - tanh²(u + σx)]        a² σ² = γ

    or NaN once γ ≥ 4 φ(Φ⁻¹((1 + m) / 2))², where no solution exists.
    """
    means, gains = np.full(len(m), np.nan), np.full(len(m), np.nan)
    for i in range(len(m)):
        rare, target = (1 - abs(m[i])) / 2, math.sqrt(gamma[i])
        if rare <= 0:
            continue
        # Since a ≤ 1 - m², this σ is below the root, which Newton's method climbs to.
        sigma = target / (1 - m[i] ** 2)
        u = 0.5 * math.log(rare / (1 - rare)) * math.sqrt(1 + sigma**2)
        for _ in range(200):
            if not (0 <= sigma < _WIDEST and u > -340):
                break
            p, a, second, third = _averages(u, sigma)
            shift = math.log(rare / p) * 2 * p / a
            if abs(shift) > 0.05 * (1 + sigma):
                u = min(u + shift, 0.0)
                continue
            drift = -sigma * second / a  # du/dσ at constant m
            slope = a + sigma * (sigma * third + second * drift)
            step = min((target - sigma * (a + second * shift)) / slope, 1 + sigma)
            u, sigma = u + shift + drift * step, max(sigma + step, sigma / 2)
            if abs(shift) + abs(step) < 1e-7 * (1 + sigma):
                means[i] = u if m[i] < 0 else -u
                gains[i] = a + second * (shift + drift * step) + sigma * third * step
                break
    return means, gains


@kernel(error_model="numpy")
def _averages(u: float, sigma: float) -> tuple[float, float, float, float]:
    """E (1 + tanh) / 2 at u + σx, and the averages of tanh's first three derivatives.

    The trapezoid rule converges exponentially here, at a spacing set by tanh's poles. On its
    even grid the weights and exponentials follow by multiplication.
    """
    spacing = 1 / math.sqrt(2 + 7 * sigma**2)
    nodes = int((7.5 + min(2 * sigma, 3.0)) / spacing)
    middle, growth = math.exp(-2 * u), math.exp(2 * sigma * spacing)
    decay = math.exp(-(spacing**2) / 2)
    p = a = second = third = 0.0
    for factor in (growth, 1 / growth):
        odds, weight, ratio = middle, spacing / math.sqrt(2 * math.pi), decay
        for node in range(nodes):
            up = 1 / (1 + odds)
            share = weight if node else weight / 2
            slope = 4 * up * (1 - up)
            p += share * up
            a += share * slope
            second += share * slope * (2 - 4 * up)
            third += share * slope * (4 - 6 * slope)
            odds, weight, ratio = odds * factor, weight * ratio, ratio * decay * decay
    return p, a, second, third
