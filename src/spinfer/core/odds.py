"""An exponential that Numba can vectorize, as it cannot the C library's."""

import math

import numpy as np

from spinfer.core.kernels import kernel

# The terms of exp's series in pairs, so that its two halves need not wait for each other.
_TAYLOR = tuple(
    (np.float32(1 / math.factorial(n)), np.float32(1 / math.factorial(n + 1)))
    for n in range(8, -1, -2)
)


@kernel(nogil=True, fastmath={"contract", "nnan", "nsz"})
def odds_of(field: np.float32) -> np.float32:
    """exp(2 |field|), the odds that a spin follows its field, to 1e-5 of itself and up to e^32."""
    small = min(abs(field) * np.float32(1 / 16), np.float32(1))
    square, (even, odd) = small * small, _TAYLOR[0]
    for even_term, odd_term in _TAYLOR[1:]:
        even, odd = even * square + even_term, odd * square + odd_term
    odds = even + small * odd
    for _ in range(5):
        odds *= odds
    return odds
