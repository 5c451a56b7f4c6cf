"""Many targets' regressions on a dense design at once, by matrix products.

Every target's Hessian is close to a multiple of the columns' covariance C, so C⁻¹ preconditions
them all. Each round takes one gradient in double precision, and from there follows only its
*change*, in single precision. That halves the cost of the products, and loses no accuracy.
"""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.core.threads import in_parallel, one_thread, stop_if_interrupted
from spinfer.logistic.design import Design

_TOLERANCE = 1e-8  # on the root mean square of the change still due in a target's fields
_GAIN = 3e-5  # by which one round may shrink the gradient before rounding takes over
_SUSPECT = 7.0  # a field this large may be on its way to infinity


def solve(design: Design, pseudo_count: float = 0.0) -> tuple[Array, Array]:
    """Each target's weights on the shared columns, and whether they are certainly its maximum.

    A sparse design gets NaN, since Newton's method is the faster there. With a `pseudo_count`,
    added to each outcome and its opposite, one round gives a rough answer that is always finite.
    """
    targets, rows = design.targets, design.matrix.rows
    with one_thread(design.matrix.width < 1000):
        mean, precision = design.moments
    if design.matrix.sparse_width or design.down is None:
        return np.full((targets, design.matrix.width), np.nan), np.zeros(targets, bool)
    solver = _Solver(design, mean, precision, pseudo_count)
    size = max(150_000 // rows, min(targets // 2, 64, 4_000_000 // rows), 8)
    blocks = [slice(first, first + size) for first in range(0, targets, size)]
    weights, settled = map(
        np.concatenate, zip(*in_parallel(solver.solve, blocks, "fitting"), strict=True)
    )
    return weights, settled & (design.own_columns is None and not pseudo_count)


class _Solver:
    def __init__(self, design: Design, mean: Array, precision: Array, pseudo_count: float) -> None:
        self.pseudo_count = pseudo_count
        self.design, self.mean, self.total = design, mean, design.row_weights.sum()
        self.inputs = design.matrix.dense.astype(float)
        self.inputs[:-1] -= mean[:, None]
        self.single = self.inputs.astype(np.float32)
        self.precision = np.eye(len(self.inputs)) / self.total
        self.precision[:-1, :-1] = precision

    def solve(self, targets: slice) -> tuple[Array, Array]:
        assert self.design.down is not None
        up, down = self.design.up[targets], self.design.down[targets]
        if self.pseudo_count:
            up, down = (count + self.pseudo_count * (up + down) for count in (up, down))
        seen, itself = up + down, self.design.itself[targets]
        weights, settled = np.zeros((len(up), len(self.inputs))), np.zeros(len(up), bool)
        ups, downs = up.sum(axis=1), down.sum(axis=1)
        weights[:, -1] = np.log((ups + 0.5) / (downs + 0.5)) / 2
        active = np.arange(len(up))
        for _ in range(1 if self.pseudo_count else 3):
            field = weights[active] @ self.inputs
            modest = np.maximum(field.max(axis=1), -field.min(axis=1)) < _SUSPECT
            anchor = np.tanh(field, out=field).astype(np.float32)
            field *= seen[active]
            field += down[active]
            gradient = np.subtract(up[active], field, out=field) @ self.inputs.T
            counts = seen[active].astype(np.float32)
            change, done = self._round(gradient, anchor, counts, itself[active])
            weights[active] += change
            done &= np.abs(change).max(axis=1) < 0.01  # so that `modest` still holds
            settled[active[done & modest]] = True
            active = active[modest & ~done]
            if not len(active):
                break
        weights[:, -1] -= weights[:, :-1] @ self.mean
        # Rows in which a target has no outcome may be the only ones that tell its columns apart.
        return weights, settled & (ups + downs > self.total * (1 - 1e-12))

    def _precondition(self, gradient: Array, itself: Array) -> Array:
        """C⁻¹ g, where each target's C lacks the column that is its own outcome."""
        scaled = gradient @ self.precision
        if len(rows := np.flatnonzero(itself >= 0)):
            own = itself[rows]
            share = scaled[rows, own] / self.precision[own, own]
            scaled[rows] -= share[:, None] * self.precision[own]
            scaled[rows, own] = 0
        return scaled

    def _round(
        self, start: Array, anchor: Array, seen: Array, itself: Array
    ) -> tuple[Array, Array]:
        """The change of the weights from a gradient `start`, where tanh(field) was `anchor`."""
        n, rows = self.total, np.arange(len(start))
        change, converged = np.zeros_like(start), np.zeros(len(start), bool)
        shift, work, curvature = np.zeros((3, *anchor.shape), np.float32)
        direction, last, last_size = np.zeros_like(start), start, np.full(len(start), np.inf)
        for iteration in range(20 + start.shape[1] // 2):  # beyond, Newton's method is cheaper
            stop_if_interrupted()
            total = _respond(rows, anchor, seen, np.tanh(shift, out=work), curvature)
            gradient = start[rows] - work @ self.single.T if iteration else start
            scaled = self._precondition(gradient, itself[rows])
            size = np.vecdot(gradient, scaled)
            if not iteration:
                floor = _GAIN**2 * size
            converged[rows] = size * n <= (_TOLERANCE * total) ** 2
            momentum = np.maximum(size - np.vecdot(last, scaled), 0) / last_size
            direction, last, last_size = scaled + momentum[:, None] * direction, gradient, size
            going = ~converged[rows] & (size > floor[rows])
            if not going.any():
                break
            if not going.all():
                state = (rows, direction, last, last_size, shift)
                rows, direction, last, last_size, shift = (array[going] for array in state)
                work = work[: len(rows)]
            np.matmul(direction.astype(np.float32), self.single, out=work)
            steps = _move(rows, np.vecdot(last, direction), curvature, work, shift)
            change[rows] += steps[:, None] * direction
        return change, converged


@kernel(nogil=True, fastmath=True, error_model="numpy")
def _respond(rows: Array, anchor: Array, seen: Array, work: Array, curvature: Array) -> Array:
    """Turn tanh(shift) into the change of the response, by tanh's addition formula.

    Also fills in each row's curvature, and returns its sum.
    """
    one, totals = np.float32(1), np.empty(len(rows))
    for place, row in enumerate(rows):
        total = np.float32(0)
        for t in range(work.shape[1]):
            before, tau = anchor[row, t], work[place, t]
            rise = (one - before * before) * tau / max(one + before * tau, np.float32(1e-7))
            work[place, t] = seen[row, t] * rise
            curvature[row, t] = seen[row, t] * max(one - (before + rise) ** 2, np.float32(1e-7))
            total += curvature[row, t]
        totals[place] = total
    return totals


@kernel(nogil=True, fastmath=True, error_model="numpy")
def _move(rows: Array, slopes: Array, curvature: Array, move: Array, shift: Array) -> Array:
    """Newton's step along each direction, cut short where the curvature would change much."""
    steps = np.empty(len(rows))
    for place, row in enumerate(rows):
        along, size = np.float32(1e-37), move[place].view(np.int32)
        largest = np.int32(0)  # compared as bits, since a maximum of floats is not vectorized
        for t in range(move.shape[1]):
            along += curvature[row, t] * move[place, t] * move[place, t]
            largest = max(largest, np.int32(size[t] & 0x7FFFFFFF))
        longest = 2 / (np.int32(largest).view(np.float32) + 1e-30)
        steps[place] = step = np.float32(min(max(slopes[place] / along, -longest), longest))
        for t in range(move.shape[1]):
            shift[place, t] += step * move[place, t]
    return steps
