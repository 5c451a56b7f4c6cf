"""The paths of links. Points are complex numbers."""

import numpy as np
from scipy.spatial import KDTree

from spinfer.core.arrays import Array

_TURNS = np.array([0, 0.2, -0.2, 0.4, -0.4])  # radians, the most wanted first
_ALONG = np.linspace(0, 1, 40)


def routes(
    start: Array, end: Array, units: Array, radius: float, head: Array
) -> tuple[Array, Array]:
    """Each link's points from rim to rim, less the length of its head, and its last direction.

    A link takes the gentlest bend that passes under the fewest units, since it could be taken to
    end at one. If another comes back, it keeps to its right.
    """
    straight, turns = (end - start) / np.abs(end - start), np.exp(1j * _TURNS)[:, None]
    heading = straight * turns
    tail, base = start + radius * straight / turns, end - (radius + head) * heading
    control = base - heading * np.abs(base - tail) / 2
    t = _ALONG[:, None, None]
    curves = (1 - t) ** 2 * tail + 2 * t * (1 - t) * control + t**2 * base  # Bézier's

    distances, nearest = KDTree(units).query(np.stack([curves.real, curves.imag], axis=-1))
    passed = units[nearest] @ [1, 1j]
    hidden = ((distances < 1.2 * radius) & (passed != start) & (passed != end)).sum(axis=0)
    drawn = set(zip(start, end, strict=True))
    comes_back = np.array([pair in drawn for pair in zip(end, start, strict=True)])
    best = np.where(comes_back & (_TURNS <= 0)[:, None], np.inf, hidden).argmin(axis=0)
    each = np.arange(len(start))
    return curves[:, best, each].T, heading[best, each]
