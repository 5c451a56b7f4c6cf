"""The couplings of simulated networks: drawn at random, or a user's."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.replication.pipeline import matrices


def couplings(
    kind: str, N: int, strength: float, rng: np.random.Generator, symmetric: bool = False
) -> Array:
    """A kind of random matrix, or the one in the file of this name, times the strength."""
    if "." in kind:
        J = np.array(matrices.read(kind))
    else:
        J = draw_symmetric(kind, N, rng) if symmetric else draw_couplings(kind, N, rng)
    J *= strength
    return J


def draw_symmetric(kind: str, N: int, rng: np.random.Generator) -> Array:
    """One coupling a pair. `sparse` links 2N pairs, with sizes from 0.1 to 0.4 and random signs."""
    if kind == "sparse":
        i, j = rng.permutation(np.transpose(np.triu_indices(N, 1)))[: 2 * N].T
        J = np.zeros((N, N))
        J[i, j] = rng.uniform(0.1, 0.4, len(i)) * rng.choice([-1, 1], len(i))
    else:
        J = np.triu(draw_couplings(kind, N, rng), 1)
    return J + J.T


def draw_couplings(kind: str, N: int, rng: np.random.Generator) -> Array:
    """An (N, N) matrix of one of three kinds.

    `uniform` on (1/2N, 1/N) is CLMT's. `gaussian` has variance 1/N. `sparse` gives each spin
    five inputs of size 0.3 and random sign.
    """
    if kind == "uniform":
        return rng.uniform(0.5 / N, 1 / N, (N, N))
    if kind == "gaussian":
        return rng.normal(0, N**-0.5, (N, N))
    if kind == "sparse":
        J = np.zeros((N, N))
        J[:, :5] = rng.choice([-0.3, 0.3], J[:, :5].shape)
        return rng.permuted(J, axis=1, out=J)
    raise ValueError(f"unknown couplings {kind!r}; choose uniform, gaussian or sparse")
