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
    starts = np.vstack([_starts(len(h)), corners, -corners])
    relaxed = starts
    for _ in range(50):  # these flow to the maxima, which Newton's method alone can miss
        relaxed = (relaxed + np.tanh(relaxed @ coupling.T + h)) / 2
    roots = _distinct(_newton(np.vstack([starts, relaxed]), coupling, h))

    fields = roots @ coupling.T + h
    pressures = (np.logaddexp(fields, -fields) - roots * (fields - h) / 2) @ shares
    solutions = []
    for m, pressure in zip(roots, pressures, strict=True):
        scale = np.sqrt(shares * (1 - m**2))
        stability: Literal["stable", "metastable", "unstable"] = "metastable"
        if np.linalg.eigvalsh(J * np.outer(scale, scale))[-1] > 1 + 1e-9:
            stability = "unstable"
        solutions.append(Solution(m, stability, float(pressure)))
    best = max((s.pressure for s in solutions if s.stability != "unstable"), default=np.inf)
    solutions = [
        s._replace(stability="stable")
        if s.stability != "unstable" and s.pressure > best - 1e-12
        else s
        for s in solutions
    ]
    return sorted(solutions, key=lambda s: (s.stability == "unstable", -round(s.pressure, 12)))


def _starts(k: int) -> Array:
    side = min(int(_STARTS ** (1 / k)), 41)
    if side < 3:
        return np.random.default_rng(0).uniform(-1, 1, (_STARTS, k))
    grid = np.meshgrid(*[np.linspace(-1, 1, side)] * k)
    return np.column_stack([axis.ravel() for axis in grid])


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
