"""What a missing answer adds to the field of the others in its row.

Summing the law over a missing spin j leaves on unit i the field atanh(tanh J_ij tanh g), where g is
the field on j in the absence of i. That is exact unless missing spins are coupled to each other,
which is allowed for to second order in their couplings.
"""

import math

import numpy as np

from spinfer.core.arrays import Array

_PASSES = 4  # of the fields between the missing spins of a row
_NEARLY_ONE = np.float32(1 - 1e-6)
_CHUNK = 100_000  # values at a time, which then stay in cache
_FAINT = np.float32(1e-6)  # stands for a coupling of zero, by which we cannot divide


class Gaps:
    """The missing answers of a table, in which they are 0, under the couplings J.

    The fields h have shape (M, N), or (1, N) if they are the same in every row.
    """

    def __init__(self, spins: Array, J: Array, h: Array) -> None:
        self._spins, self._J = np.ascontiguousarray(spins.T), J.astype(np.float32)
        self._missing, self._transfer = self._spins == 0, np.tanh(self._J)
        field = from_known = self._J @ self._spins + h.T.astype(np.float32)
        mean = np.zeros_like(field)
        for _ in range(_PASSES):  # with Onsager's term, as in Thouless, Anderson & Palmer (1977)
            earlier, mean = mean, np.tanh(field) * self._missing
            echo = self._transfer**2 @ (self._missing - mean**2) * earlier
            field = from_known + self._transfer @ mean - echo
        self._field, self._filled = field, np.where(self._missing, np.tanh(field), self._spins)

    def columns(self, i: int) -> Array:
        """The table, one row a unit, with the x in each gap for which J_ij x is its field on i.

        Unit i's own answer is taken out of the fields, or it would help to predict itself.
        """
        near = np.flatnonzero(self._J[i])
        reached = np.union1d(near, np.flatnonzero(self._J[near].any(axis=0)))
        J = self._J[i, reached, None]
        field = self._field[reached] - J * self._spins[i]
        change = np.tanh(field[J[:, 0] != 0]) - self._filled[near]
        field += self._transfer[np.ix_(reached, near)] @ (change * self._missing[near])
        J = np.maximum(np.abs(J), _FAINT)
        stand_ins = _pull(np.tanh(J), field) / J
        columns = self._filled.copy()
        columns[reached] = np.where(self._missing[reached], stand_ins, self._spins[reached])
        return columns

    def pulls(self) -> Array:
        """Σ_j J_ij x_j over each row's gaps, for every unit i at once, shape (M, N).

        Rows with equally many gaps go together, so the cost follows the gaps and not the units.
        """
        (N, M), counts = self._spins.shape, self._missing.sum(axis=0)
        pulls = np.zeros((M, N), np.float32)
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            size = math.ceil(_CHUNK / (count * N))
            for rows in np.split(alike, range(size, len(alike), size)):
                gaps = np.nonzero(self._missing[:, rows].T)[1].reshape(len(rows), count)
                places = gaps[:, :, None], rows[:, None, None]
                field = self._field[places] - self._J[gaps] * self._spins.T[rows, None]
                between = self._transfer[gaps[:, :, None], gaps[:, None, :]]
                field += between @ (np.tanh(field) - self._filled[places])
                pulls[rows] = _pull(self._transfer[gaps], field).sum(axis=1)
        return pulls


def _pull(transfer: Array, field: Array) -> Array:
    return np.asarray(np.arctanh(transfer * _NEARLY_ONE * np.tanh(field)))


def fields(spins: Array, J: Array, h: Array) -> Array:
    """The field on every answer from the rest of its row."""
    return spins @ J + h + (0 if spins.all() else Gaps(spins, J, h).pulls())
