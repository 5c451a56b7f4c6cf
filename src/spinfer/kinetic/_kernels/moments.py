"""Covariances by counting bits.

With each spin's history packed into 64-bit words, Σ_t a_t b_t = n - 2 popcount(a XOR b):
exact integers, from a 64th of the memory that floats would take.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.instructions import popcount
from spinfer.core.kernels import kernel
from spinfer.core.threads import in_parallel
from spinfer.kinetic.transitions import Transitions

_PANEL = 64  # spins side by side in memory


class Moments(NamedTuple):
    """Means and covariances over the pairs of steps. D[i, j] = cov(present_i, past_j)."""

    past: Array
    present: Array
    C: Array  # of the past; its lower triangle alone is filled
    D: Array


def moments(data: Transitions) -> Moments:
    n, N = len(data), data.N
    small = N * N * n < 1e9  # a few milliseconds, too short to share out
    pack, rows = partial(_pack, data.spins), [data.steps - 1, data.steps]
    packed = map(pack, rows) if small else in_parallel(pack, rows, "packing")
    (past, past_sum), (present, present_sum) = packed
    C, D = np.zeros((N, N)), np.empty((N, N))

    def fill(panel: int) -> None:
        _covariances(past, past, past_sum, past_sum, n, panel, panel, C)
        _covariances(present, past, present_sum, past_sum, n, panel, 0, D)

    if small:
        for panel in range(len(past)):
            fill(panel)
    else:
        in_parallel(fill, range(len(past)), "counting")
    return Moments(past_sum[:N] / n, present_sum[:N] / n, C, D)


@kernel(nogil=True)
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
    differ, digits = np.empty((_PANEL, _PANEL), np.int64), np.empty((_PANEL, 4 * _PANEL), np.uint64)
    whole = words - words % 16 if words >= 64 else 0  # fewer would not repay the digits' own counts
    for other in range(first_panel, len(left)):
        a, height = left[other], min(_PANEL, N - other * _PANEL)
        differ[:] = 0
        if whole:
            digits[:] = 0
            for first in range(0, whole, 16):
                ours, theirs = a[first : first + 16].ravel(), b[first : first + 16].ravel()
                for i in range(height):
                    _count_sixteen(ours[i:], theirs, width, digits[i], differ[i])
            for i in range(height):
                for place in range(4):
                    total, digit = differ[i], digits[i, place * _PANEL :]
                    for j in range(width):
                        total[j] += popcount(digit[j]) << place
        even = words - words % 4
        for i in range(height):
            total = differ[i]
            for w in range(whole, even, 4):
                a0, a1, a2, a3 = a[w, i], a[w + 1, i], a[w + 2, i], a[w + 3, i]
                b0, b1, b2, b3 = b[w], b[w + 1], b[w + 2], b[w + 3]
                for j in range(width):
                    total[j] += (
                        popcount(a0 ^ b0[j])
                        + popcount(a1 ^ b1[j])
                        + popcount(a2 ^ b2[j])
                        + popcount(a3 ^ b3[j])
                    )
            for w in range(even, words):
                for j in range(width):
                    total[j] += popcount(a[w, i] ^ b[w, j])
        sums = right_sum[panel * _PANEL :]
        for i in range(height):
            row, own = out[other * _PANEL + i, panel * _PANEL :], left_sum[other * _PANEL + i]
            for j in range(width):
                row[j] = (n * (n - 2 * differ[i, j]) - own * sums[j]) / (n * n)


@kernel(inline="always")
def _count_sixteen(a: Array, b: Array, width: int, digits: Array, total: Array) -> None:
    """Add up the differing bits of 16 words by carry-save adders (Harley and Seal).

    `digits` keeps the ones, twos, fours and eights of each bit's count, so that only the sixteens
    need a population count, which is slow without AVX-512. A spin's words are a panel apart.
    """
    low = (_four(a, 0), _four(a, 4 * _PANEL))
    high = (_four(a, 8 * _PANEL), _four(a, 12 * _PANEL))
    for j in range(np.uint64(width)):
        ones, twos, fours, eights = _four(digits, j)
        ones, twos, fours, first = _add_eight(ones, twos, fours, low, b, j)
        ones, twos, fours, second = _add_eight(
            ones, twos, fours, high, b, j + np.uint64(8 * _PANEL)
        )
        eights, sixteens = _add(eights, first, second)
        digits[j], digits[j + np.uint64(_PANEL)] = ones, twos
        digits[j + np.uint64(2 * _PANEL)], digits[j + np.uint64(3 * _PANEL)] = fours, eights
        total[j] += 16 * popcount(sixteens)


@kernel(inline="always")
def _add_eight(ones: Any, twos: Any, fours: Any, a: Any, b: Array, j: Any) -> Any:
    ones, twos, first = _add_four(ones, twos, a[0], _four(b, j))
    ones, twos, second = _add_four(ones, twos, a[1], _four(b, j + np.uint64(4 * _PANEL)))
    fours, eights = _add(fours, first, second)
    return ones, twos, fours, eights


@kernel(inline="always")
def _add_four(ones: Any, twos: Any, a: Any, b: Any) -> Any:
    ones, first = _add(ones, a[0] ^ b[0], a[1] ^ b[1])
    ones, second = _add(ones, a[2] ^ b[2], a[3] ^ b[3])
    twos, fours = _add(twos, first, second)
    return ones, twos, fours


@kernel(inline="always")
def _add(x: Any, y: Any, z: Any) -> Any:
    """The sum and the carry of three words, bit by bit."""
    odd = y ^ z
    return odd ^ x, (y & z) | (odd & x)


@kernel(inline="always")
def _four(words: Array, first: Any) -> Any:
    at, apart = np.uint64(first), np.uint64(_PANEL)
    return (
        words[at],
        words[at + apart],
        words[at + apart + apart],
        words[at + apart + apart + apart],
    )
