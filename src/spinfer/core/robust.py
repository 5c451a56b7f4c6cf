"""Errors from each cluster's influence: how far an estimate moves when that cluster is left out.

The squared influences add up to the jackknife's variance (Liang & Zeger, Biometrika 73, 13).
"""

from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array


class Dispersion(NamedTuple):
    """The variance over clusters, as a `ratio` to that for independent rows, and its degrees of
    freedom."""

    ratio: Array
    freedom: Array

    @property
    def widening(self) -> Array:
        """The factor on the errors for independent rows with which ± 1.96 of them cover 95%."""
        return np.asarray(np.sqrt(self.ratio) * student_widening(self.freedom))

    def p_values(self, statistic: Array, terms: int = 1) -> Array:
        """From a statistic that is χ² with so many terms for independent rows."""
        from scipy.special import fdtrc

        return np.asarray(fdtrc(terms, self.freedom.clip(max=1e9), statistic / self.ratio / terms))


def dispersion(second: Array, fourth: Array, independent: Array | float = 1.0) -> Dispersion:
    """From the sums of the influences' second and fourth powers.

    No error is less than for independent rows. So only the excess over those is an estimate, and
    Satterthwaite's formula (Biometrics Bulletin 2, 110) gives the degrees of freedom of the whole.
    """
    ratio = np.maximum(second / independent, 1)
    excess = np.maximum(1 - 1 / ratio, 1e-6)
    return Dispersion(ratio, freedom(second, fourth) / excess**2)


def dispersion_of(influences: Array, independent: Array | float = 1.0) -> Dispersion:
    """The first axis of `influences` runs over the clusters."""
    squares = np.square(influences)
    return dispersion(squares.sum(axis=0), np.square(squares).sum(axis=0), independent)


def variance_of(influences: Array) -> float:
    """An estimate's variance from its influences alone, widened as Student's t requires."""
    second, fourth = (influences**2).sum(), (influences**4).sum()
    return float(second * student_widening(freedom(second, fourth)) ** 2)


def with_variances(covariance: Array, variances: Array) -> Array:
    """The covariance that has these variances, and the same correlations."""
    scale = np.sqrt(variances / np.maximum(covariance.diagonal(), 1e-300))
    return np.asarray(covariance * np.outer(scale, scale))


def freedom(second: Array, fourth: Array) -> Array:
    """The degrees of freedom of a sum of squares: about twice the number of terms that matter."""
    return np.asarray(np.maximum(2 * second**2 / np.maximum(fourth, 1e-300, dtype=float), 2))


def student_widening(freedom: Array | float) -> Array:
    """Student's 97.5% quantile over the normal law's, by its series in 1 / freedom."""
    return np.asarray(1 + 1.21 / freedom + 1.44 / freedom**2 + 1.3 / freedom**3)
