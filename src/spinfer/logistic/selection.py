"""Choosing a target's links by the extended BIC, for both sparse methods."""

import math
from collections.abc import Callable

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.logistic.design import Design, Redundant
from spinfer.logistic.penalized import Solver, Subfit
from spinfer.logistic.regression import Regression

# A standard normal prior keeps finite a link with an empty cell, about as adding ½ to it would.
_RIDGE = 1.0
_SLIGHT = 0.1  # a prior that moves every link by less is dropped from the final fit


class Selection:
    """Judges supports by -2 log L + links × (log n + 2 log candidates), of their refits.

    That is Chen & Chen's extended BIC (Biometrika 95, 759).
    """

    def __init__(self, regression: Regression) -> None:
        self.solver = Solver(regression)
        self._n, self._candidates = max(self.solver.observations, 2), max(regression.links, 1)
        self.price = math.log(self._n) + 2 * math.log(self._candidates)
        self.unlinked = self.solver.unlinked()

    def refit(self, support: Array, start: Array) -> Subfit:
        return self.solver.solve(support, start, _RIDGE, rough=True)

    def criterion(self, fit: Subfit) -> float:
        return math.inf if self._separated(fit) else self.price * len(fit.support) - 2 * fit.value

    def pruned(self, fit: Subfit) -> Subfit:
        """Remove the links of least Wald statistic, until each is worth its price.

        Wald's statistic misjudges a rare link, so every removal is confirmed by a refit.
        """
        free, needed = self.solver.free, np.zeros(self.solver.links, bool)
        most = len(fit.support)  # links that may go at once
        while len(fit.support):
            forced = self._separated(fit)
            candidates = np.concatenate([np.zeros(free, bool), forced | ~needed[fit.support]])
            limit = math.inf if forced else 2 * self.price
            covariance, most = np.linalg.inv(fit.hessian), min(most, len(fit.support))
            kept, start, expected = _without_weakest(
                fit.weights, covariance, candidates, most, self.price / 2, limit
            )
            removed = fit.support[~kept[free:]]
            if not len(removed):
                break
            smaller = self.refit(fit.support[kept[free:]], start[kept])
            allowed = self.price if len(removed) == 1 else 1.5 * expected + self.price / 2
            if forced or 2 * (fit.value - smaller.value) <= allowed:
                fit, most = smaller, 2 * most
            elif len(removed) == 1:
                needed[removed] = True
            else:
                most = len(removed) // 2
        return fit

    def on(self, support: Array) -> Subfit:
        return self.refit(support, np.concatenate([self.unlinked.weights, np.zeros(len(support))]))

    def evidence(self, fit: Subfit) -> Array:
        """For every link, the rise in -2 log L if it alone were removed, over its price."""
        evidence = np.zeros(self.solver.links)
        for k, link in enumerate(fit.support):
            start = np.delete(fit.weights, self.solver.free + k)
            evidence[link] = fit.value - self.refit(np.delete(fit.support, k), start).value
        return 2 * evidence / self.price

    def weights(self, fit: Subfit) -> Array:
        """The plain maximum on the support, with zero elsewhere. If that lies far off, as when it
        is infinite, the prior is kept."""
        free, pull = self.solver.free, _RIDGE * fit.weights
        pull[:free] = 0
        shrinkage = np.linalg.solve(fit.hessian, pull)
        if np.abs(shrinkage[free:]).max(initial=0) < _SLIGHT:
            plain = self.solver.solve(fit.support, fit.weights + shrinkage)
            if np.abs(plain.weights - fit.weights)[free:].max(initial=0) < 2 * _SLIGHT:
                return self.solver.expanded(plain)
        return self.solver.expanded(self.solver.solve(fit.support, fit.weights, _RIDGE))

    def _separated(self, fit: Subfit) -> bool:
        """Whether it predicts every outcome, with enough links to do so by chance.

        k of K links can make at most about (nK)^k patterns of n outcomes (Cover, IEEE Trans.
        Electron. Comput. 14, 326).
        """
        patterns = len(fit.support) * math.log(self._n * self._candidates)
        if patterns < -self.unlinked.value:
            return False
        up, down = self.solver.up, self.solver.down
        return not (up * down).any() and bool((np.abs(fit.residuals) <= up + down).all())


@kernel(nogil=True, error_model="numpy")
def _without_weakest(
    weights: Array, covariance: Array, candidates: Array, most: int, weak: float, limit: float
) -> tuple[Array, Array, float]:
    """By the quadratic model, drop the weakest candidate if its Wald statistic is under `limit`,
    and up to `most` while theirs are `weak`. Returns what is kept, its weights, and their sum."""
    weights, kept, total = weights.copy(), np.ones(len(weights), np.bool_), 0.0
    for removed in range(most):
        weakest, least = -1, weak if removed else limit
        for j, weight in enumerate(weights):
            if candidates[j] and kept[j] and weight**2 < least * covariance[j, j]:
                weakest, least = j, weight**2 / covariance[j, j]
        if weakest < 0:
            break
        row, weight = covariance[weakest].copy(), weights[weakest]
        for i in range(len(row)):
            share = row[i] / row[weakest]
            weights[i] -= share * weight
            for j in range(len(row)):
                covariance[i, j] -= share * row[j]
        kept[weakest], total = False, total + least
    return kept, weights, total


def selected(regression: Regression, choose: Callable[[Selection], Subfit]) -> Array:
    selection = Selection(regression)
    return selection.weights(choose(selection))


def for_each_target(design: Design, fit: Callable[[Regression], Array]) -> list[Array]:
    """Each target's weights, over the columns of its regression; NaN where there are no data."""
    require_distinct(design)

    def of_target(_: int, regression: Regression) -> Array:
        if not (regression.up.any() and regression.down.any()):
            return np.full(regression.matrix.width, np.nan)
        if (regression.up + regression.down).all():
            return fit(regression)
        return np.where(regression.observed(), fit(regression), np.nan)

    return design.each(of_target)


def require_distinct(design: Design) -> None:
    """Refuse two equal or opposite columns: a choice between them is arbitrary."""
    # Only such columns are likely to have the same product with random numbers, up to its sign.
    probe = np.random.default_rng(0).integers(1 << 30, size=design.matrix.rows).astype(float)
    matrix, first_with = design.matrix, dict[float, int]()
    signatures = matrix.products(probe)
    signatures[: matrix.sparse_width] -= probe.sum()
    for j, signature in enumerate(np.abs(signatures[: design.links]).tolist()):
        twin = first_with.setdefault(signature, j)
        if twin != j and abs(np.corrcoef(matrix.column(j), matrix.column(twin))[0, 1]) > 1 - 1e-12:
            raise Redundant(j, np.array([twin]))
