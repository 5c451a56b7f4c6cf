"""An estimator applied to many samples of FV's size, which gives its bias and spread there."""

import math

import numpy as np

from spinfer.core.arrays import Array
from spinfer.replication.studies.exact import Population, estimate

SAMPLES = 1000  # FV's M


def draw(source: Population, repeats: int, rng: np.random.Generator) -> Array:
    """Samples of m, shape (repeats, M, k), dealt from one pool with the exact proportions.

    Each is an ordinary sample, but their errors cancel to first order, as in the balanced
    bootstrap (Davison, Hinkley & Schechtman, Biometrika 73, 555). So a few hundred repeats give a
    bias as precisely as thousands of independent ones.
    """
    shares = source.probability.cumsum()
    ends = (repeats * SAMPLES * (shares / shares[-1]) + rng.random()).astype(int)
    pool = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
    return source.m[rng.permutation(pool).reshape(repeats, SAMPLES)]


def estimate_each(samples: Array, sizes: Array, method: str, **options: str) -> Array:
    """A row for each repeat: J's upper triangle followed by h."""
    if len(sizes) == 1 and method in ("standard", "critical"):
        return _invert_all(samples[..., 0], sizes[0], method)
    return np.array([estimate(sample, sizes, method, **options) for sample in samples])


def _invert_all(samples: Array, N: int, method: str) -> Array:
    """Eqs. 11-12 or 17-19 for every repeat at once, which is several times faster than fits."""
    m, variance = samples.mean(axis=1), samples.var(axis=1)
    if method == "critical":
        root = np.sqrt(N * (1 - m**2) * (1 - 3 * m**2))
        J = math.gamma(3 / 4) * np.sqrt(math.sqrt(6) / (math.pi * variance * root))
    else:
        J = 1 / (1 - m**2) - 1 / (N * variance)
    return np.column_stack([J, np.arctanh(m) - J * m])
