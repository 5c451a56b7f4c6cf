"""Each unit's answer as a logistic regression on the rest of its row."""

from dataclasses import dataclass, replace

import numpy as np

from spinfer.core.arrays import Array
from spinfer.logistic import joint_ridge
from spinfer.logistic.design import Design, Label
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression
from spinfer.pairwise.answers import Answers
from spinfer.pairwise.gaps import Gaps, fields


@dataclass(frozen=True, kw_only=True)
class AnswerDesign(Design):
    """A unit's regression has the other units, the inputs' numbers, the constant and the levels."""

    data: Answers
    gaps: Gaps | None = None
    offsets: Array | None = None  # (N, M)

    def regression(self, target: int) -> Regression:
        N, dense = self.targets, self.matrix.dense
        units = self.gaps.columns(target) if self.gaps else dense[:N]
        columns = np.concatenate([units[:target], units[target + 1 :], dense[N:]])
        offset = 0.0 if self.offsets is None else self.offsets[target]
        levels = self.data.inputs.levels
        return Regression(Matrix(columns), *self.outcomes(target), N - 1, levels, offset)

    def modes(self, ridges: Array, starts: Array) -> Array:
        """About the weights of every unit's regression, under priors of these precisions."""
        N = self.targets
        offsets = np.zeros((N, 1)) if self.offsets is None else self.offsets
        others = ~np.eye(N, starts.shape[1] + 1, dtype=bool)  # a unit's own column stays at 0
        ridge, start = np.full(others.shape, np.inf), np.zeros(others.shape)
        ridge[others], start[others] = ridges.ravel(), starts.ravel()
        found = joint_ridge.modes(self, self.data.inputs.levels, offsets, ridge, start)
        return found[others].reshape(starts.shape)

    def filled_by(self, J: Array, terms: Array) -> AnswerDesign:
        """With each missing answer stood in for as this model has it."""
        if self.data.complete:
            return self
        return replace(self, gaps=Gaps(self.data.spins, J, self.data.inputs.fields(terms)))

    def offset_by(self, J: Array, terms: Array) -> AnswerDesign:
        """With the pull of the missing answers, as this model has it, as a known offset.

        A coupling is then fitted only to the rows that have both answers. In the others its
        stand-in follows from the remaining columns, and would compete with them.
        """
        if self.data.complete:
            return self
        spins, h = self.data.spins, self.data.inputs.fields(terms)
        centres = np.where(spins == 0, self.data.means(), spins)
        dense = np.vstack([centres.T, self.matrix.dense[self.targets :]], dtype=np.float32)
        offsets = np.ascontiguousarray((fields(spins, J, h) - h - centres @ J).T)
        return replace(self, matrix=Matrix(np.ascontiguousarray(dense)), offsets=offsets)

    def symmetric(self, weights: Array, J: Array) -> Array:
        """Each unit's terms when J takes the place of the couplings among its `weights`."""
        own, terms = np.split(weights, [self.targets - 1], axis=1)
        terms = terms.copy()
        terms[:, len(self.data.inputs.numbers)] += (square(own) - J) @ self.data.means()
        return terms


def design_of(data: Answers) -> AnswerDesign:
    spins, numbers = np.ascontiguousarray(data.spins.T), data.inputs.numbers
    N, M = spins.shape
    dtype = np.float32 if len(numbers) else np.int8
    matrix = Matrix(np.vstack([spins, numbers, np.ones(M)], dtype=dtype, casting="unsafe"))
    labels = [Label(unit) for unit in range(N)]
    labels += [Label(input=name) for name in data.inputs.names[: len(numbers)]]
    up, down = spins > 0, spins < 0
    if (data.weights != 1).any():
        up, down = up * data.weights, down * data.weights
    return AnswerDesign(matrix, labels, up, down, data=data)


def square(values: Array) -> Array:
    """From each unit's values for the other units, an (N, N) matrix with a zero diagonal."""
    matrix = np.zeros((len(values),) * 2)
    matrix[~np.eye(len(values), dtype=bool)] = np.ravel(values)
    return matrix


def of_others(matrix: Array) -> Array:
    """The reverse, with shape (N, N - 1)."""
    return matrix[~np.eye(len(matrix), dtype=bool)].reshape(len(matrix), -1)


def both_ends(values: Array) -> Array:
    """The mean of each link's values at its two ends, as a symmetric matrix."""
    matrix = square(values)
    return (matrix + matrix.T) / 2
