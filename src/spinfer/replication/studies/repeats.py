"""The estimates of a thousand repeats at once, for one group.

FV's formulas see a sample only through its mean and variance, so no repeat needs a fit of its own.
"""

import math

import numpy as np

from spinfer.core.arrays import Array
from spinfer.replication.studies.exact import Population

REPEATS = 1000
SAMPLES = 1000  # FV's M


def draw_counts(source: Population, rng: np.random.Generator) -> Array:
    """How often each repeat meets each value of m."""
    # The likeliest values come first, so that the draw ends as soon as the samples run out.
    order = np.argsort(-source.probability, kind="stable")
    counts = np.empty((REPEATS, len(order)))
    counts[:, order] = rng.multinomial(SAMPLES, source.probability[order], REPEATS)
    return counts


def estimate_each(source: Population, counts: Array, method: str) -> Array:
    """J and h of each repeat, shape (repeats, 2), by standard, critical or FV's sign-flip."""
    values, N = source.m[:, 0], source.sizes[0]
    if method == "sign-flip":
        values = np.abs(values)
    m = counts @ values / SAMPLES
    variance = counts @ values**2 / SAMPLES - m**2
    if method == "critical":  # Eq. 17
        root = np.sqrt(N * (1 - m**2) * (1 - 3 * m**2))
        J = math.gamma(3 / 4) * np.sqrt(math.sqrt(6) / (math.pi * variance * root))
    else:  # Eq. 11
        J = 1 / (1 - m**2) - 1 / (N * variance)
    return np.column_stack([J, np.arctanh(m) - J * m])
