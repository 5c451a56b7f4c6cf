"""What an estimator hands back."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from spinfer.core.arrays import Array
from spinfer.kinetic.transitions import Transitions

if TYPE_CHECKING:
    from spinfer.kinetic.adjustment import Adjustment


class Errors(NamedTuple):
    """Each pair's covariance over the lags and its p-value, and other standard errors."""

    covariance: Array  # (N, N, L, L)
    p: Array  # (N, N)
    inputs: Array  # (N, K)
    h: Array  # (N,)


class KineticEstimate(NamedTuple):
    """J, of shape (N, N) or (L, N, N), and h. `failures` has the units of each reason for NaN."""

    J: Array
    h: Array
    failures: dict[str, Array]
    input_weights: Array | None = None
    errors: Errors | Callable[[], Errors] | None = None  # or what computes them
    slow_errors: bool = False  # whether computing them would take over a minute or so
    adjustment: "Adjustment | None" = None
    adjustment_weights: list[Array] | None = None  # of each target's terms, and then a constant
    refit: Callable[[Transitions], "KineticEstimate"] | None = (
        None  # on fewer steps, starting from here
    )
