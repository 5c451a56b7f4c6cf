"""Simulation of a KIM with several lags or with inputs, at a cost that follows the spins up."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.progress import track


def simulate(
    J: Array, h: Array, weights: Array, inputs: Array, start: Array, rng: np.random.Generator
) -> Array:
    """`J` has shape (L, N, N), and `start` holds the L steps before the first, oldest first."""
    L, N = start.shape
    spins = np.empty((L + len(inputs), N), np.int8)
    spins[:L] = start
    rises, all_down = np.ascontiguousarray(2 * J.mT), h - J.sum(axis=(0, 2))
    chunk = max(65_536 // N, 16)
    for first in track(range(0, len(inputs), chunk), "simulating"):
        fields = all_down + inputs[first : first + chunk] @ weights.T
        with np.errstate(divide="ignore"):
            fields -= np.arctanh(2 * rng.random(fields.shape) - 1)
        _advance(rises, fields, spins[first : first + L + len(fields)])
    return spins[L:]


@kernel(fastmath={"contract"})
def _advance(rises: Array, margins: Array, spins: Array) -> None:
    """A spin goes up if its margin is positive, once each source that is up has added its rise."""
    L, N, _ = rises.shape
    for t, margin in enumerate(margins):
        for lag in range(L):
            for j in range(N):
                if spins[L + t - lag - 1, j] > 0:
                    for i in range(N):
                        margin[i] += rises[lag, j, i]
        for i in range(N):
            spins[L + t, i] = 1 if margin[i] > 0 else -1
