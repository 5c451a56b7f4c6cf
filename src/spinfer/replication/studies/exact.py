"""An estimator applied to the exact distribution: what it would give with infinitely many samples.

Its distance from the truth is the estimator's bias, with no noise to hide in.
"""

from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.equilibrium.fitting import fit
from spinfer.equilibrium.model import Model
from spinfer.equilibrium.parameters import join
from spinfer.equilibrium.peaks import find_peaks

_NEGLIGIBLE = 1e-14  # the probability of a lattice point


class Population(NamedTuple):
    """The values of m, shape (n, k), that samples are drawn from, and their probabilities."""

    m: Array
    probability: Array
    sizes: Array


def population(model: Model, *, peak: str | None = None) -> Population:
    """The model's distribution, or that of its `major` or `minor` peak alone."""
    if peak:
        alone = find_peaks(model)[{"major": 0, "minor": -1}[peak]]
        m, probability = alone.m, alone.probability / alone.weight
    else:
        m, probability = model.distribution().support(_NEGLIGIBLE)
    kept = probability > _NEGLIGIBLE
    return Population(m[kept], probability[kept] / probability[kept].sum(), model.sizes)


def estimate_exactly(source: Population, method: str, **options: Any) -> Array:
    return estimate(source.m, source.sizes, method, weights=source.probability, **options)


def estimate(m: Array, sizes: Array, method: str, **options: Any) -> Array:
    """J's upper triangle followed by h; all NaN if the method has no estimate."""
    try:
        result = fit(m, sizes, method, **options)
    except NoEstimate:
        k = len(sizes)
        return np.full(k * (k + 1) // 2 + k, np.nan)
    return join(result.J, result.h)
