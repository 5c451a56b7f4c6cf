"""Sums over all 2^N states, by the Walsh-Hadamard transform.

A state is a whole number whose bit i is set when unit i is down. A product of spins is the number
whose bits are its factors, so the product of two products is their exclusive or.
"""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.methods import METHODS

MOST_UNITS = METHODS["pairwise"]["likelihood"].most_units  # 130 MB for a table over the states
_BITS_AT_ONCE = 5


def require_few(N: int, cure: str) -> None:
    if N > MOST_UNITS:
        raise ValueError(f"exact sums take at most {MOST_UNITS} units, not {N}; {cure}")


def terms(N: int) -> Array:
    """The products that carry a parameter: each pair i < j, and then each unit."""
    bit, (i, j) = 1 << np.arange(N), np.triu_indices(N, 1)
    return np.r_[bit[i] | bit[j], bit]


def pack(J: Array, h: Array) -> Array:
    """The parameters, in the order of `terms`."""
    return np.r_[J[np.triu_indices(len(h), 1)], h]


def unpack(parameters: Array, N: int) -> tuple[Array, Array]:
    J = np.zeros((N, N))
    J[np.triu_indices(N, 1)] = parameters[:-N]
    return J + J.T, parameters[-N:]


def spins_of(states: Array, N: int) -> Array:
    bits = np.unpackbits(states.astype("<u4")[:, None].view(np.uint8), 1, N, "little")
    return 1 - 2 * bits.view(np.int8)


def signs(states: Array, products: Array) -> Array:
    """The value of each product in each state, broadcast."""
    return 1 - 2 * (np.bitwise_count(states & products) & 1).view(np.int8)


def transform(table: Array) -> Array:
    """Σ_b table[b] signs(a, b) for every a: parameters to energies, or probabilities to moments."""
    N = len(table).bit_length() - 1
    for done in range(0, N, _BITS_AT_ONCE):
        each = np.arange(1 << min(_BITS_AT_ONCE, N - done))
        table = signs(each[:, None], each).astype(float) @ table.reshape(-1, len(each)).T
    return table.ravel()


def log_probabilities(parameters: Array, N: int) -> Array:
    table = np.zeros(1 << N)
    table[terms(N)] = parameters
    exponent = transform(table)
    exponent -= exponent.max()
    return exponent - np.log(np.exp(exponent).sum())
