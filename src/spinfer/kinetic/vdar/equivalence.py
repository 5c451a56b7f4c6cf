"""How far apart a KIM and a VDAR are. CLMT's Theorem 1 says that Eq. 9 leaves no gap."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array, Seed, whole
from spinfer.kinetic.models import KIM, VDAR

MOST_ENUMERATED = 18  # spins
_BLOCK = 4096  # pasts at a time


class Gap(NamedTuple):
    """The largest |P_KIM - P_VDAR| of one spin being up, and where it occurs."""

    size: float
    spin: int
    past: Array
    exact: bool  # otherwise the pasts were sampled, and the size is a lower bound


def largest_gap(
    model: KIM | VDAR, other: KIM | VDAR | None = None, *, samples: int = 10_000, rng: Seed = None
) -> Gap:
    """The largest gap between two models; by default, between one and its image under Eq. 9.

    Exact for up to 18 spins. Beyond, pasts are sampled with every share of up spins.
    """
    if not isinstance(model, KIM | VDAR) or not isinstance(other, KIM | VDAR | None):
        raise ValueError("largest_gap takes a KIM or a VDAR; for a fit, pass its .model")
    if not all(each is None or each.is_plain for each in (model, other)):
        raise ValueError("largest_gap takes models with one lag and no inputs")
    if other is None:
        other = model.to_vdar() if isinstance(model, KIM) else model.to_kim()
    if other.N != model.N:
        raise ValueError(f"the models have {model.N} and {other.N} spins; they must match")
    exact = model.N <= MOST_ENUMERATED
    blocks = _enumerated(model.N) if exact else _sampled(model.N, whole(samples, "samples"), rng)
    found = []
    for pasts in blocks:
        gaps = np.abs(model.probability_up(pasts) - other.probability_up(pasts))
        row, spin = np.unravel_index(gaps.argmax(), gaps.shape)
        found.append(Gap(float(gaps[row, spin]), int(spin), pasts[row].copy(), exact))
    return max(found, key=lambda gap: gap.size)


def _enumerated(N: int) -> Iterator[Array]:
    """The states whose spins are the binary digits of 0 to 2^N - 1, the highest first."""
    for start in range(0, 2**N, _BLOCK):
        numbers = np.arange(start, min(start + _BLOCK, 2**N))
        digits = (numbers[:, None] >> np.arange(N)[::-1]) & 1
        yield (2 * digits - 1).astype(np.int8)


def _sampled(N: int, samples: int, rng: Seed) -> Iterator[Array]:
    # The map depends on the order of the spins, and a shuffled past hides that: so half of
    # the pasts are one run of up spins, at a random place.
    rng, places = np.random.default_rng(rng), np.arange(N)
    for start in range(0, samples, _BLOCK):
        count = min(_BLOCK, samples - start)
        rank = (places + rng.integers(N, size=(count, 1))) % N
        rank[::2] = rng.permuted(rank[::2], axis=1)
        yield np.where(rank < rng.integers(N + 1, size=(count, 1)), 1, -1).astype(np.int8)
