"""Tables of the sizes that surveys have, from models whose links are all positive."""

import numpy as np

# The units, rows and links a unit; the range of the log odds ratios, and that of the base rates.
SURVEYS = {
    "N=10, M=100": (10, 100, 3, (0.8, 1.6), (0.2, 0.5)),
    "N=20, M=150": (20, 150, 3, (0.8, 1.6), (0.2, 0.5)),
    "N=20, M=300": (20, 300, 3, (0.8, 1.6), (0.2, 0.5)),
    "N=40, M=200": (40, 200, 3, (0.8, 1.6), (0.2, 0.5)),
    "dense, N=15, M=300": (15, 300, 7, (0.3, 0.9), (0.2, 0.5)),
    "rare items, N=20, M=500": (20, 500, 2, (1.2, 2.2), (0.02, 0.05)),
    "rare items, no links, M=1000": (20, 1000, 0, (0, 0), (0.02, 0.02)),
}


def network(N, degree, odds, rng):
    J, (i, j) = np.zeros((N, N)), np.triu_indices(N, 1)
    linked = rng.choice(len(i), N * degree // 2, replace=False)
    J[i[linked], j[linked]] = rng.uniform(*odds, len(linked)) / 4
    return J + J.T


def gibbs(J, fields, rng, sweeps=30, spins=None):
    """One draw for each row of fields."""
    spins = np.where(fields > 0, 1.0, -1.0) if spins is None else spins
    for unit in list(range(len(J))) * sweeps:
        mean = np.tanh(spins @ J[unit] + fields[:, unit])
        spins[:, unit] = np.where(rng.uniform(-1, 1, len(spins)) < mean, 1, -1)
    return spins


def at_rates(J, rates, M, rng):
    """M draws, with the fields tuned to give about these base rates."""
    means, spins = 2 * rates - 1, None
    h = np.arctanh(means) - J @ means
    for _ in range(25):
        spins = gibbs(J, np.tile(h, (1000, 1)), rng, 1, spins)
        h += (np.arctanh(means) - np.arctanh(np.tanh(spins @ J + h).mean(axis=0))) / 2
    return gibbs(J, np.tile(h, (M, 1)), rng)


def survey(name, rng):
    N, M, degree, odds, rates = SURVEYS[name]
    J = network(N, degree, odds, rng)
    return at_rates(J, rng.uniform(*rates, N), M, rng), J
