"""Many spins' logistic regressions at once, by matrix products.

Every spin's Hessian is close to a multiple of C, so C⁻¹ preconditions them all. Each round takes
one gradient in double precision, and from there follows only its *change*, in single precision.
That halves the cost of the products, and loses no accuracy in the end.
"""

import numpy as np
from scipy.linalg import lapack

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.kinetic.design import Design
from spinfer.kinetic.regression import factorize

_TOLERANCE = 1e-8  # on the root mean square of the change still due in a spin's fields
_GAIN = 3e-5  # by which one round may shrink the gradient before rounding takes over
_SUSPECT = 7.0  # a field this large may be on its way to infinity


class Solver:
    def __init__(self, design: Design) -> None:
        self.design, n = design, len(design.data)
        self.inputs = design.inputs.astype(float)
        spins, root = self.inputs[:-1], np.sqrt(design.counts)
        self.mean = spins @ design.counts / n
        spins -= self.mean[:, None]
        spins *= root
        upper = np.triu(lapack.dpotri(factorize(spins @ spins.T, design.data))[0])
        spins /= root
        self.precision = np.eye(len(self.inputs)) / n
        self.precision[:-1, :-1] = upper + np.triu(upper, 1).T
        self.single = self.inputs.astype(np.float32)

    def solve(self, spins: slice) -> tuple[Array, Array]:
        """These spins' rows of J followed by h, and which of them are certainly the maximum."""
        up, down = self.design.up[spins], self.design.down[spins]
        seen, n = up + down, len(self.design.data)
        weights, settled = np.zeros((len(up), len(self.inputs))), np.zeros(len(up), bool)
        ups, downs = up.sum(axis=1), down.sum(axis=1)
        weights[:, -1] = np.log((ups + 0.5) / (downs + 0.5)) / 2
        # Steps at which a spin is absent may be the only ones that tell its inputs apart.
        active = np.flatnonzero(ups + downs == n)
        for _ in range(3):
            field = weights[active] @ self.inputs
            modest = np.maximum(field.max(axis=1), -field.min(axis=1)) < _SUSPECT
            anchor = np.tanh(field, out=field).astype(np.float32)
            field *= seen[active]
            field += down[active]
            gradient = np.subtract(up[active], field, out=field) @ self.inputs.T
            change, done = self._round(gradient, anchor, seen[active].astype(np.float32))
            weights[active] += change
            done &= np.abs(change).max(axis=1) < 0.01  # so that `modest` still holds
            settled[active[done & modest]] = True
            active = active[modest & ~done]
            if not len(active):
                break
        weights[:, -1] -= weights[:, :-1] @ self.mean
        return weights, settled

    def _round(self, start: Array, anchor: Array, seen: Array) -> tuple[Array, Array]:
        """The change of the weights from a gradient `start`, where tanh(field) was `anchor`."""
        n, rows = len(self.design.data), np.arange(len(start))
        change, converged = np.zeros_like(start), np.zeros(len(start), bool)
        shift, work, bend = np.zeros((3, *anchor.shape), np.float32)
        direction, last, last_size = np.zeros_like(start), start, np.full(len(start), np.inf)
        for iteration in range(20 + start.shape[1] // 2):  # beyond, Newton's method is cheaper
            total = _respond(rows, anchor, seen, np.tanh(shift, out=work), bend)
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
            steps = _move(rows, np.vecdot(last, direction), bend, work, shift)
            change[rows] += steps[:, None] * direction
        return change, converged


@kernel(nogil=True, fastmath=True, error_model="numpy")
def _respond(rows: Array, anchor: Array, seen: Array, work: Array, bend: Array) -> Array:
    """Turn tanh(shift) into the change of the response, by tanh's addition formula.

    Also fills in each past's curvature, and returns its sum.
    """
    one, totals = np.float32(1), np.empty(len(rows))
    for place, row in enumerate(rows):
        total = np.float32(0)
        for t in range(work.shape[1]):
            before, tau = anchor[row, t], work[place, t]
            rise = (one - before * before) * tau / max(one + before * tau, np.float32(1e-7))
            work[place, t] = seen[row, t] * rise
            bend[row, t] = seen[row, t] * max(one - (before + rise) ** 2, np.float32(1e-7))
            total += bend[row, t]
        totals[place] = total
    return totals


@kernel(nogil=True, fastmath=True, error_model="numpy")
def _move(rows: Array, slopes: Array, bend: Array, move: Array, shift: Array) -> Array:
    """Newton's step along each direction, cut short where the curvature would change much."""
    steps = np.empty(len(rows))
    for place, row in enumerate(rows):
        curvature, size = np.float32(1e-37), move[place].view(np.int32)
        largest = np.int32(0)  # compared as bits, since a maximum of floats is not vectorized
        for t in range(move.shape[1]):
            curvature += bend[row, t] * move[place, t] * move[place, t]
            largest = max(largest, np.int32(size[t] & 0x7FFFFFFF))
        longest = 2 / (np.int32(largest).view(np.float32) + 1e-30)
        steps[place] = step = np.float32(min(max(slopes[place] / curvature, -longest), longest))
        for t in range(move.shape[1]):
            shift[place, t] += step * move[place, t]
    return steps
