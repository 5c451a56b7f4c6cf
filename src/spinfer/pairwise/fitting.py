"""Fit the pairwise model to a table of answers by any method."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import ndtr

from spinfer import methods
from spinfer.core.arrays import Array, listed
from spinfer.core.network import Network, Pairs
from spinfer.core.result import NoEstimate
from spinfer.pairwise.answers import Answers, checked
from spinfer.pairwise.model import Model


class Fit(Network):
    """Estimated couplings J, symmetric with a zero diagonal, and fields h, for spins of ±1.

    `J_se` and `h_se` are None for a method without errors. `rows` counts the rows used.
    """

    def __init__(self, data: Answers, method: str, **options: Any) -> None:
        chosen = methods.find("pairwise", method, options)
        self.method, self.names, self.rows = method, data.names, len(data.spins)
        self.notes, varying = data.notes, data.varying()
        if not varying.all():
            constant = f"unit {data.listed(~varying)}: constant, so it has no field or couplings"
            if varying.sum() < 2:
                raise NoEstimate(f"{constant}; at least two units must vary")
            self.notes += (constant,)
            data = data.of_units(varying)
        if twins := data.twins():
            pairs = listed(f"{name} duplicates (or mirrors) {twin}" for name, twin in twins)
            self.notes += (f"unit {pairs}, which hides the links of both; drop one of them",)
        found = chosen.load()(data, **chosen.checked(options))
        self.notes += found.notes
        apart = ~data.together()
        if apart.any():
            self.notes += (f"{data.listed_pairs(apart)}: never answered in the same row",)

        def placed(values: Array) -> Array:
            matrix = np.full((len(varying),) * 2, np.nan)
            matrix[np.ix_(varying, varying)] = np.where(apart, np.nan, values)
            return matrix

        self.J, self.h = _split(placed(found.J + np.diag(found.h)))
        self.J_se = self.h_se = self._p = None
        if found.errors is not None:
            self.J_se, self.h_se = _split(placed(found.errors))
            wald = 2 * ndtr(-np.abs(found.J) / found.errors)
            self._p = placed(wald if found.p is None else found.p)

    @property
    def model(self) -> Model:
        if np.isnan(self.J).any() or np.isnan(self.h).any():
            raise NoEstimate(f"the fit is not a whole model: {'; '.join(self.notes)}")
        return Model(self.J, self.h)

    def parameters(self) -> dict[str, tuple[Array, Array | None]]:
        return {"J": (self.J, self.J_se), "h": (self.h, self.h_se)}

    def pairs(self) -> Pairs:
        i, j = np.triu_indices(len(self.names), 1)
        unknown = np.full(len(i), np.nan)
        errors, p = (unknown if each is None else each[i, j] for each in (self.J_se, self._p))
        return Pairs(i, j, self.J[i, j][:, None], errors[:, None, None] ** 2, p)

    def summary(self) -> list[str]:
        title = f"Pairwise fit by {self.method}: {len(self.names):,} units, {self.rows:,} rows"
        return [title, *self.link_lines("–")]


def fit(
    answers: Any,
    method: str = methods.DEFAULT["pairwise"],
    *,
    weights: Any = None,
    clusters: Any = None,
    names: Iterable[object] | None = None,
    **options: Any,
) -> Fit:
    """Estimate J and h from an (M, N) array or DataFrame of 0/1 or -1/+1.

    A missing answer is NaN or masked, and its row is kept. Whole `weights` count rows, and others
    are sampling weights. `clusters` labels rows that may depend on each other; without it, errors
    allow for runs of consecutive rows. Method lasso takes the option `penalty`.
    """
    return Fit(checked(answers, weights, clusters, names), method, **options)


def _split(matrix: Array) -> tuple[Array, Array]:
    """The matrix with a zero diagonal, and its diagonal."""
    diagonal = matrix.diagonal().copy()
    np.fill_diagonal(matrix, 0)
    return matrix, diagonal
