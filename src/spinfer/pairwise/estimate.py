"""What an estimator hands back."""

from collections.abc import Callable
from typing import NamedTuple

from spinfer.core.arrays import Array


class Parameters(NamedTuple):
    """The couplings, and a row of terms for each unit. Without inputs, h is its only term."""

    J: Array
    terms: Array


class Errors(NamedTuple):
    J: Array
    reported: Array  # of each unit's input weights, and then its h
    p: Array
    influences: Callable[[], Array]  # of each cluster on each pair, if the rows are in clusters


class PairwiseEstimate(NamedTuple):
    parameters: Parameters
    shrunken: Parameters | None = None  # the best guess, where that is another
    errors: Errors | None = None
