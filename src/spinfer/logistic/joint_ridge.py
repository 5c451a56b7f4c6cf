"""Many targets' regressions under normal priors at once, by matrix products.

A step of conjugate gradients costs a target rows × columns, and Newton's costs rows × columns².
So this finds the start from which `ridge.fit` needs a single Hessian. The directions are Polak and
Ribière's (Nocedal & Wright, Numerical Optimization, section 5.2).
"""

import math
from typing import Any

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel, stop_if_interrupted
from spinfer.logistic.design import Design

_TOLERANCE = 3e-4  # standard errors, by which any one weight would still move
_MOST_STEPS = 100
_LONGEST = 2.0  # change of a field in one step, past which the curvature no longer holds
_BLOCK = 128  # targets
_TINY = 1e-30


def modes(design: Design, levels: Any, offsets: Array, ridge: Array, start: Array) -> Array:
    """Each target's weights on the dense columns and then the levels, in single precision.

    `offsets` are known parts of the fields, and `ridge` holds the precisions of the priors. All
    have a row for each target. A weight whose precision is infinite stays at its start.
    """
    columns, down = _Columns(design.matrix.dense, levels), design.down
    assert down is not None

    def of_block(targets: Array) -> Array:
        each = (design.up, down, offsets, ridge, start)
        return _climb(columns, *(values[targets].astype(np.float32) for values in each))

    blocks = np.array_split(np.arange(design.targets), math.ceil(design.targets / _BLOCK))
    return np.concatenate(in_parallel(of_block, blocks, "fitting roughly"), dtype=float)


class _Columns:
    def __init__(self, dense: Array, levels: Any) -> None:
        self.dense, self.constant = dense.astype(np.float32), len(dense) - 1
        self.squares = np.square(self.dense)
        self.levels = None if levels is None else levels.astype(np.float32)

    def fields(self, weights: Array) -> Array:
        of_dense, of_levels = np.hsplit(weights, [len(self.dense)])
        fields = of_dense @ self.dense
        return fields if self.levels is None else fields + of_levels @ self.levels.T

    def products(self, values: Array, squared: bool = False) -> Array:
        products = values @ (self.squares if squared else self.dense).T
        return products if self.levels is None else np.hstack([products, values @ self.levels])


class _Preconditioner:
    """The inverse of each target's Hessian, if its centred columns were uncorrelated."""

    def __init__(self, columns: _Columns, curvature: Array, ridge: Array) -> None:
        self.constant, sums = columns.constant, columns.products(curvature)
        self.means = sums / (sums + ridge)[:, [self.constant]]
        self.means[:, self.constant] = 0
        information = columns.products(curvature, squared=True) - self.means * sums
        self.variances = 1 / (information.clip(0) + ridge)

    def step(self, gradient: Array) -> Array:
        step = (gradient - self.means * gradient[:, [self.constant]]) * self.variances
        step[:, self.constant] -= np.vecdot(self.means, step)
        return np.asarray(step)


def _climb(
    columns: _Columns, up: Array, down: Array, offsets: Array, ridge: Array, weights: Array
) -> Array:
    seen, net, field = up + down, up - down, columns.fields(weights) + offsets
    inverse = _Preconditioner(columns, seen * (1 - np.tanh(field) ** 2), ridge)
    ridge = np.where(np.isinf(ridge), 0, ridge)
    direction = last_gradient = np.zeros_like(weights)
    last_gain = np.ones(len(weights), np.float32)
    for _ in range(_MOST_STEPS):
        stop_if_interrupted()
        mean = np.tanh(field)
        expected = seen * mean
        gradient = columns.products(net - expected) - ridge * weights
        if (gradient**2 * inverse.variances).max() < _TOLERANCE**2:
            break
        step = inverse.step(gradient)
        gain = np.vecdot(gradient, step)
        momentum = (gain - np.vecdot(last_gradient, step)).clip(0) / (last_gain + _TINY)
        direction, last_gradient, last_gain = step + momentum[:, None] * direction, gradient, gain

        shift = columns.fields(direction)
        shortening = 1 / np.abs(shift).max(axis=1, keepdims=True).clip(1)
        move, shift = shortening * direction, shortening * shift
        curvature = np.vecdot(seen - expected * mean, shift**2) + np.vecdot(ridge, move**2)
        length = (np.vecdot(gradient, move) / (curvature + _TINY)).clip(-_LONGEST, _LONGEST)
        weights += length[:, None] * move
        field += length[:, None] * shift
    return weights
