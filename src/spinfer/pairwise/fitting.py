"""Fit the pairwise model to a table of answers by any method."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import ndtri

from spinfer import methods
from spinfer.core import limits
from spinfer.core.arrays import Array, listed, widen
from spinfer.core.network import FALSE_DISCOVERY_RATE, Network, Pairs, Scale, q_values
from spinfer.core.result import NoEstimate
from spinfer.pairwise import patterns
from spinfer.pairwise.answers import Answers, checked
from spinfer.pairwise.estimate import Parameters
from spinfer.pairwise.model import Model

if TYPE_CHECKING:
    from spinfer.pairwise.held_out import HeldOutRows

_POWER = 0.8


class Fit(Network):
    """Estimated couplings J, symmetric with a zero diagonal, and fields h, for spins of ±1.

    `shrunken` is the best guess at J, which `model` uses. `input_weights` has shape (N, K). The
    errors are None for a method that has none. `rows` counts the rows used.
    """

    def __init__(self, data: Answers, method: str, **options: Any) -> None:
        entry = methods.find("pairwise", method, options, inputs=bool(data.inputs.names))
        self.data, self.method, self._options = data, method, entry.checked(options)
        self.names, self.input_names, self.rows = data.names, data.inputs.names, len(data.spins)
        self.varying, self.cluster_names = data.varying(), data.rows.cluster_names
        self.observations, self.notes = data.weights.sum(), _notes_on_units(data)
        if self.varying.sum() < 2:
            raise NoEstimate(f"{'; '.join(self.notes)}; at least two units must vary")
        self._fitted = fitted = data.of_units(self.varying)
        patterns.refuse_constant_sums(fitted)
        found = entry.load()(fitted, **self._options)
        self._apart, self._errors = ~fitted.together(), found.errors
        self.best_guess: Parameters = found.shrunken or found.parameters  # of the varying units
        self.notes += _notes_on_pairs(fitted, self._apart)
        self.notes += _notes_on_rows(data, has_errors=found.errors is not None)

        self.J = self._of_pairs(found.parameters.J)
        self.shrunken = self._of_pairs(self.best_guess.J) if found.shrunken else self.J
        reported = data.inputs.reported
        self.input_weights, self.h = self._of_units(found.parameters.terms @ reported.T)
        self._shrunken_h = self._of_units(self.best_guess.terms @ reported.T)[1]
        self.J_se = self.h_se = self.input_weights_se = None
        if found.errors is not None:
            self.J_se = self._of_pairs(found.errors.J)
            self.input_weights_se, self.h_se = self._of_units(found.errors.reported)

    @property
    def model(self) -> Model:
        """With inputs, it is the model at their first levels and at numbers of zero."""
        if np.isnan(self.J).any() or np.isnan(self.h).any():
            raise NoEstimate(f"the fit is not a whole model: {'; '.join(self.notes)}")
        return Model(self.shrunken, self._shrunken_h)

    @cached_property
    def held_out(self) -> HeldOutRows:
        from spinfer.pairwise.held_out import cross_validate

        return cross_validate(self.data, self.method, self._options)

    def parameters(self) -> dict[str, tuple[Array, Array | None]]:
        found = {"J": (self.J, self.J_se), "h": (self.h, self.h_se)}
        if self.shrunken is not self.J:
            found |= {"shrunken J": (self.shrunken, None), "shrunken h": (self._shrunken_h, None)}
        for k, name in enumerate(self.input_names):
            errors = None if self.input_weights_se is None else self.input_weights_se[:, k]
            found[f"input {name}"] = self.input_weights[:, k], errors
        return found

    def pairs(self) -> Pairs:
        i, j = np.triu_indices(len(self.names), 1)
        errors = p = np.full(len(i), np.nan)
        if self._errors is not None:
            errors, p = (self._of_pairs(each)[i, j] for each in (self._errors.J, self._errors.p))
        return Pairs(i, j, self.J[i, j][:, None], errors[:, None, None] ** 2, p)

    def summary(self) -> list[str]:
        title = f"Pairwise fit by {self.method}: {len(self.names):,} units, {self.rows:,} rows"
        lines = [title + (f", given {listed(self.input_names, 3)}" if self.input_names else "")]
        lines += self.link_lines()
        if self._errors is not None:
            lines.append(
                f"Weak links may be missed: these rows show one {_POWER:.0%} of the time if |J| is"
                f" {self._smallest_shown():.2g}, for a typical pair."
            )
        return lines

    @property
    def measured(self) -> tuple[str, ...]:
        return tuple(np.array(self.names)[self.data.spins.any(axis=0)].tolist())

    def comparable(self, names: tuple[str, ...], fits: Sequence[Network]) -> Network:
        """A link is given all the other units, so a fit with more of them is made again."""
        if names == self.names:
            return self
        units = np.array([self.names.index(name) for name in names])
        return Fit(self.data.of_units(units), self.method, **self._options)

    def influences(self) -> Array:
        assert self._errors is not None
        assert self.cluster_names is not None
        i, j = np.triu_indices(len(self.names), 1)
        limits.check_memory(20 * len(self.cluster_names) * len(i), "a paired contrast")
        return widen(self._errors.influences(), self.varying[i] & self.varying[j], (1,))[..., None]

    def scale_along(self, pattern: Array) -> Scale:
        from spinfer.pairwise import terms
        from spinfer.pairwise.design import design_of

        matrix = np.zeros(self.J.shape)
        matrix[np.triu_indices(len(matrix), 1)] = pattern[:, 0]
        matrix = (matrix + matrix.T)[np.ix_(self.varying, self.varying)]
        return terms.scale_along(design_of(self._fitted).filled_by(*self.best_guess), matrix)

    def _smallest_shown(self) -> float:
        """At the median error, and at the level that the next link would have to pass."""
        pairs = self.pairs()
        found = (q_values(pairs.p) < FALSE_DISCOVERY_RATE).sum()
        level = FALSE_DISCOVERY_RATE * min((found + 1) / max(np.isfinite(pairs.p).sum(), 1), 1)
        return float((ndtri(_POWER) - ndtri(level / 2)) * self.typical_error)

    def _of_pairs(self, values: Array) -> Array:
        matrix = widen(np.where(self._apart, np.nan, values), self.varying, (0, 1))
        np.fill_diagonal(matrix, 0)
        return matrix

    def _of_units(self, reported: Array) -> tuple[Array, Array]:
        reported = widen(reported, self.varying, (0,))
        return reported[:, :-1], reported[:, -1]


def fit(
    answers: Any,
    method: str = methods.DEFAULT["pairwise"],
    *,
    weights: Any = None,
    clusters: Any = None,
    names: Iterable[object] | None = None,
    inputs: Any = None,
    **options: Any,
) -> Fit:
    """Estimate J and h from an (M, N) array or DataFrame of 0/1 or -1/+1.

    A missing answer is NaN or masked, and its row is kept. Whole `weights` count rows, and others
    are sampling weights. `clusters` labels rows that may depend on each other; without it, errors
    allow for any runs of consecutive rows. `inputs` has a column for each covariate, of numbers or
    of levels (text or categories). Method lasso takes the option `penalty`.
    """
    return Fit(checked(answers, weights, clusters, names, inputs), method, **options)


def _notes_on_units(data: Answers) -> tuple[str, ...]:
    answered = np.count_nonzero(data.spins, axis=0) > 0
    reasons = {"constant": answered & ~data.varying(), "never answered": ~answered}
    return tuple(
        f"unit {data.listed(units)}: {why}, so it has no field or couplings"
        for why, units in reasons.items()
        if units.any()
    )


def _notes_on_pairs(data: Answers, apart: Array) -> tuple[str, ...]:
    notes = []
    if twins := patterns.twins(data):
        pairs = listed(f"{name} duplicates {twin}" for name, twin in twins)
        notes.append(f"unit {pairs}, which hides the links of both; drop one of them")
    if apart.any():
        notes.append(f"{data.listed_pairs(apart)}: never answered in the same row")
    return tuple(notes)


def _notes_on_rows(data: Answers, has_errors: bool) -> tuple[str, ...]:
    notes = data.rows.notes if has_errors else ()
    if data.rows.kind == "probabilities":
        return ("the weights give every state a probability, so they stand for an endless sample",)
    if data.rows.kind == "counts" and data.weights.max() > 1:
        return (
            f"the weights are whole numbers, so they count {data.weights.sum():,.0f} rows;"
            " if they are sampling weights, divide them by their sum",
            *notes,
        )
    return notes
