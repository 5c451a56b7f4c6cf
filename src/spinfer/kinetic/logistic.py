"""One spin's logistic regression on the last step, by Newton's method."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spinfer.arrays import Array
from spinfer.kinetic.transitions import Estimate, Transitions
from spinfer.newton import Point, maximize

_SEPARATED = (
    "perfectly separated by the last step, so the likelihood has no finite maximum; use longer"
    " data or wider bins, or method lasso with a given penalty"
)
_NEVER_TOGETHER = "never present after some source was, so no method can estimate that coupling"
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
    """One spin's outcomes, and its inputs: int8 rows, the last of which is all ones, for h."""

    inputs: Array
    outcome: Array

    def using(self, rows: Array) -> "Spin":
        return Spin(self.inputs[rows], self.outcome)

    def objective(self) -> Callable[[Array], Point]:
        """The log-likelihood Σ_t log((1 + s_t tanh(field_t)) / 2), of the weights."""
        signed = (self.inputs * self.outcome).astype(float)

        def evaluate(weights: Array) -> Point:
            margin = weights @ signed
            root = np.exp(-np.abs(margin))
            odds = root * root
            likelier = 1 / (1 + odds)
            value = (np.log(likelier) + 2 * np.minimum(margin, 0)).sum()
            wrong = likelier * np.where(margin > 0, odds, 1)
            scaled = signed * (root * likelier)
            return Point(value, 2 * (signed @ wrong), 4 * (scaled @ scaled.T))

        return evaluate

    def uncertain(self) -> tuple["Spin", Array]:
        """The steps that no single input predicts perfectly, and the inputs that vary in them.

        If a spin never fires after some source has, that coupling tends to -∞ and those steps
        become certain. The limit of the other couplings is the fit to the remaining steps.
        """
        inputs, outcome = self
        free = np.ones(len(inputs), bool)
        while len(outcome):
            certain, ups = np.zeros(len(outcome), bool), outcome > 0
            for state in (inputs > 0, inputs < 0):
                seen = state.sum(axis=1, dtype=np.int32)
                up = (state & ups).sum(axis=1, dtype=np.int32)
                decisive = (seen > 0) & ((up == 0) | (up == seen))
                certain |= state[decisive].any(axis=0)
            if not certain.any():
                break
            inputs, outcome = inputs.compress(~certain, axis=1), outcome[~certain]
        if len(outcome):
            free[:-1] = inputs[:-1].min(axis=1) < inputs[:-1].max(axis=1)
        return Spin(inputs[free], outcome), free

    def fit(self, start: Array | None = None) -> Solution | None:
        """The maximum likelihood, or None if no weight has a finite estimate."""
        rest, free = self.uncertain()
        weights = np.full(len(free), np.nan)
        if not len(rest.outcome):
            return Solution(weights, 0.0, np.empty((0, 0)))
        if start is None or not free.all() or not np.isfinite(start).all():
            start = np.r_[np.zeros(free.sum() - 1), np.arctanh(rest.outcome.mean())]
        found = maximize(rest.objective(), start)
        if found is None:
            return None
        weights[free] = found[0]
        if self.inputs[~free].any():
            weights[-1] = np.nan  # it has absorbed the couplings that have no estimate
        return Solution(weights, found[1].value, found[1].curvature)


class Design:
    """The inputs that all the spins' regressions share."""

    def __init__(self, data: Transitions) -> None:
        self.data = data
        self.inputs = np.ones((data.N + 1, len(data)), np.int8)
        self.inputs[:-1] = data.past.T
        self.outcomes = data.present.T.copy()

    def spin(self, i: int) -> Spin:
        """Spin i's regression. A step at which it is absent has no term."""
        outcome = self.outcomes[i]
        if outcome.all():
            return Spin(self.inputs, outcome)
        return Spin(self.inputs.compress(outcome != 0, axis=1), outcome[outcome != 0])


def collect(weights: Array) -> Estimate:
    """The estimate from one row of weights a spin."""
    missing = np.isnan(weights)
    wholly = missing.all(axis=1)
    failures = {
        _SEPARATED: wholly,
        _PARTLY_SEPARATED: missing[:, -1] & ~wholly,
        _NEVER_TOGETHER: missing.any(axis=1) & ~missing[:, -1],
    }
    return Estimate(weights[:, :-1].copy(), weights[:, -1].copy(), failures)
