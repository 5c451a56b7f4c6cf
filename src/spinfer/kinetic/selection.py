"""Choosing a spin's inputs by the Bayesian information criterion, for both sparse methods."""

import math

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.kinetic.design import Design
from spinfer.kinetic.logistic import Solution, Spin

ROUGH = 1e-3  # a tolerance that is enough to choose between supports


class Selection:
    """Refits each support that it is shown, and keeps the least -2 log L + inputs × log n."""

    def __init__(self, spin: Spin) -> None:
        self.spin, self.price = spin, math.log(max(spin.steps, 2))
        self._least = self._latest = math.inf
        self._seen: dict[bytes, Solution] = {}

    @property
    def hopeless(self) -> bool:
        """Whether the latest support is worse than the best by the price of five inputs."""
        return self._latest > self._least + 5 * self.price

    def consider(self, support: Array, start: Array) -> Solution:
        if support.tobytes() not in self._seen:
            self._seen[support.tobytes()] = self.spin.using(support).fit(start[support], ROUGH)
        solution = self._seen[support.tobytes()]
        self._latest = self.price * support.sum() - 2 * solution.log_likelihood
        if self._latest < self._least:
            self._least, self._best = self._latest, (support, solution.weights)
        return solution

    def best(self) -> Array:
        """The best support's weights, to full precision, and zero elsewhere."""
        support, start = self._best
        weights = np.zeros(len(support))
        weights[support] = self.spin.using(support).fit(start).weights
        weights[~self.spin.inputs.any(axis=1)] = np.nan  # never present together
        return weights * np.nan if np.isnan(weights[support]).all() else weights


def require_distinct(design: Design) -> None:
    """Refuse two spins with equal or opposite histories: a choice between them is arbitrary."""
    first_with: dict[bytes, int] = {}
    for i, history in enumerate(design.inputs[:-1]):
        twin = first_with.setdefault((history * history[history.nonzero()[0][0]]).tobytes(), i)
        if twin != i:
            raise NoEstimate(design.data.redundant(i, np.array([twin])))
