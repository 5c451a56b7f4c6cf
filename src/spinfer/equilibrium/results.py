"""What a fit returns: the estimates, and what regime they are in."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from spinfer import methods
from spinfer.core.arrays import Array
from spinfer.core.result import Z95, NoEstimate, Result, describe
from spinfer.equilibrium.couplings import GroupCouplings
from spinfer.equilibrium.histogram import GroupEstimate, Histogram
from spinfer.equilibrium.lattice import LatticeDistribution
from spinfer.equilibrium.model import Model
from spinfer.equilibrium.parameters import coupling_labels, join, split, statistics
from spinfer.equilibrium.solutions import Solution, nearest
from spinfer.equilibrium.units.model import UnitModel

if TYPE_CHECKING:
    from spinfer.core.contrast import Contrast

_LARGE_GROUP = 10  # spins, from which large-N solutions are printed
_MOST_GROUPS = 8  # for which they are printed
_MOST_STATES = 8  # that are listed


class Criticality(NamedTuple):
    """Wald's test (Trans. Am. Math. Soc. 54, 426) of J = 1, h = 0, by χ² with two degrees."""

    statistic: float
    p_value: float


class Fit(Result):
    """Estimated couplings J, shape (k, k), and fields h, shape (k,).

    `J_se` and `h_se` are standard errors, or None for a method that has none. `notes` explains
    any NaN. After clustering, `clusters` holds the number of samples in each state.
    """

    def __init__(self, method: str, data: Histogram, estimate: GroupEstimate) -> None:
        self.method, self.sizes, self.names, self._data = method, data.sizes, data.names, data
        self.J, self.h, self.covariance, self.notes, self.clusters, self._influences = estimate
        self.J_se: Array | None = None
        self.h_se: Array | None = None
        if self.covariance is not None:
            self.J_se, self.h_se = split(np.sqrt(self.covariance.diagonal()), len(self.h))

    @cached_property
    def model(self) -> Model | UnitModel:
        """The fitted model. A coupling that no pair of spins has is set to zero."""
        return Model(np.nan_to_num(self.J), self.h, self.sizes)

    @cached_property
    def states(self) -> list[Solution]:
        """The stable and metastable states as N grows; none if each unit has its own field."""
        solutions = self.model.solutions() if isinstance(self.model, Model) else []
        return [state for state in solutions if state.stability != "unstable"]

    @cached_property
    def contenders(self) -> list[Solution]:
        """The states that may be the stable one; without standard errors, all of them.

        Their pressures do not differ from the highest at the 5% level, by the delta method.
        """
        if self.covariance is None or not self._data.has_errors or not self.states:
            return self.states
        # A pressure's gradient in J and h is that of the exponent, taken for N = 1.
        shares = self.sizes / self.sizes.sum()
        gradients = statistics(np.array([state.m for state in self.states]) * shares, 1)
        differences = gradients[0] - gradients
        variances = ((differences @ np.nan_to_num(self.covariance)) * differences).sum(axis=1)
        return [
            state
            for state, variance in zip(self.states, variances, strict=True)
            if (self.states[0].pressure - state.pressure) ** 2 <= Z95**2 * variance + 1e-24
        ]

    @cached_property
    def criticality(self) -> Criticality | None:
        """For one group with one field, whether the data fit the critical point.

        A method without standard errors borrows the test from pseudo-likelihood.
        """
        if len(self.h) != 1 or not isinstance(self.model, Model):
            return None
        J, h, covariance = self.J, self.h, self.covariance
        if covariance is None:
            try:  # by name, so that an edit to it outdates no other method's results
                estimator = methods.find("equilibrium", "pseudo-likelihood").load()
                J, h, covariance, *_ = estimator(self._data)
            except NoEstimate:
                return None
        assert covariance is not None
        if not np.isfinite(covariance).all() or np.linalg.det(covariance) <= 0:
            return None
        offset = np.array([J[0, 0] - 1, h[0]])
        statistic = float(offset @ np.linalg.solve(covariance, offset))
        return Criticality(statistic, math.exp(-statistic / 2))

    @cached_property
    def independent_rows(self) -> float | None:
        """The effective sample size (Kish, Survey Sampling); None for probabilities."""
        rows = self._data.rows
        if rows is None or not self._data.has_errors:
            return None
        sums = self._data.sums[self._data.value_of_row]
        return float(rows.weights.sum() / rows.design_effect(sums.T))

    def observed(self) -> tuple[Array, Array, Array]:
        """The groups' sums, who was present for each as `distribution` takes it, and weights."""
        return self._data.sums, self._data.present, self._data.weights

    def distribution(self, present: Array) -> LatticeDistribution:
        return self.model.distribution(present)

    def contrast(self, *others: Fit) -> Contrast:
        """Test whether the couplings within and between groups differ, as links are tested."""
        first, *rest = (fit._couplings() for fit in (self, *others))
        return first.contrast(*rest)

    def _couplings(self) -> GroupCouplings:
        names = None if self._data.rows is None else self._data.rows.cluster_names
        return GroupCouplings(self.names, self.J, self.covariance, self._influences, names)

    def parameters(self) -> dict[str, tuple[Array, Array | None]]:
        return {"J": (self.J, self.J_se), "h": (self.h, self.h_se)}

    def summary(self) -> list[str]:
        names, labels = self.names, ["J", "h"]
        if len(names) > 1:
            labels = [*coupling_labels(names), *(f"h[{name}]" for name in names)]
        values = join(self.J, self.h)
        errors = values * np.nan if self.covariance is None else self.covariance.diagonal() ** 0.5
        samples = "weighted samples"
        if self._data.counted:
            samples = f"{self._data.weights.sum():,.0f} samples"
        lines = [
            f"Equilibrium fit by {self.method}: {samples}, {self.sizes.sum():,} spins"
            f" in {len(names)} group(s)",
            *describe(labels, values.tolist(), errors.tolist()),
            *self._between_groups(),
            *self._states(),
        ]
        if test := self.criticality:
            verdict = "rejected" if test.p_value < 0.05 else "not rejected"
            p_value = f"p = {test.p_value:.2g}" if test.p_value >= 1e-6 else "p < 1e-6"
            lines.append(f"Criticality (J = 1, h = 0): {verdict} at 5%, {p_value}")
        return lines

    def _between_groups(self) -> list[str]:
        """What J between groups means, shown on the pair where it differs most from agreement."""
        rows, columns = np.nonzero(np.triu(np.isfinite(self.J), 1))
        if not len(rows):
            return []
        covariance = self._data.moments()[1]
        scale = np.sqrt(covariance.diagonal())
        correlations = covariance[rows, columns] / (scale[rows] * scale[columns])
        pair = np.argmin(correlations * self.J[rows, columns])
        first, second = self.names[rows[pair]], self.names[columns[pair]]
        return [
            "J between groups is the pull of one on a unit of the other, with all other answers"
            f" held fixed. It is not how far they agree: the magnetizations of {first} and {second}"
            f" have a correlation of {correlations[pair]:+.2f}."
        ]

    def _states(self) -> list[str]:
        if self.sizes.min() < _LARGE_GROUP or len(self.h) > _MOST_GROUPS or not self.states:
            return []
        m, weights = self._data.m, self._data.weights
        shares = np.bincount(nearest(m, self.states), weights, len(self.states)) / weights.sum()
        lines = [
            "States of the fitted model, if its groups were very large (the data's mean is"
            f" {_position(self._data.moments()[0])}):"
        ]
        for state, share in zip(self.states[:_MOST_STATES], shares, strict=False):
            visited = f"   nearest to {share:.1%} of the samples" if len(shares) > 1 else ""
            lines.append(f"  {state.stability:<10}  {_position(state.m)}{visited}")
        if len(self.states) > _MOST_STATES:
            lines.append(f"  and {len(self.states) - _MOST_STATES} more")
        if len(self.contenders) > 1:
            lines.append(f"This fit cannot tell which of {len(self.contenders)} states is stable.")
        return lines


def _position(m: Array) -> str:
    return f"m = {', '.join(f'{each:+.3f}' for each in m)}"
