"""An exponential that Numba can vectorize, as it cannot the C library's."""

import math

import numpy as np

from spinfer.core.kernels import kernel

_TAYLOR = tuple(np.float32(1 / math.factorial(n)) for n in range(10, -1, -1))


@kernel(nogil=True, fastmath={"contract", "nnan", "nsz"})
def odds_of(field: np.float32) -> np.float32:
    """exp(2 |field|), the odds that a spin follows its field, to 1e-5 of itself and up to e^32."""
    small, odds = min(abs(field) * np.float32(1 / 16), np.float32(1)), np.float32(0)
    for term in _TAYLOR:
        odds = odds * small + term
    for _ in range(5):
        odds *= odds
    return odds
