"""The logistic likelihood, P(s) = (1 + s tanh(field)) / 2. It needs NumPy alone."""

import numpy as np

from spinfer.core.arrays import Array


def log_probability(field: Array, spin: Array | float) -> Array:
    """log P(s), without overflow at any field."""
    margin = 2 * field * spin
    return np.minimum(margin, 0) - np.log1p(np.exp(-np.abs(margin)))


def derivatives(field: Array, spin: Array | float) -> tuple[Array, Array, Array]:
    """log P(s), the score s - tanh(field), and the curvature 1 - tanh²(field).

    The last two are exact in the tails.
    """
    margin = 2 * spin * field
    odds = np.exp(-np.abs(margin))
    likelier = 1 / (1 + odds)
    opposite = np.maximum(odds, margin < 0) * likelier  # P(-s)
    return np.minimum(margin, 0) + np.log(likelier), 2 * spin * opposite, 4 * odds * likelier**2
