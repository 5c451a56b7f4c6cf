"""The pairwise sampler against Gibbs sampling in NumPy, with one thread on each side."""

from functools import partial

import numpy as np

from spinfer.pairwise.sampling import mixing_chains
from tests.benchmarks.race import Race
from tests.benchmarks.sparse import on_one_thread
from tests.pairwise.cases import dense_model, sparse_model


def gibbs(model, M, gap, chains):
    rng, J, h = np.random.default_rng(2), model.J.astype(np.float32), model.h.astype(np.float32)
    spins, draws = rng.choice(np.float32([-1, 1]), (len(h), chains)), []
    for sweep in range(1, gap * (M // chains + 1) + 1):
        odds = 1 / (1 - rng.random(spins.shape, np.float32)) - np.float32(0.9999999)
        thresholds = np.log(odds) / 2 - h[:, None]  # arctanh is vectorized for AVX-512 alone
        for i in range(len(h)):
            np.sign(J[i] @ spins - thresholds[i], out=spins[i])
        if sweep % gap == 0 and sweep > gap:
            draws.append(spins.T.astype(np.int8))
    return np.vstack(draws)


def moments(spins):
    values = spins.astype(np.float32)
    return values.T @ values / len(values)


def sampling(model, M):
    """For equal accuracy the rival is told how far apart draws must be, which we must measure."""
    gap = mixing_chains(model.J, model.h, np.random.default_rng(1))[1]
    return on_one_thread(lambda: moments(model.sample(M, rng=1))), {
        f"NumPy Gibbs, {chains} chains": on_one_thread(
            lambda chains=chains: moments(gibbs(model, M, gap, chains))
        )
        for chains in (1000, 2000, 5000)
    }


def races():
    for kind, model in (("sparse", sparse_model(100, 200)), ("dense", dense_model(100, 0.05))):
        yield Race(f"pairwise sampling, {kind}, N=100", 2, partial(sampling, model, 20_000), 0.05)
