"""What an estimator hands back."""

from collections.abc import Callable
from typing import Any, NamedTuple

from spinfer.core.arrays import Array


class Errors(NamedTuple):
    """Each pair's covariance over the lags and its p-value, and other standard errors."""

    covariance: Array  # (N, N, L, L)
    p: Array  # (N, N)
    inputs: Array  # (N, K)
    h: Array  # (N,)
    influences: Array | None = None  # (blocks, N, N, L)


class KineticEstimate(NamedTuple):
    """J, of shape (N, N) or (L, N, N), and h. `failures` has the units of each reason for NaN."""

    J: Array
    h: Array
    failures: dict[str, Array]
    input_weights: Array | None = None
    errors: Errors | Callable[[], Errors] | None = None  # or what computes them
    slow_errors: bool = False  # whether computing them would take over a minute or so
    adjustment: Any = None  # the default method's `Adjustment`, if the fit has one
