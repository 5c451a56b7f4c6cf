"""Simulation of VDAR by its copying rule (CLMT, Eq. 5), at a cost of N a step."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.progress import track


def simulate(
    nu: Array, lam: Array, chi: Array, T: int, start: Array, rng: np.random.Generator
) -> Array:
    """One uniform picks each spin's source: a spin of the past, or a constant +1 or -1.

    `lam` has a column for each spin at each lag, and `start` the steps before, oldest first.
    """
    N, sizes = len(nu), np.abs(lam)
    spins, past = np.empty((T, N), np.int8), np.append(start[::-1], np.array([1, -1], np.int8))
    signs = np.pad(np.sign(lam), [(0, 0), (0, 2)], constant_values=1).astype(np.int8)
    chunk = max(min(4_194_304 // N, 16_384), 1)
    for first in track(range(0, T, chunk), "simulating"):
        steps = spins[first : first + chunk]
        _copy(_sources(nu, sizes, chi, rng.random((N, len(steps)))), signs, past, steps)
    return spins


@kernel()
def _sources(nu: Array, lam: Array, chi: Array, uniforms: Array) -> Array:
    """Invert each spin's cumulative distribution, starting each search from a guide table."""
    N, steps = lam.shape[1], uniforms.shape[1]
    sources = np.empty((len(nu), steps), np.uint32)
    cumulative, guide = np.empty(N + 2), np.empty(N + 1, np.uint32)
    for i in range(len(nu)):
        total = 0.0
        guide[:] = 0
        for j in range(N):
            total += nu[i] * lam[i, j]
            cumulative[j] = total
            guide[min(np.uint32(total * N) + 1, N)] = j + 1
        cumulative[N], cumulative[N + 1] = total + (1 - nu[i]) * chi[i], 2.0
        for cell in range(1, N):
            guide[cell] = max(guide[cell], guide[cell - 1])
        for t in range(steps):
            u = uniforms[i, t]
            source = np.uint64(guide[np.uint32(u * N)])
            source += np.uint64(cumulative[source] <= u)
            while cumulative[source] <= u:
                source += np.uint64(1)
            sources[i, t] = source
    return sources


@kernel()
def _copy(sources: Array, signs: Array, past: Array, out: Array) -> None:
    steps, N = out.shape
    for t in range(steps):
        for i in range(N):
            out[t, i] = signs[i, sources[i, t]] * past[sources[i, t]]
        for place in range(len(past) - 3, N - 1, -1):
            past[place] = past[place - N]
        for i in range(N):
            past[i] = out[t, i]
