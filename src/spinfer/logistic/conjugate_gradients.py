"""Many targets' regressions on a dense design at once, by matrix products.

The method is that of conjugate gradients, with Polak and Ribière's momentum.

Every target's Hessian is close to a multiple of the columns' covariance C, so C⁻¹ preconditions
them all. Each round takes one gradient in double precision, and from there follows only its
*change*, in single precision. That halves the cost of the products, and loses no accuracy.
"""

import numpy as np
from scipy.linalg import lapack

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.core.threads import in_parallel, stop_if_interrupted
from spinfer.logistic.design import Design

_TOLERANCE = 1e-8  # on the root mean square of the change still due in a target's fields
_GAIN = 3e-5  # by which one round may shrink the gradient before rounding takes over
_LONGEST_ROUND = 40
_SUSPECT = 7.0  # a field this large may be on its way to infinity


class JointSolver:
    """`decided` marks the targets found at their maximum, and those with none, which get NaN."""

    def __init__(self, design: Design) -> None:
        assert design.down is not None
        self.design, self.up, self.down = design, design.up, design.down
        self.mean, precision = design.moments
        self.total = design.row_weights.sum()
        self.inputs = design.matrix.dense.astype(float)
        self.inputs[:-1] -= self.mean[:, None]
        self.single = self.inputs.astype(np.float32)
        self.precision = np.eye(len(self.inputs)) / self.total
        self.precision[:-1, :-1] = precision
        self.decided = np.zeros(design.targets, bool)

    def solve(self) -> Array:
        """One row of weights a target. Blocks of targets are small enough to stay in cache."""
        targets, rows = self.up.shape
        size = max(150_000 // rows, min(targets // 2, 128, 4_000_000 // rows), 8)
        blocks = [slice(first, first + size) for first in range(0, targets, size)]
        return np.concatenate(in_parallel(self._maximum, blocks, "fitting"))

    def _maximum(self, targets: slice) -> Array:
        up, down, decided = self.up[targets], self.down[targets], self.decided[targets]
        seen, weights, active = up + down, np.zeros((len(up), len(self.inputs))), np.arange(len(up))
        weights[:, -1] = np.log((up.sum(axis=1) + 0.5) / (down.sum(axis=1) + 0.5)) / 2
        for _ in range(3 + len(self.inputs) // 40):  # beyond, Newton's method is cheaper
            field = weights[active] @ self.inputs
            extreme = np.maximum(field.max(axis=1), -field.min(axis=1)) > _SUSPECT
            if extreme.any():
                wrong = (up[active] > 0) & (field <= 0) | (down[active] > 0) & (field >= 0)
                separated = ~wrong.any(axis=1)
                weights[active[separated]], decided[active[separated]] = np.nan, True
                active, field, extreme = (each[~separated] for each in (active, field, extreme))
            doubtful = extreme | (seen[active].sum(axis=1) < self.total * (1 - 1e-12))
            left_out = (np.abs(field[doubtful]) > _SUSPECT) | (seen[active[doubtful]] == 0)

            anchor = np.tanh(field, out=field).astype(np.float32)
            field *= seen[active]
            field += down[active]
            gradient = np.subtract(up[active], field, out=field) @ self.inputs.T
            change, done = self._round(gradient, anchor, seen[active].astype(np.float32))
            weights[active] += change
            done &= np.abs(change).max(axis=1) < 0.01  # so that the same rows are extreme
            decided[active[done]] = True
            for target, rows in zip(np.flatnonzero(doubtful), left_out, strict=True):
                decided[active[target]] = done[target] and self._spanned_without(rows)
            active = active[~done]
            if not len(active):
                break
        weights[:, -1] -= weights[:, :-1] @ self.mean  # for columns that are not centred
        return weights

    def _spanned_without(self, rows: Array) -> bool:
        """Whether the other rows tell all the columns apart, so that no weight can run away."""
        if rows.sum() > 2 * len(self.inputs):
            return False
        scaled = self.inputs[:, rows] * np.sqrt(self.design.row_weights[rows])
        rest = (1 - 1e-6) * np.eye(rows.sum()) - scaled.T @ self.precision @ scaled
        return not lapack.dpotrf(rest)[1] if len(rest) else True

    def _round(self, start: Array, anchor: Array, seen: Array) -> tuple[Array, Array]:
        """The change of the weights that shrinks the gradient `start` by `_GAIN`.

        tanh(field) was `anchor` there. Also gives which targets have converged.
        """
        n, rows = self.total, np.arange(len(start))
        change, converged = np.zeros_like(start), np.zeros(len(start), bool)
        shift, work, curvature = np.zeros((3, *anchor.shape), np.float32)
        direction, last, last_size = np.zeros_like(start), start, np.full(len(start), np.inf)
        for iteration in range(_LONGEST_ROUND):
            stop_if_interrupted()
            total = _respond(rows, anchor, seen, np.tanh(shift, out=work), curvature)
            gradient = start[rows] - work @ self.single.T if iteration else start
            scaled = gradient @ self.precision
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
