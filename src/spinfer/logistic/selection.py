"""Choosing a target's links by the extended BIC, for both sparse methods."""

import math

import numpy as np

from spinfer.core.arrays import Array
from spinfer.logistic.design import Design, Redundant
from spinfer.logistic.regression import Fitted, Regression

ROUGH = 1e-3  # a tolerance that is enough to choose between supports


class Selection:
    """Refits each support that it is shown, and keeps the least -2 log L + links × log n."""

    def __init__(self, regression: Regression) -> None:
        self.regression, self.price = regression, math.log(max(regression.observations, 2))
        self._least = self._latest = math.inf
        self._seen: dict[bytes, Fitted] = {}

    @property
    def should_stop(self) -> bool:
        """Whether the latest support is worse than the best by the price of five links."""
        return self._latest > self._least + 5 * self.price

    def consider(self, support: Array, start: Array) -> Fitted:
        if support.tobytes() not in self._seen:
            fitted = self.regression.using(support).fit(start[support], ROUGH)
            self._seen[support.tobytes()] = fitted
        fitted = self._seen[support.tobytes()]
        self._latest = self.price * support.sum() - 2 * fitted.log_likelihood
        if self._latest < self._least:
            self._least, self._best = self._latest, (support, fitted.weights)
        return fitted

    def best(self) -> Array:
        """The best support's weights, to full precision, and zero elsewhere."""
        support, start = self._best
        weights = np.zeros(len(support))
        weights[support] = self.regression.using(support).fit(start).weights
        weights[~self.regression.observed()] = np.nan
        return weights * np.nan if np.isnan(weights[support]).all() else weights


def require_distinct(design: Design) -> None:
    """Refuse two equal or opposite columns: a choice between them is arbitrary."""
    probe = np.random.default_rng(0).integers(1 << 30, size=design.matrix.rows).astype(float)
    matrix, first_with = design.matrix, dict[float, int]()
    signatures = matrix.products(probe)
    signatures[: matrix.sparse_width] -= probe.sum()
    for j, signature in enumerate(np.abs(signatures[: design.links]).tolist()):
        twin = first_with.setdefault(signature, j)
        if twin != j and abs(np.corrcoef(matrix.column(j), matrix.column(twin))[0, 1]) > 1 - 1e-12:
            raise Redundant(j, np.array([twin]))
