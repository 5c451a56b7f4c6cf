"""The error of CLMT's mean field on a history without end, which is that of the method alone.

Every spin takes `shared` / N from each spin, and `own` more from itself, so no coupling is zero.
The number of up spins is then a Markov chain, whose stationary law gives the moments exactly.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from scipy.special import binom

from spinfer.core.arrays import Array
from spinfer.kinetic.closed_form import mean_field

# 0.75 / N is the mean coupling of CLMT's benchmark.
_NETWORKS = {"all weak": (0.75, 0.0), "one strong": (0.1, 0.5)}
_SIZES = (10, 30, 100, 300)


def errors_of_mean_field() -> Iterator[dict[str, Any]]:
    """The RMSE of J, over the root mean square of the true couplings."""
    for (name, (shared, own)), N in product(_NETWORKS.items(), _SIZES):
        true = shared / N + own * np.eye(N)
        C, D = stationary_moments(N, shared, own)
        B = np.linalg.solve(C, D.T).T
        _, gain = mean_field.solve(np.zeros(N), (B**2).sum(axis=1))
        error = np.linalg.norm(B / gain[:, None] - true) / np.linalg.norm(true)
        yield {"couplings": name, "N": N, "value": error}


def stationary_moments(N: int, shared: float, own: float) -> tuple[Array, Array]:
    """The covariances at equal times and at lag one. With no field, the means are zero."""
    ups = np.arange(N + 1)
    m = 2 * ups / N - 1
    after_up, after_down = np.tanh(shared * m + own), np.tanh(shared * m - own)
    rule = np.array(
        [np.convolve(_ups_of(k, after_up[k]), _ups_of(N - k, after_down[k])) for k in range(N + 1)]
    )
    law = np.linalg.solve((np.eye(N + 1) - rule + 1).T, np.ones(N + 1))  # stationary, with sum one
    from_up, from_down = (1 + m) / 2 * after_up, (1 - m) / 2 * after_down
    C = _exchangeable(N, diagonal=1, mean=law @ m**2)
    D = _exchangeable(N, law @ (from_up - from_down), mean=law @ (m * (from_up + from_down)))
    return C, D


def _ups_of(spins: int, mean: float) -> Array:
    """The law of the number that are up, among independent spins with this mean."""
    ups, p = np.arange(spins + 1), (1 + mean) / 2
    return binom(spins, ups) * p**ups * (1 - p) ** (spins - ups)


def _exchangeable(N: int, diagonal: Array | float, mean: Array | float) -> Array:
    return np.where(np.eye(N), diagonal, (N * mean - diagonal) / (N - 1))
