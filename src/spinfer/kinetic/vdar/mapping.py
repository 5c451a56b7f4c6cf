"""CLMT's Eq. 9, in both directions.

It equates the two models on a ladder of N + 1 pasts: all spins down, then the last one up,
the last two up, and so on. Neighbouring rungs differ in one spin, so no solve is needed.
"""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel


def to_kim(psi: Array, floor: Array, clip: float | None = None) -> tuple[Array, Array]:
    """J and h from Ψ = ν λ and the floor (1 - ν) χ. J overwrites `psi`.

    A spin with a rung's probability outside (0, 1) gets NaN, unless `clip` holds the
    probabilities to [clip, 1 - clip].
    """
    ends = _odds_ratios(psi, floor, clip or 0.0)
    np.log(psi, out=psi)
    psi *= 0.25
    return psi, np.log(ends) / 4


@kernel(error_model="numpy")
def _odds_ratios(psi: Array, floor: Array, clip: float) -> Array:
    """Overwrite `psi` with each rung's odds over those of the rung below.

    Returns the product of the odds at the two ends of each ladder.
    """
    N = len(psi)
    p, ends = np.empty(N + 1), np.empty(N)
    for i in range(N):
        p[N] = rung = floor[i]
        for j in range(N - 1, -1, -1):
            p[j] = rung = rung + psi[i, j]
        outside = 0
        for j in range(N + 1):
            p[j] = min(max(p[j], clip), 1 - clip)
            outside += (p[j] < 1e-14) | (p[j] > 1 - 1e-14)
        if outside and not clip:
            p[:] = np.nan
        for j in range(N):
            psi[i, j] = p[j] * (1 - p[j + 1]) / ((1 - p[j]) * p[j + 1])
        ends[i] = p[0] * p[N] / ((1 - p[0]) * (1 - p[N]))
    return ends


def to_vdar(J: Array, h: Array) -> tuple[Array, Array, Array]:
    """ν, λ and χ from J ≥ 0 and h (CLMT, Eq. 14)."""
    psi, floor = np.empty_like(J), np.empty(len(J))
    size = max(32_768 // len(J), 1)  # rows whose temporaries stay in cache
    for rows in (slice(first, first + size) for first in range(0, len(J), size)):
        rises = np.column_stack([h[rows] - J[rows].sum(axis=1), 2 * J[rows, ::-1]])
        p = (1 + np.tanh(rises.cumsum(axis=1))) / 2
        psi[rows, ::-1], floor[rows] = np.maximum(np.diff(p), 0), p[:, 0]
    nu, lam, chi = split(psi, floor)
    return nu.clip(0, 1), lam, chi.clip(0, 1)


def split(psi: Array, floor: Array, signed: bool = False) -> tuple[Array, Array, Array]:
    """ν, λ and χ from Ψ and the floor (after CLMT's Eq. 16). λ overwrites `psi`.

    Where ν = 0 any λ gives the same model, as any χ does where ν = 1: they are made uniform.
    If `signed`, a negative Ψ copies the opposite of its source, which is up when all are down.
    """
    nu = psi.sum(axis=1)
    if signed:
        opposing = -np.minimum(psi, 0).sum(axis=1)
        nu, floor = nu + 2 * opposing, floor - opposing
    psi[nu == 0] = 1 / psi.shape[1]
    psi /= np.where(nu == 0, 1, nu)[:, None]
    chi = np.divide(floor, 1 - nu, out=np.full(len(nu), 0.5), where=np.abs(1 - nu) > 1e-13)
    return nu, psi, chi
