"""A weight's likelihood as that of a Poisson count with the same first three derivatives.

Between rare spins it is one: the number of coincidences. Between common ones the count is large,
and all that follows becomes the usual normal approximation.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from spinfer.core.arrays import Array


class Count(NamedTuple):
    """The `expected` count grows with the weight as exp(skew × weight)."""

    observed: Array
    expected: Array  # at a weight of zero
    skew: Array

    @property
    def z(self) -> Array:
        """The signed root of the likelihood ratio against a weight of zero."""
        excess = self.observed / self.expected - 1
        deviance = self.observed * np.log1p(excess.clip(-1 + 1e-15)) - self.expected * excess
        return np.asarray(np.sign(excess * self.skew) * np.sqrt(2 * deviance.clip(0)))

    @property
    def weight(self) -> Array:
        """With a half added to both counts, so that it is finite, and zero where both are small."""
        return np.asarray(np.log((self.observed + 0.5) / (self.expected + 0.5)) / self.skew)

    @property
    def variance(self) -> Array:
        """That of `weight`."""
        return np.asarray(1 / ((self.observed + 0.5) * self.skew**2))

    def sides(self) -> Array:
        """2, or 1 where not even a count of zero would be as surprising.

        After Blaker, Canadian Journal of Statistics 28, 783.
        """
        surprise_at_zero = ndtr(-np.sqrt(2 * self.expected))
        return np.where(surprise_at_zero > ndtr(-np.abs(self.z)), 1, 2)


def count(score: Array, information: Array, skew: Array, weight: Array | float = 0.0) -> Count:
    """From the derivatives at `weight`. `skew` is the third one over the second."""
    information = np.maximum(information, 1e-12)
    skew = np.copysign(np.maximum(np.abs(skew), 1e-4 * np.sqrt(information)), skew)
    fitted = information / skew**2
    expected = fitted * np.exp(np.clip(-skew * weight, -200, 200))
    return Count(np.maximum(fitted + score / skew, 0), expected, skew)
