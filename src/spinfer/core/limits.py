"""Stated limits on size, checked by the library and, before any job starts, by the workflow."""

import math
from collections.abc import Sequence

from spinfer.core import memory

LATTICE_POINTS = 100_000_000  # 0.8 GB of probabilities
GROUP_SIZE = 10_000_000  # for the exact distribution; fits take any size
GROUPS = 50
DRAWS = 200_000_000  # samples × groups in one call
SPINS = 30_000  # 7 GB of couplings
SPIN_STEPS = 20_000_000_000  # one byte each
LAGS = 100
_SMALL_JOB = 1e8  # bytes, for which a look at the memory is not worth its time


def check_lattice(sizes: Sequence[int]) -> None:
    points = math.prod(size + 1 for size in sizes)
    if points > LATTICE_POINTS or max(sizes) > GROUP_SIZE:
        raise ValueError(
            f"the exact distribution for groups of sizes {list(sizes)} has a lattice of"
            f" {points:,} points; the limit is {LATTICE_POINTS:,}, with at most"
            f" {GROUP_SIZE:,} spins in a group. Use fewer or smaller groups"
        )


def check_history(steps: int, spins: int) -> None:
    if spins > SPINS or steps * spins > SPIN_STEPS:
        raise ValueError(
            f"{steps:,} steps of {spins:,} spins are past the limit of {SPINS:,} spins and"
            f" {SPIN_STEPS:,} values; use fewer (a table has one row a step, one column a spin)"
        )


def check_lags(lags: int, spins: int) -> None:
    if lags > LAGS or lags * spins > SPINS:
        raise ValueError(
            f"{lags:,} lags of {spins:,} spins are past the limit of {LAGS} lags, and of {SPINS:,}"
            " lags × spins; use fewer lags, or wider steps"
        )


def check_memory(size: float, job: str) -> None:
    """Refuse, before it starts, a job of `size` bytes that this process cannot hold."""
    if size < _SMALL_JOB and not memory.ulimits():  # under those, even a library may fail to load
        return
    room = memory.tightest()
    if size <= room.free:
        return
    if size < _SMALL_JOB:
        raise ValueError(f"{job} needs more memory than is free {room.where}; {room.cure}")
    raise ValueError(
        f"{job} needs about {size / 1e9:.1f} GB of memory, and {max(room.free, 0) / 1e9:.1f} GB"
        f" are free {room.where}; fit fewer units or rows, or {room.cure}"
    )
