"""Scores of predictions: mean log-likelihoods of what a fit has not seen, in bits."""

import math

import numpy as np

from spinfer.core import robust
from spinfer.core.arrays import Array

NATS_A_BIT = math.log(2)


def ratio(totals: Array, counts: Array) -> Array:
    """NaN where there is nothing to count."""
    return np.asarray(totals / np.where(counts > 0, counts, np.nan))


def error_of_mean(totals: Array, sizes: Array, mean: Array, count: Array) -> Array:
    """From the totals and sizes of independent clusters, which run along the first axis.

    It is the error of a ratio estimator, widened as Student's t requires.
    """
    squares = ratio(totals - mean * sizes, count) ** 2
    second, fourth = squares.sum(axis=0), (squares**2).sum(axis=0)
    error = np.sqrt(second) * robust.student_widening(robust.freedom(second, fourth))
    return np.where(np.count_nonzero(sizes, axis=0) > 1, error, np.nan)
