"""The solutions of the mean-field equations, and their stability."""

from typing import Literal, NamedTuple

import numpy as np

from spinfer.core.arrays import Array

_STARTS = 2000
_SAME = 1e-4  # a degenerate root, as at the critical point, cannot be located much better


class Solution(NamedTuple):
    """A stationary point of the pressure: a global maximum, a local one, or neither."""

    m: Array
    stability: Literal["stable", "metastable", "unstable"]
    pressure: float


def solve(J: Array, h: Array, shares: Array) -> list[Solution]:
    """Solve m_l = tanh(Σ_r α_r J_lr m_r + h_l) (FV, Eq. 22) from many starting points."""
    coupling = J * shares
    # With many groups no grid can be afforded, so the likeliest corners are always tried.
    corners = np.sign(np.vstack([np.ones_like(h), h, np.linalg.eigh(J)[1].T]))
    balanced = np.linalg.lstsq(coupling, -h)[0].clip(-1, 1)  # where strong couplings cancel h
    starts = np.vstack([_starts(len(h)), corners, -corners, balanced])
    roots = _distinct(_newton(np.vstack([starts, _climb(starts, coupling, h)]), coupling, h))

    halves = np.maximum((1 + np.array([roots, -roots])) / 2, 1e-300)
    entropies = -(halves * np.log(halves)).sum(axis=0)
    pressures = (roots * (roots @ coupling.T / 2 + h) + entropies) @ shares
    is_maximum = np.array([_is_maximum(m, J, shares) for m in roots])
    rounding = 1e-12 + 1e-15 * np.abs(J).max()
    is_highest = pressures >= pressures[is_maximum].max(initial=-np.inf) - rounding
    stabilities = np.select([~is_maximum, is_highest], ["unstable", "stable"], "metastable")
    solutions = map(Solution, roots, stabilities.tolist(), pressures.tolist(), strict=True)
    return sorted(solutions, key=lambda s: (s.stability == "unstable", -round(s.pressure, 12)))


def nearest(m: Array, states: list[Solution]) -> Array:
    """For each row of m, the number of the nearest state."""
    return np.argmin([((m - state.m) ** 2).sum(axis=1) for state in states], axis=0)


def _is_maximum(m: Array, J: Array, shares: Array) -> bool:
    """Whether no eigenvalue of the Jacobian of Eq. 22 exceeds 1. This is its symmetric form."""
    scale = np.sqrt(shares * (1 - m**2))
    return bool(np.linalg.eigvalsh(J * np.outer(scale, scale))[-1] <= 1 + 1e-9)


def _starts(k: int) -> Array:
    """A grid over the cube of m or, with too many groups for one, random points."""
    side = min(int(_STARTS ** (1 / k)), 41)
    if side < 3:
        return np.random.default_rng(0).uniform(-1, 1, (_STARTS, k))
    grid = np.meshgrid(*[np.linspace(-1, 1, side)] * k)
    return np.column_stack([axis.ravel() for axis in grid])


def _climb(m: Array, coupling: Array, h: Array) -> Array:
    """Raise the pressure one group at a time. This finds maxima that Newton's method can miss."""
    m = m.copy()
    for _ in range(20):
        for group, own in enumerate(coupling.diagonal()):
            others = m @ coupling[group] - own * m[:, group] + h[group]
            if own >= -1:
                m[:, group] = np.tanh(others + own * m[:, group])
                continue
            m[:, group] = 0  # that update would overshoot, so bisect
            for step in 0.5 ** np.arange(1, 50):
                m[:, group] += step * np.sign(np.tanh(others + own * m[:, group]) - m[:, group])
    return m


def _newton(m: Array, coupling: Array, h: Array) -> Array:
    found = []
    for _ in range(100):
        image = np.tanh(m @ coupling.T + h)
        # The small excess over 1 keeps the Jacobian invertible at the critical point.
        jacobian = (1 + 1e-14) * np.eye(len(h)) - (1 - image**2)[..., None] * coupling
        step = np.linalg.solve(jacobian, (image - m)[..., None])[..., 0]
        done = np.abs(step).max(axis=1) < 1e-7
        m = np.clip(m + step, -1, 1)
        found.append(m[done])
        m = m[~done]
        if not len(m):
            break
    return np.vstack(found)


def _distinct(roots: Array) -> Array:
    kept = []
    while len(roots):
        kept.append(roots[0])
        roots = roots[np.abs(roots - roots[0]).max(axis=1) > _SAME]
    return np.array(sorted(kept, key=tuple))
