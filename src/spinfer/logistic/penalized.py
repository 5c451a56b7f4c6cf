"""A regression on a few of its links, with a ridge or an ℓ1 penalty.

The sparse methods solve thousands of these. Single precision and a vectorized exponential make each
several times faster than `Regression.fit`, and leave errors near 1e-6.
"""

import math
from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.core.threads import stop_if_interrupted
from spinfer.logistic._kernels import add_dense_fields, dense_products, respond
from spinfer.logistic.matrix import SPIKE, Matrix
from spinfer.logistic.regression import Regression

_FINE = 3e-4  # of the last Newton step, which leaves an error of about its square
_LONGEST = 2.0  # step, since a nearly separated likelihood is nearly flat
_FREE_RIDGE = 1e-4  # keeps finite a column that is no link, if it separates the outcomes
_CHUNK = 1024  # rows that are summed in single precision
_compiled = kernel(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nnan", "nsz"})


class Subfit(NamedTuple):
    """A fit on the columns that are no links, followed by the links in `support`.

    The Hessian (negated) and the residuals are from before the last, small, step.
    """

    support: Array
    weights: Array
    value: float  # the log-likelihood, less the penalties
    hessian: Array
    residuals: Array


class Solver:
    def __init__(self, regression: Regression) -> None:
        self.matrix, self.links = regression.matrix, regression.links
        self.up, self.down = regression.up.astype(np.float32), regression.down.astype(np.float32)
        self.observations = regression.observations
        self.free = self.matrix.width - self.links
        self._constant = regression.unconnected()[-1]
        self._spikes = self.matrix.sparse.tocsc() if self.matrix.sparse_width else None
        self._space = np.ones((self.free, self.matrix.rows), np.float32)
        self._centres, self._whitening = np.zeros(0), np.zeros((0, 0))
        if self.free > 1:
            others = self.matrix.dense[-self.free : -1]
            self._centres, self._whitening = _whiten(others, self._space[:-1])

    def unlinked(self) -> Subfit:
        start = np.zeros(self.free)
        start[-1] = self._constant
        return self.solve(np.empty(0, int), start, rough=True)

    def solve(
        self,
        support: Array,
        start: Array,
        ridge: float = 0.0,
        penalty: float = 0.0,
        rough: bool = False,
    ) -> Subfit:
        """Maximize log L - Σ (ridge w² / 2 + penalty |w|) over the links, by Newton's method.

        A `rough` fit stops at the first step of under a standard error or so.
        """
        columns, residuals = self._columns(support), np.empty_like(self.up)
        enough = max(1.0, 1e-9 * self.observations) if rough else 1e-6
        weights, move, best = start, np.zeros(len(start)), -math.inf
        for _ in range(100):
            stop_if_interrupted()
            value, hessian, step, length, gain = _newton(
                columns, self.up, self.down, weights, self.free, ridge, penalty, residuals
            )
            if value < best - 2e-6 * abs(best):
                move = move / 2
                weights = weights - move
                continue
            move, best = step if length < _LONGEST else step * (_LONGEST / length), value
            weights = weights + move
            if length <= _FINE or (gain <= enough and length < 0.3):
                return Subfit(support, weights, value + gain, hessian, residuals)
        return Subfit(support, weights - move, best, hessian, residuals)

    def gradient(self, fit: Subfit) -> Array:
        """That of the log-likelihood, for every link."""
        return self.matrix.products(fit.residuals)[: self.links]

    def expanded(self, fit: Subfit) -> Array:
        """The weights of all the regression's columns, in its own order and units."""
        weights = np.zeros(self.matrix.width)
        weights[self.links :], weights[fit.support] = np.split(fit.weights, [self.free])
        weights[self.links : -1] = weights[self.links : -1] @ self._whitening
        weights[-1] -= weights[self.links : -1] @ self._centres
        return weights

    def _columns(self, support: Array) -> Array:
        """The free columns and these links, in space that the next call overwrites."""
        width = self.free + len(support)
        if width > len(self._space):
            space = np.empty((width + 8, self.matrix.rows), np.float32)
            space[: self.free], self._space = self._space[: self.free], space
        links = self._space[self.free : width]
        if self._spikes is None:
            _gather(self.matrix.dense, support, links)
        else:
            links[:], edges = 0, self._spikes.indptr
            for column, j in zip(links, support, strict=True):
                column[self._spikes.indices[edges[j] : edges[j + 1]]] = SPIKE
        return self._space[:width]


def _whiten(columns: Array, out: Array) -> tuple[Array, Array]:
    """Fill `out` with W (columns - centres), uncorrelated and of unit variance. Returns both.

    Single precision needs that, since inputs come in any units and may be nearly collinear.
    """
    centres = columns.mean(axis=1, dtype=float)
    centred = np.subtract(columns, centres[:, None], out=np.empty_like(out))
    covariance = Matrix(centred).gram(np.full(out.shape[1], 1 / out.shape[1]))
    scales = np.sqrt(covariance.diagonal() + 1e-300)
    variances, axes = np.linalg.eigh(covariance / np.outer(scales, scales))
    distinct = variances > 1e-8
    whitening = (axes * distinct / np.sqrt(variances.clip(1e-8))).T / scales * (scales > 1e-100)
    np.matmul(whitening.astype(np.float32), centred, out=out)
    return centres, whitening


@_compiled
def _gather(columns: Array, chosen: Array, out: Array) -> None:
    """`out[:] = columns[chosen]`, without the copy between."""
    for k, j in enumerate(chosen):
        for t in range(out.shape[1]):
            out[k, t] = columns[j, t]


@_compiled
def _newton(
    columns: Array,
    up: Array,
    down: Array,
    weights: Array,
    free: int,
    ridge: float,
    penalty: float,
    residuals: Array,
) -> tuple[float, Array, Array, float, float]:
    """The penalized value and Hessian, and the step with its largest entry and expected gain."""
    value, gradient, hessian = _derivatives(columns, up, down, weights, residuals)
    for j, weight in enumerate(weights):
        precision = ridge if j >= free else _FREE_RIDGE
        value -= precision * weight**2 / 2 + (penalty * abs(weight) if j >= free else 0)
        gradient[j] -= precision * weight
        hessian[j, j] += precision + 1e-7 * hessian[j, j] + 1e-12
    step = _step(weights, gradient, hessian, free if penalty else len(weights), penalty)
    length = gain = 0.0
    for j, change in enumerate(step):
        length = max(length, abs(change))
        for i in range(len(step)):
            gain += change * hessian[j, i] * step[i] / 2
    return value, hessian, step, length, gain


@_compiled
def _step(weights: Array, gradient: Array, hessian: Array, free: int, penalty: float) -> Array:
    """To the top of the quadratic model. The first `free` weights are eliminated, and the others
    found by coordinate descent (Friedman et al., J. Stat. Softw. 33, 1)."""
    k, gradient, hessian = len(weights), gradient.copy(), hessian.copy()
    for j in range(free):
        hessian[j, j] = max(hessian[j, j], 1e-12)
        for i in range(j + 1, k):
            ratio = hessian[j, i] / hessian[j, j]
            gradient[i] -= ratio * gradient[j]
            _subtract(hessian[i, j + 1 :], ratio, hessian[j, j + 1 :])
    new = weights.copy()
    for _ in range(1000):
        largest = 0.0
        for j in range(free, k):
            slope = gradient[j] + hessian[j, j] * new[j]
            excess = abs(slope) - penalty
            value = math.copysign(excess, slope) / hessian[j, j] if excess > 0 else 0.0
            change, new[j] = value - new[j], value
            if change:
                largest = max(largest, abs(change))
                _subtract(gradient[free:], change, hessian[j, free:])
        if largest < 1e-8:
            break
    move = new - weights
    for j in range(free - 1, -1, -1):
        for other in range(j + 1, k):
            gradient[j] -= hessian[j, other] * move[other]
        move[j] = gradient[j] / hessian[j, j]
    return move


@_compiled
def _subtract(values: Array, factor: float, others: Array) -> None:
    for i in range(len(values)):
        values[i] -= factor * others[i]


@_compiled
def _derivatives(
    columns: Array, up: Array, down: Array, weights: Array, residuals: Array
) -> tuple[float, Array, Array]:
    """The log-likelihood, its gradient and its negated Hessian. Fills in the residuals."""
    k, field, curvature = len(weights), np.zeros_like(up), np.empty_like(up)
    add_dense_fields(field, columns, weights)
    value, hessian = 0.0, np.zeros((k + 3, k + 3))
    for first in range(0, len(up), _CHUNK):
        rows = slice(first, first + _CHUNK)
        value += respond(field[rows], up[rows], down[rows], residuals[rows], curvature[rows])
        _add_gram(columns, rows, curvature[rows], hessian)
    for j in range(k):
        hessian[:j, j] = hessian[j, :j]
    gradient = dense_products(columns, residuals, np.array([0, len(up)]))[0]
    return value, gradient, hessian[:k, :k].copy()


@_compiled
def _add_gram(columns: Array, rows: slice, weights: Array, gram: Array) -> None:
    """The lower triangle, in tiles of 3 × 3 sums that stay in registers. `gram` has a margin."""
    last = len(columns) - 1
    for j in range(0, last + 1, 3):
        x, y, z = columns[j, rows], columns[min(j + 1, last), rows], columns[min(j + 2, last), rows]
        for i in range(0, j + 1, 3):
            a = columns[i, rows]
            b, c = columns[min(i + 1, last), rows], columns[min(i + 2, last), rows]
            xa = xb = xc = ya = yb = yc = za = zb = zc = np.float32(0)
            for t in range(len(weights)):
                wa, wb, wc = weights[t] * a[t], weights[t] * b[t], weights[t] * c[t]
                xa, xb, xc = xa + x[t] * wa, xb + x[t] * wb, xc + x[t] * wc
                ya, yb, yc = ya + y[t] * wa, yb + y[t] * wb, yc + y[t] * wc
                za, zb, zc = za + z[t] * wa, zb + z[t] * wb, zc + z[t] * wc
            for n, total in enumerate((xa, xb, xc, ya, yb, yc, za, zb, zc)):
                gram[j + n // 3, i + n % 3] += total
