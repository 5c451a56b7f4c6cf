"""One target's logistic regression, by Newton's method."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.newton import TOLERANCE, Point, full_step, maximize
from spinfer.logistic._kernels import fused_derivatives
from spinfer.logistic.matrix import SPIKE, Matrix


class Fitted(NamedTuple):
    """The weights of the columns, with NaN for an infinite one."""

    weights: Array
    curvature: Array  # of the finite weights, and the constant's


class Regression(NamedTuple):
    """A target's columns, and how often it was up and down in each row.

    The first `links` columns may be penalized or dropped. The others are always in the model.
    For `ridge.fit` alone, `levels` is a sparse array of shape (rows, levels) that marks each row's,
    each with a field of its own, and `offset` is a known part of the field.
    """

    matrix: Matrix
    up: Array
    down: Array
    links: int
    levels: Any = None
    offset: Array | float = 0.0

    @property
    def width(self) -> int:
        return self.matrix.width + (0 if self.levels is None else self.levels.shape[1])

    def fields(self, weights: Array) -> Array:
        """From the weights of the columns and then the levels, without the offset."""
        fields = self.matrix.fields(weights[: self.matrix.width])
        return (
            fields if self.levels is None else fields + self.levels @ weights[self.matrix.width :]
        )

    def products(self, values: Array) -> Array:
        products = self.matrix.products(values)
        return products if self.levels is None else np.r_[products, values @ self.levels]

    @property
    def observations(self) -> float:
        return float(self.up.sum() + self.down.sum())

    def using(self, columns: Array) -> Regression:
        if columns.all():
            return self
        links = int(columns[: self.links].sum())
        return Regression(self.matrix.using(columns), self.up, self.down, links)

    def observed(self) -> Array:
        """Which columns are anything but zero in a row where the target has an outcome."""
        seen = self.up + self.down > 0
        if seen.all() and not self.matrix.sparse_width:
            return np.asarray(self.matrix.dense.any(axis=1))
        low, high = self.matrix.ranges(seen)
        return np.asarray((low < 0) | (high > 0))

    def unconnected(self) -> Array:
        """The best weights that use the constant alone."""
        weights = np.zeros(self.matrix.width)
        weights[-1] = np.log(self.up.sum() / self.down.sum()) / 2
        return weights

    def guess(self) -> Array:
        """A start. A sparse column touches few rows, so its own odds ratio is a good one."""
        k, seen = self.matrix.sparse_width, self.up + self.down
        rate = (self.up.sum() + 0.5) / (seen.sum() + 1)
        plain = np.zeros(self.matrix.width)
        plain[-1] = np.arctanh(2 * rate - 1) - np.mean(self.offset)
        if not k:
            return plain
        up, down = (self.matrix.products(count)[:k] / SPIKE + 0.5 for count in (self.up, self.down))
        ratios, weights = np.log(up / down) / (2 * SPIKE), plain.copy()
        weights[:k] = ratios - np.median(ratios)
        weights[-1] -= weights[:k] @ (up + down) * SPIKE / seen.sum()
        return max(plain, weights, key=lambda each: self.at(self.matrix.fields(each))[0])

    def at(self, field: Array) -> tuple[float, Array, Array]:
        """The log-likelihood, and each row's score and curvature. It overwrites the field."""
        odds = np.abs(field)
        odds *= -2
        np.exp(odds, out=odds)
        logs = np.log(1 + odds)
        against = fused_derivatives(self.up, self.down, field, odds)
        return -(self.up @ logs + self.down @ logs) - 2 * against, field, odds

    def objective(self, precision: type = np.float64) -> Callable[[Array], Point]:
        """The log-likelihood of the weights. `precision` is that of its curvature alone."""

        def evaluate(weights: Array) -> Point:
            value, score, curvature = self.at(self.matrix.fields(weights))
            return Point(value, self.matrix.products(score), self.matrix.gram(curvature, precision))

        return evaluate

    def without_certain_rows(self) -> tuple[Regression, Array, Array]:
        """Without the rows that one column predicts perfectly, and each column's range in the rest.

        If a target is never up above some value of a column, nor down below it, that weight tends
        to -∞, and the rows off that value become certain. The limit of the other weights is the
        fit to the rows that remain.
        """
        (up_low, up_high), (down_low, down_high) = (
            self.matrix.ranges(outcome > 0) for outcome in (self.up, self.down)
        )
        low, high = np.minimum(up_low, down_low), np.maximum(up_high, down_high)
        separating = (low < high) & ((up_high <= down_low) | (down_high <= up_low))
        if not separating.any():
            return self, low, high
        uncertain = np.ones(len(self.up), bool)
        for j in np.flatnonzero(separating).tolist():
            column = self.matrix.column(j)
            uncertain &= column >= max(up_low[j], down_low[j])
            uncertain &= column <= min(up_high[j], down_high[j])
        rest = self._replace(up=self.up * uncertain, down=self.down * uncertain)
        return rest.without_certain_rows() if uncertain.any() else (rest, low, high)

    def fit(self, start: Array | None = None, tolerance: float = TOLERANCE) -> Fitted:
        """The maximum likelihood or, for separated outcomes, the value that it approaches."""
        (rest, low, high), weights = self.without_certain_rows(), np.full(self.matrix.width, np.nan)
        if not (rest.up.any() and rest.down.any()):
            return Fitted(weights, np.empty((0, 0)))
        free = np.append(low[:-1] < high[:-1], True)
        rest = rest.using(free)
        if start is None or not free.all() or not np.isfinite(start).all():
            start = rest.guess()
        # A row on the wrong side of its field costs at least log 2. So a likelihood above this has
        # every row on the right side: the outcomes are separated, and there is no maximum.
        counts = np.r_[rest.up, rest.down]
        separated_above = -np.log(2) * counts[counts > 0].min()

        def step(x: Array, point: Point) -> Array:
            if point.value > separated_above:
                raise np.linalg.LinAlgError
            return full_step(x, point)

        found = maximize(rest.objective(), start, step, tolerance=tolerance)
        if not found.converged:
            return Fitted(weights, np.empty((0, 0)))
        weights[free] = found.x
        if low[~free].any():
            weights[-1] = np.nan  # it holds the weights that have no estimate
        return Fitted(weights, found.point.curvature)
