"""Fit the model to a sample by any method, and say what regime the result is in."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from spinfer import methods
from spinfer.core.arrays import Array
from spinfer.core.result import Z95, NoEstimate, describe, parameter_frame
from spinfer.equilibrium.histogram import Estimate, Histogram, histogram
from spinfer.equilibrium.model import Model
from spinfer.equilibrium.parameters import join, split
from spinfer.equilibrium.solutions import Solution

if TYPE_CHECKING:
    import pandas as pd


class Criticality(NamedTuple):
    """Wald's test of J = 1, h = 0. The statistic is χ² with two degrees of freedom."""

    statistic: float
    p_value: float


class Fit:
    """Estimated couplings J, shape (k, k), and fields h, shape (k,).

    `J_se` and `h_se` are standard errors, or None for a method that has none. `notes` explains
    any NaN. After clustering, `clusters` holds the number of samples in each state.
    """

    def __init__(self, method: str, data: Histogram, estimate: Estimate) -> None:
        self.method, self.sizes, self.names, self._data = method, data.sizes, data.names, data
        self.J, self.h, self.covariance, self.notes, self.clusters = estimate
        self.J_se: Array | None = None
        self.h_se: Array | None = None
        if self.covariance is not None:
            self.J_se, self.h_se = split(np.sqrt(self.covariance.diagonal()), len(self.h))

    @cached_property
    def model(self) -> Model:
        """The fitted model. A coupling that no pair of spins has is set to zero."""
        return Model(np.nan_to_num(self.J), self.h, self.sizes)

    @cached_property
    def states(self) -> list[Solution]:
        """The fitted model's stable and metastable states."""
        return [state for state in self.model.solutions() if state.stability != "unstable"]

    @cached_property
    def contenders(self) -> list[Solution]:
        """The states that may be the stable one: those whose pressure is within its 95% interval
        of the highest. Without standard errors, that is all of them."""
        if self.covariance is None or not self._data.counted:
            return self.states
        rows, columns = np.triu_indices(len(self.h))

        def slope(state: Solution) -> Array:  # of the pressure, in the parameters
            m = state.m * self.sizes / self.sizes.sum()
            return np.r_[m[rows] * m[columns] / (1 + (rows == columns)), m]

        best, covariance = self.states[0], np.nan_to_num(self.covariance)
        gaps = [(best.pressure - s.pressure, slope(best) - slope(s), s) for s in self.states]
        return [s for gap, d, s in gaps if gap**2 <= Z95**2 * d @ covariance @ d + 1e-24]

    @cached_property
    def criticality(self) -> Criticality | None:
        """For one group, whether the data fit the critical point.

        A method without standard errors borrows the test from pseudo-likelihood.
        """
        if len(self.h) != 1:
            return None
        J, h, covariance = self.J, self.h, self.covariance
        if covariance is None:
            try:
                J, h, covariance, *_ = methods.find("equilibrium", _DEFAULT).load()(self._data)
            except NoEstimate:
                return None
        assert covariance is not None
        if not np.isfinite(covariance).all() or np.linalg.det(covariance) <= 0:
            return None
        offset = np.array([J[0, 0] - 1, h[0]])
        statistic = float(offset @ np.linalg.solve(covariance, offset))
        return Criticality(statistic, math.exp(-statistic / 2))

    def to_frame(self) -> "pd.DataFrame":
        """The columns parameter, target, source, estimate and se."""
        return parameter_frame(self.names, self.J, self.h, self.J_se, self.h_se)

    def __repr__(self) -> str:
        names, upper = self.names, np.triu_indices(len(self.h))
        labels = [f"J[{names[a]}, {names[b]}]" for a, b in zip(*upper, strict=True)]
        labels = ["J", "h"] if len(names) == 1 else labels + [f"h[{name}]" for name in names]
        values = join(self.J, self.h)
        errors = values * np.nan if self.covariance is None else self.covariance.diagonal() ** 0.5
        samples = f"{self._data.weights.sum():,.0f} samples" if self._data.counted else "weights"
        lines = [
            f"Equilibrium fit by {self.method}: {samples}, {self.sizes.sum():,} spins"
            f" in {len(names)} group(s)",
            *describe(labels, values.tolist(), errors.tolist()),
            "States of the fitted model:",
        ]
        for state in self.states[:8]:
            lines.append(f"  {state.stability:<10}  m = {', '.join(f'{m:+.3f}' for m in state.m)}")
        if len(self.states) > 8:
            lines.append(f"  and {len(self.states) - 8} more")
        if len(self.contenders) > 1:
            lines.append(
                f"  This fit cannot tell which of {len(self.contenders)} states is stable."
            )
        if test := self.criticality:
            verdict = "rejected" if test.p_value < 0.05 else "not rejected"
            p_value = f"p = {test.p_value:.2g}" if test.p_value >= 1e-6 else "p < 1e-6"
            lines.append(f"Criticality (J = 1, h = 0): {verdict} at 5%, {p_value}")
        return "\n".join(lines + [f"Note: {note}." for note in self.notes])


_DEFAULT = methods.DEFAULT["equilibrium"]


def fit(
    m: ArrayLike,
    sizes: ArrayLike,
    method: str = _DEFAULT,
    *,
    weights: ArrayLike | None = None,
    present: ArrayLike | None = None,
    names: Iterable[object] | None = None,
    **options: Any,
) -> Fit:
    """Estimate J and h from magnetizations, shape (M, k), of groups with the given sizes.

    `weights` counts how often each row was seen. `present`, shape (M, k), counts the spins
    behind each value when some were absent; m is still their sum over the full size.
    Method clustering takes the option `width`, and sign-flip the option `flip`.
    """
    names = getattr(m, "columns", None) if names is None else names
    data = histogram(m, sizes, weights, present, names)
    absent = bool((data.present < data.sizes).any())
    found = methods.find("equilibrium", method, options, absent=absent)
    return Fit(method, data, found.load()(data, **found.checked(options)))
