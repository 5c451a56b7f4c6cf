"""Models with known couplings, and the slow sums that the pairwise tests compare to."""

from pathlib import Path

import numpy as np
import pytest

from spinfer import pairwise
from tests.reference import all_states

SHARED = Path(__file__).parents[3] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="needs the public data sets")


def sparse_model(N, links, seed=0, h=0.0):
    """Links of size 0.1 to 0.4 and either sign, between pairs drawn at random."""
    rng, (i, j), J = np.random.default_rng(seed), np.triu_indices(N, 1), np.zeros((N, N))
    chosen = rng.choice(len(i), links, replace=False)
    J[i[chosen], j[chosen]] = rng.uniform(0.1, 0.4, links) * rng.choice([-1, 1], links)
    return pairwise.Model(J + J.T, h)


def dense_model(N, scale, seed=0):
    rng = np.random.default_rng(seed)
    J = np.triu(rng.normal(0, scale, (N, N)), 1)
    return pairwise.Model(J + J.T, rng.normal(0, 0.3, N))


def law(J, h, states=None):
    states = all_states(len(h)) if states is None else states
    weights = np.exp(((states @ J) * states).sum(axis=1) / 2 + states @ h)
    return states, weights / weights.sum()


def with_gaps(answers, share, seed=0):
    return np.where(np.random.default_rng(seed).random(answers.shape) < share, np.nan, answers)


def upper(matrix):
    return matrix[np.triu_indices(len(matrix), 1)]
