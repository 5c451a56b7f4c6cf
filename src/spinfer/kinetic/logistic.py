"""One spin's logistic regression on the last step, by Newton's method."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.core.newton import TOLERANCE, Point, maximize
from spinfer.kinetic.transitions import Estimate

_SEPARATED = (
    "perfectly separated by the last step, so the likelihood has no finite maximum; use longer"
    " data or wider bins, or method lasso with a given penalty"
)
_NEVER_TOGETHER = "never present after some source was, or too rarely to estimate that coupling"
_PARTLY_SEPARATED = (
    "never up (or never down) after one state of some source, so that coupling and h are"
    " infinite and left NaN, while the other couplings hold; use longer data or wider bins,"
    " method naive, or method lasso with a given penalty"
)


class Solution(NamedTuple):
    """The weights of the inputs, with NaN for an infinite one, and the fit's log-likelihood."""

    weights: Array
    log_likelihood: float
    curvature: Array  # of the finite weights


class Spin(NamedTuple):
    """One spin's inputs, and how often it went up and down after each column of them.

    The inputs are int8 rows, the last of which is all ones, for h.
    """

    inputs: Array
    up: Array
    down: Array

    @property
    def steps(self) -> float:
        return float(self.up.sum() + self.down.sum())

    def using(self, rows: Array) -> "Spin":
        return self._replace(inputs=self.inputs[rows])

    def at(self, columns: Array) -> "Spin":
        return Spin(self.inputs.compress(columns, axis=1), self.up[columns], self.down[columns])

    def unconnected(self) -> Array:
        """The best weights that have no coupling."""
        weights = np.zeros(len(self.inputs))
        weights[-1] = np.log(self.up.sum() / self.down.sum()) / 2
        return weights

    def objective(self, precision: type = np.float64) -> Callable[[Array], Point]:
        """The log-likelihood Σ_t log((1 + s_t tanh(field_t)) / 2), of the weights.

        `precision` is that of the curvature alone.
        """
        seen = self.up + self.down
        scaled: Array = np.empty(self.inputs.shape, precision)

        def evaluate(weights: Array) -> Point:
            field = fields(self.inputs, weights)
            root = np.exp(-np.abs(field))
            defied, gradient = _derivatives(*self, field, root, scaled)
            value = -(seen @ np.log(1 + root * root)) - 2 * defied
            return Point(value, gradient, (scaled @ scaled.T).astype(float, copy=False))

        return evaluate

    def uncertain(self) -> "Spin":
        """Without the steps that a single input predicts perfectly.

        If a spin never fires after some source has, that coupling tends to -∞ and those steps
        become certain. The limit of the other couplings is the fit to the remaining steps.
        """
        ups, downs, certain = self.up > 0, self.down > 0, np.zeros(len(self.up), bool)
        for state in (self.inputs > 0, self.inputs < 0):
            decisive = ~((state & ups).any(axis=1) & (state & downs).any(axis=1))
            certain |= state[decisive].any(axis=0)
        return self.at(~certain).uncertain() if certain.any() else self

    def fit(self, start: Array | None = None, tolerance: float = TOLERANCE) -> Solution:
        """The maximum likelihood or, for separated outcomes, the value that it approaches."""
        rest, weights = self.uncertain(), np.full(len(self.inputs), np.nan)
        if not len(rest.up):
            return Solution(weights, 0.0, np.empty((0, 0)))
        free = np.append(rest.inputs[:-1].min(axis=1) < rest.inputs[:-1].max(axis=1), True)
        absorbed, rest = rest.inputs[~free].any(), rest.using(free)
        if start is None or not free.all() or not np.isfinite(start).all():
            start = rest.unconnected()
        found = maximize(rest.objective(), start, tolerance=tolerance)
        if not found.converged:
            return Solution(weights, found.point.value, np.empty((0, 0)))
        weights[free] = found.x
        if absorbed:
            weights[-1] = np.nan  # it holds the couplings that have no estimate
        return Solution(weights, found.point.value, found.point.curvature)


@kernel(nogil=True, fastmath={"contract"})
def fields(inputs: Array, weights: Array) -> Array:
    """`weights @ inputs`, without the float copy of the inputs that NumPy would make."""
    field = np.zeros(inputs.shape[1])
    for j, weight in enumerate(weights):
        if weight:
            for t in range(len(field)):
                field[t] += weight * inputs[j, t]
    return field


@kernel(nogil=True, fastmath={"reassoc", "contract"})
def products(inputs: Array, residual: Array) -> Array:
    """`inputs @ residual`, likewise."""
    totals = np.empty(len(inputs))
    for j in range(len(inputs)):
        total = 0.0
        for t in range(len(residual)):
            total += inputs[j, t] * residual[t]
        totals[j] = total
    return totals


@kernel(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _derivatives(
    inputs: Array, up: Array, down: Array, field: Array, root: Array, scaled: Array
) -> tuple[float, Array]:
    """The sum of |field| over the steps that defied it, and the gradient; `root` is exp(-|field|).

    Fills `scaled` so that its product with itself is the curvature.
    """
    residual, spread, defied = np.empty(len(field)), np.empty(len(field), scaled.dtype), 0.0
    for t in range(len(field)):
        along, against = (up[t], down[t]) if field[t] > 0 else (down[t], up[t])
        odds = root[t] * root[t]
        likelier = 1 / (1 + odds)
        pull = 2 * likelier * (along * odds - against)
        residual[t] = pull if field[t] > 0 else -pull
        spread[t] = 2 * likelier * root[t] * np.sqrt(along + against)
        defied += against * abs(field[t])
    for j in range(len(inputs)):
        for t in range(len(field)):
            scaled[j, t] = inputs[j, t] * spread[t]
    return defied, products(inputs, residual)


def collect(weights: Array) -> Estimate:
    """The estimate from one row of weights a spin."""
    missing = np.isnan(weights)
    wholly = missing.all(axis=1)
    failures: dict[str, Any] = {
        _SEPARATED: wholly,
        _PARTLY_SEPARATED: missing[:, -1] & ~wholly,
        _NEVER_TOGETHER: missing.any(axis=1) & ~missing[:, -1],
    }
    return Estimate(weights[:, :-1].copy(), weights[:, -1].copy(), failures)
