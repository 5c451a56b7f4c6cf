"""Missing answers as unknown: the unit took part, but its answer was not seen.

Given the answers that were seen, a spin is nearly logistic in the sums that the others are
expected to have. That expectation must not draw on the spin itself, so its linear response is
taken off, as in the cavity method (Mézard, Parisi & Virasoro, Spin Glass Theory and Beyond).
"""

import numpy as np

from spinfer.core import limits
from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.equilibrium.likelihoods.regression import GroupRegression, Hessian
from spinfer.progress import track

_ROUNDS = 200
_TOLERANCE = 0.02  # in standard errors, were the other parameters known
_MOST_FEEDBACK = 0.8  # among a row's missing units; at 1 their response would be infinite


def maximum(regression: GroupRegression) -> tuple[Array, Hessian, bool]:
    """Fit and complete the sums by turns. The regression has a field a unit, and is changed."""
    k, rows = regression.inputs.shape
    limits.check_memory(32 * rows * k * k, "summing over the missing answers")
    gaps, rate, last_change = _Gaps(regression), 1.0, np.zeros(regression.size)
    vector, hessian, converged = regression.maximum(tolerance=1e-3)
    for _ in track(range(_ROUNDS), "Missing answers"):
        if not converged:
            return vector, hessian, False
        regression.inputs, regression.own = gaps.completed(*regression.unpack(vector))
        fitted, hessian, converged = regression.maximum(vector, tolerance=1e-3)
        change = (fitted - vector) * np.sqrt(np.r_[hessian.couplings.diagonal(), hessian.fields])
        if np.abs(change).max() < _TOLERANCE:
            return regression.maximum(fitted)
        swings_back = change @ last_change < 0
        rate = rate / 2 if swings_back else min(1.2 * rate, 1)
        vector, last_change = vector + rate * (fitted - vector), change
    raise NoEstimate(
        "too many answers are missing to tell what they were; leave out the units that miss most,"
        " or take missing units as absent"
    )


class _Gaps:
    """The missing answers, each with its expected spin."""

    def __init__(self, regression: GroupRegression) -> None:
        self.total = regression.data.sizes.sum()
        self.seen = regression.data.sums.T / self.total
        spins = np.vstack([each.spins[0] for each in regression.outcomes])
        self.units, rows = np.nonzero(spins == 0)
        self.groups = np.repeat(np.arange(len(self.seen)), np.diff(regression.bounds))[self.units]
        self.cells = self.groups * self.seen.shape[1] + rows
        self.expected = np.zeros(len(rows))

    def completed(self, J: Array, fields: Array) -> tuple[Array, Array]:
        """The expected sums over N, and what a spin of each group adds to them: (k, k, rows).

        The missing spins solve the mean-field equations. With χ the diagonal matrix of their
        susceptibilities, summed by group, the sums then respond to a spin by (1 - χ J)⁻¹.
        """
        own = J.diagonal()[self.groups] / self.total
        for _ in range(20):
            pull = (J @ (self.seen + self._sums(self.expected))).ravel()[self.cells]
            updated = np.tanh(fields[self.units] + pull - own * self.expected)
            self.expected = (self.expected + updated) / 2
        variances = 1 - self.expected**2
        chi = self._sums(variances / np.maximum(1 + own * variances, 0.5)).T[:, :, None]
        feedback = np.linalg.eigvalsh(np.sqrt(chi) * J * np.sqrt(chi).mT)[:, -1]
        chi /= np.maximum(feedback / _MOST_FEEDBACK, 1)[:, None, None]
        response = np.linalg.inv(np.eye(len(J)) - chi * J)
        return self.seen + self._sums(self.expected), response.T / self.total

    def _sums(self, values: Array) -> Array:
        return np.bincount(self.cells, values, self.seen.size).reshape(self.seen.shape) / self.total
