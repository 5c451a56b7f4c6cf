"""Exact simulation of the KIM that rarely computes a field.

Spin i goes up if its field exceeds atanh(2u - 1) for a uniform u, so a comparison is enough.
Each row of J is scaled to [0, 1) and its binary digits are stored as bit planes. After p
planes, an AND and a count each, the field is known to within the sum of the absolute
remainders. A spin is settled once its threshold lies outside that bound, and by the full
product after the last plane. For the same uniforms, the trajectory is the plain loop's.
"""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.instructions import popcount, prefetch
from spinfer.core.kernels import kernel
from spinfer.progress import track

_MOST_PLANES = 16
_BINS = 1024
with np.errstate(divide="ignore"):
    # The thresholds at the edges of equal bins of u bracket most of them well enough.
    _EDGES = np.arctanh(np.linspace(-1, 1, _BINS + 1))


def simulate(J: Array, h: Array, T: int, start: Array, rng: np.random.Generator) -> Array:
    N = len(h)
    words = (N + 63) // 64 if N < 320 else (N + 511) // 512 * 8  # whole vectors, when long
    # The rows are read in no order, so they get NumPy's huge pages and start on cache lines.
    count = _planes_worth_storing(J, T)
    memory = np.zeros(count * N * words + 8, np.uint64)
    start_of_line = (-memory.ctypes.data % 64) // 8
    planes = memory[start_of_line:][: count * N * words].reshape(count, N, words)
    tables = _fill_planes(J, h, planes)
    spins = np.empty((T, N), np.int8)
    state, chunk = start.astype(float), max(65_536 // N, 16)
    for first in track(range(0, T, chunk), "simulating"):
        steps = spins[first : first + chunk]
        _advance(J, h, planes, *tables, _EDGES, rng.random(steps.shape), state, steps)
    return spins


def _planes_worth_storing(J: Array, T: int) -> int:
    """The number of planes with the least expected cost. It changes the speed alone."""
    N = len(J)
    rows = J[:: max(N // 8, 1)]
    spread = np.abs(rows - rows.mean(axis=1, keepdims=True)).sum(axis=1).mean()
    planes = np.arange(_MOST_PLANES + 1)
    bounds = N * np.ptp(rows, axis=1).mean() / 4 / 2.0**planes
    unsettled = bounds.clip(max=min(spread, 1))  # the share of spins, after so many planes
    plane, product, storing = 3 + N / 300, 3 + N / (20 if N < 400 else 8), N / T  # nanoseconds
    cost = plane * (unsettled.cumsum() - unsettled) + product * unsettled + storing * planes
    return int(cost.argmin())


@kernel(fastmath={"reassoc", "contract", "nsz"})
def _fill_planes(J: Array, h: Array, planes: Array) -> tuple[Array, Array, Array, Array]:
    """Fill the planes, and return what turns their counts into fields.

    After p planes, field = h + centre[p] Σ s + Σ_q unit 2^-q (plane q · s), give or take bound[p].
    """
    count, N, words = planes.shape
    centre, bound, unit = np.empty((count + 1, N)), np.empty((count + 1, N)), np.empty(N)
    ones = np.zeros((count, N))
    rest = np.zeros(64 * words)
    for i in range(N):
        low = high = J[i, 0]
        if count:
            for j in range(N):
                low, high = min(low, J[i, j]), max(high, J[i, j])
        for j in range(N):
            rest[j] = J[i, j] - low
        unit[i] = digit = (high - low) / 2
        for p in range(count + 1):
            mean = spread = 0.0
            for j in range(N):
                mean += rest[j]
            mean /= N
            for j in range(N):
                spread += abs(rest[j] - mean)
            rounding = 1e-10 * (1 + abs(h[i]) + N * (abs(low) + abs(high)) + spread)
            centre[p, i], bound[p, i] = low + mean, spread + rounding
            if p < count and digit > 0:
                for w in range(words):
                    word, part = np.uint64(0), rest[64 * w : 64 * w + 64]
                    for b in range(64):
                        bit = part[b] >= digit
                        word |= np.uint64(bit) << np.uint64(b)
                        part[b] -= digit * bit
                    planes[p, i, w] = word
                    ones[p, i] += popcount(word)
                digit /= 2
    return ones, centre, bound, unit


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def _advance(
    J: Array,
    h: Array,
    planes: Array,
    ones: Array,
    centre: Array,
    bound: Array,
    unit: Array,
    edges: Array,
    uniforms: Array,
    state: Array,
    out: Array,
) -> None:
    count, N, words = planes.shape
    packed, side = np.zeros(words, np.uint64), np.empty(N, np.int8)
    waiting, field, low, high = np.empty(N, np.uint32), np.empty(N), np.empty(N), np.empty(N)
    for t in range(len(out)):
        u = uniforms[t]
        total = 0.0
        for j in range(N):
            total += state[j]
        for w in range((N + 63) // 64 if count else 0):
            word, part = np.uint64(0), state[64 * w : 64 * w + 64]
            for b in range(len(part)):
                word |= np.uint64(part[b] > 0) << np.uint64(b)
            packed[w] = word

        # Each pass keeps the unsettled spins without branching, as their fate is random.
        for i in range(N):
            edge, guess = np.uint32(u[i] * _BINS), h[i] + centre[0, i] * total
            up = guess - bound[0, i] > edges[edge + np.uint32(1)]
            side[i] = up - (guess + bound[0, i] < edges[edge])
        left = 0
        for i in range(N):
            waiting[np.uint32(left)] = i
            left += side[i] == 0
        for i in waiting[:left]:
            edge = np.uint32(u[i] * _BINS)
            low[i], high[i], field[i] = edges[edge], edges[edge + np.uint32(1)], h[i]
        for p in range(count):
            before, left, weight, plane = left, 0, 0.5**p, planes[p]
            for place in range(before):
                i, shared = waiting[place], 0
                if words > 32 and place + 8 < before:  # the rows are scattered, and not in cache
                    ahead = plane.ctypes.data + waiting[place + 8] * words * 8
                    for line in range(0, words * 8, 64):
                        prefetch(np.intp(ahead + line))
                for w in range(words):
                    shared += popcount(plane[i, w] & packed[w])
                field[i] += unit[i] * weight * (2 * shared - ones[p, i])
                guess = field[i] + centre[p + 1, i] * total
                up, down = guess - bound[p + 1, i] > high[i], guess + bound[p + 1, i] < low[i]
                side[i] = 2 * up - 1
                waiting[np.uint32(left)] = i
                left += 1 - (up | down)
        together = N > 100 and 3 * left > 2 * N
        if together:
            np.dot(J, state, field)
        for place in range(left):
            i = waiting[place]
            exact = field[i] if together else 0.0
            for j in range(0 if together else N):
                exact += J[i, j] * state[j]
            exact += h[i]
            side[i] = 2 * (exact > high[i]) - 1
            if (low[i] <= exact) & (exact <= high[i]):
                side[i] = 2 * (exact > np.arctanh(2 * u[i] - 1)) - 1
        for i in range(N):
            state[i] = out[t, i] = side[i]
