"""Each unit's answer as a logistic regression on the rest of its row."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression
from spinfer.pairwise.answers import Answers, PairwiseEstimate
from spinfer.pairwise.gaps import Gaps
from spinfer.progress import track

Found = TypeVar("Found")

_ROUNDS = 2  # of fitting a model, and filling the gaps by it


class Regressions:
    """Missing answers are filled by the model `guess`, or at first as if units were independent."""

    def __init__(self, data: Answers, guess: PairwiseEstimate | None = None) -> None:
        self.data, self.N = data, len(data.names)
        self._columns, self._gaps = np.ascontiguousarray(data.spins.T), None
        self._means = data.means()
        self.guess = guess or PairwiseEstimate(np.zeros((self.N, self.N)), np.arctanh(self._means))
        if not data.complete:
            self._gaps = Gaps(data.spins, self.guess.J, self.guess.h)

    def each(self, work: Callable[[int, Regression], Found], label: str = "fitting") -> list[Found]:
        """Do the work for each unit. Its regression has the other units, and then the constant."""

        def of_unit(i: int) -> Found:
            columns = self._gaps.columns(i) if self._gaps else self._columns
            dense = np.concatenate([columns[:i], columns[i + 1 :], np.ones_like(columns[:1])])
            own, weights = self._columns[i], self.data.weights
            up, down = weights * (own > 0), weights * (own < 0)
            return work(i, Regression(Matrix(dense), up, down, self.N - 1))

        return in_parallel(of_unit, range(self.N), label, self._columns.size > 200_000)

    def averaged(self, weights: list[Array], links: Array | bool = True) -> PairwiseEstimate:
        """The mean of the two estimates of each link. Each h makes up for the mean change."""
        own = square(weights)
        J = (own + own.T) / 2 * links
        np.fill_diagonal(J, 0)
        return PairwiseEstimate(J, own.diagonal() * (1 - self._means) + (own - J) @ self._means)


def filled(data: Answers, fit: Callable[[Regressions], PairwiseEstimate]) -> Regressions:
    """The regressions, with any gaps filled by a model that was itself fitted to them."""
    regressions = Regressions(data)
    for _ in track(range(0 if data.complete else _ROUNDS), "filling gaps"):
        regressions = Regressions(data, fit(regressions))
    return regressions


def square(rows: list[Array]) -> Array:
    """A value for each column of each regression, with the constant's on the diagonal."""
    values, matrix = np.array(rows), np.diag([row[-1] for row in rows])
    matrix[~np.eye(len(rows), dtype=bool)] = values[:, :-1].ravel()
    return matrix
