"""Random couplings for benchmarks."""

import numpy as np

from spinfer.core.arrays import Array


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
