"""The logistic likelihood, P(s) = (1 + s tanh(field)) / 2. It needs NumPy alone."""

import numpy as np

from spinfer.core.arrays import Array


def log_probability(field: Array, spin: Array | float) -> Array:
    """log P(s), without overflow at any field."""
    margin = 2 * field * spin
    return np.minimum(margin, 0) - np.log1p(np.exp(-np.abs(margin)))


def derivatives(field: Array, spin: Array | float) -> tuple[Array, Array]:
    """The score s - tanh(field) and the curvature 1 - tanh²(field), exact in the tails."""
    margin = 2 * field * spin
    odds = np.exp(-np.abs(margin))
    opposite = np.where(margin > 0, odds, 1) / (1 + odds)
    return 2 * spin * opposite, 4 * odds / (1 + odds) ** 2
