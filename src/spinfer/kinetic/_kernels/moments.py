"""Covariances by counting bits.

With each spin's history packed into 64-bit words, Σ_t a_t b_t = n - 2 popcount(a XOR b):
exact integers, from a 64th of the memory that floats would take.
"""

from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.core.threads import in_parallel
from spinfer.kinetic._kernels.instructions import popcount
from spinfer.kinetic.transitions import Transitions

_PANEL = 64  # spins side by side in memory
_RUN = 512  # words counted at a time, so that a panel stays in cache


class Moments(NamedTuple):
    """Means and covariances over the pairs of steps. D[i, j] = cov(present_i, past_j)."""

    past: Array
    present: Array
    C: Array  # of the past; its lower triangle alone is filled
    D: Array


def moments(data: Transitions) -> Moments:
    n, N = len(data), data.N
    (past, past_sum), (present, present_sum) = (
        _pack(data.spins, data.steps - lag) for lag in (1, 0)
    )
    C, D = np.zeros((N, N)), np.empty((N, N))

    def fill(panel: int) -> None:
        _covariances(past, past, past_sum, past_sum, n, panel, panel, C)
        _covariances(present, past, present_sum, past_sum, n, panel, 0, D)

    if N * past.size < 2e7:  # a few milliseconds, too short to share out
        for panel in range(len(past)):
            fill(panel)
    else:
        in_parallel(fill, range(len(past)), "counting")
    return Moments(past_sum[:N] / n, present_sum[:N] / n, C, D)


@kernel()
def _pack(spins: Array, rows: Array) -> tuple[Array, Array]:
    """Bits of shape (panels, words, 64 spins), and each spin's sum."""
    n, N = len(rows), spins.shape[1]
    panels, words = (N + _PANEL - 1) // _PANEL, (n + 63) // 64
    packed = np.empty((panels, words, _PANEL), np.uint64)
    sums = np.full(panels * _PANEL, -n)
    word, byte = np.empty(panels * _PANEL, np.uint64), np.empty(N, np.uint8)
    for w in range(words):
        word[:] = 0
        for first in range(64 * w, min(64 * w + 64, n), 8):
            byte[:] = 0
            for t in range(first, min(first + 8, n)):
                row = spins[rows[t]]
                for j in range(N):
                    byte[j] += byte[j] + np.uint8(row[j] > 0)
            for j in range(N):
                word[j] = word[j] << np.uint64(8) | np.uint64(byte[j])
        for panel in range(panels):
            for j in range(_PANEL):
                packed[panel, w, j] = word[panel * _PANEL + j]
                sums[panel * _PANEL + j] += 2 * popcount(word[panel * _PANEL + j])
    return packed, sums


@kernel(nogil=True)
def _covariances(
    left: Array,
    right: Array,
    left_sum: Array,
    right_sum: Array,
    n: int,
    panel: int,
    first_panel: int,
    out: Array,
) -> None:
    """Fill the columns of one panel, in the rows of `first_panel` and after."""
    N, words, b = len(out), left.shape[1], right[panel]
    width = min(_PANEL, N - panel * _PANEL)
    differ = np.empty((_PANEL, _PANEL), np.int64)
    for other in range(first_panel, len(left)):
        a, height = left[other], min(_PANEL, N - other * _PANEL)
        differ[:] = 0
        for first in range(0, words, _RUN):
            last = min(first + _RUN, words)
            even = last - (last - first) % 4
            for i in range(height):
                total = differ[i]
                for w in range(first, even, 4):
                    a0, a1, a2, a3 = a[w, i], a[w + 1, i], a[w + 2, i], a[w + 3, i]
                    b0, b1, b2, b3 = b[w], b[w + 1], b[w + 2], b[w + 3]
                    for j in range(width):
                        total[j] += (
                            popcount(a0 ^ b0[j])
                            + popcount(a1 ^ b1[j])
                            + popcount(a2 ^ b2[j])
                            + popcount(a3 ^ b3[j])
                        )
                for w in range(even, last):
                    for j in range(width):
                        total[j] += popcount(a[w, i] ^ b[w, j])
        sums = right_sum[panel * _PANEL :]
        for i in range(height):
            row, own = out[other * _PANEL + i, panel * _PANEL :], left_sum[other * _PANEL + i]
            for j in range(width):
                row[j] = (n * (n - 2 * differ[i, j]) - own * sums[j]) / (n * n)
