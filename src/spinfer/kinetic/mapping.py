"""CLMT's Eq. 9, in both directions.

It equates the two models on a ladder of N + 1 pasts: all spins down, then the last one up,
the last two up, and so on. Neighbouring rungs differ in one spin, so no solve is needed.
"""

from collections.abc import Iterator

import numpy as np

from spinfer.arrays import Array


def to_kim(psi: Array, floor: Array, clip: float | None = None) -> tuple[Array, Array]:
    """J and h from Ψ = ν λ and the floor (1 - ν) χ. J overwrites `psi`.

    A spin with a rung's probability outside (0, 1) gets NaN, unless `clip` holds the
    probabilities to [clip, 1 - clip].
    """
    h = np.empty(len(psi))
    for rows in _blocks(len(psi)):
        p = _ladder(floor[rows], psi[rows])
        if clip is None:
            p[(p.min(axis=1) < 1e-14) | (p.max(axis=1) > 1 - 1e-14)] = np.nan
        else:
            p.clip(clip, 1 - clip, out=p)
        p /= 1 - p
        log_odds = np.log(p, out=p)
        psi[rows] = (log_odds[:, :-1] - log_odds[:, 1:]) / 4
        h[rows] = (log_odds[:, 0] + log_odds[:, -1]) / 4
    return psi, h


def to_vdar(J: Array, h: Array) -> tuple[Array, Array, Array]:
    """ν, λ and χ from J ≥ 0 and h (CLMT, Eq. 14)."""
    psi, floor = np.empty_like(J), np.empty(len(J))
    for rows in _blocks(len(J)):
        p = (1 + np.tanh(_ladder(h[rows] - J[rows].sum(axis=1), 2 * J[rows]))) / 2
        psi[rows] = np.maximum(p[:, :-1] - p[:, 1:], 0)
        floor[rows] = p[:, -1]
    nu, lam, chi = split(psi, floor)
    return nu.clip(0, 1), lam, chi.clip(0, 1)


def split(psi: Array, floor: Array) -> tuple[Array, Array, Array]:
    """ν, λ and χ from Ψ and the floor (after CLMT's Eq. 16). λ overwrites `psi`.

    Where ν = 0 any λ gives the same model, as any χ does where ν = 1: they are made uniform.
    """
    nu = psi.sum(axis=1)
    psi[nu == 0] = 1 / len(psi)
    psi /= np.where(nu == 0, 1, nu)[:, None]
    chi = np.divide(floor, 1 - nu, out=np.full(len(nu), 0.5), where=np.abs(1 - nu) > 1e-13)
    return nu, psi, chi


def _ladder(bottom: Array, rises: Array) -> Array:
    """Column k is the value when spins k, k + 1, ... are up."""
    rungs = np.column_stack([rises, bottom])
    np.cumsum(rungs[:, ::-1], axis=1, out=rungs[:, ::-1])
    return rungs


def _blocks(N: int) -> Iterator[slice]:
    size = max(32_768 // N, 1)  # rows whose temporaries stay in cache
    return (slice(start, start + size) for start in range(0, N, size))
