"""Fit the KIM to a history by any method."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from spinfer import methods
from spinfer.core.arrays import Array, listed, widen
from spinfer.core.network import Network, Pairs
from spinfer.core.result import NoEstimate
from spinfer.kinetic.design import explain
from spinfer.kinetic.estimate import Errors
from spinfer.kinetic.models import KIM
from spinfer.kinetic.transitions import Transitions, transitions
from spinfer.logistic.design import Redundant

if TYPE_CHECKING:
    from spinfer.kinetic.validation import HeldOut

_CONSTANT = "constant, so no method can estimate its field or its couplings"


class Fit(Network):
    """Estimated couplings J, where J[i, j] is the effect of spin j on spin i, and fields h.

    `J_by_lag` has shape (lags, N, N), and J is its sum. `input_weights` has shape (N, K).
    `steps` counts the steps fitted, and `adjustments` says what else the fit allowed for.
    """

    directed = True

    def __init__(self, data: Transitions, method: str, **options: Any) -> None:
        entry = methods.find("kinetic", method, options, inputs=bool(data.input_names))
        entry.check_size(method, lags=data.lags)
        self.given, self.method, self._options = data, method, entry.checked(options)
        self.varying, kept = without_constant(data)
        try:
            self.estimate = found = entry.load()(kept, **self._options)  # of the varying spins
        except Redundant as redundant:
            raise explain(redundant, kept) from None
        self.data = data = data.with_lags(found.J.size // kept.N**2)
        self.names, self.input_names, self.steps = data.names, data.input_names, len(data)
        self.observations = self.steps
        self._prints_errors = not found.slow_errors
        self._computed: list[Errors] = []  # shared with copies
        self.notes = notes_on(data.names, {_CONSTANT: ~self.varying})
        self.notes += notes_on(kept.names, found.failures)
        self.adjustments = found.adjustment.description if found.adjustment else ()
        self.J_by_lag = widen(found.J.reshape(-1, kept.N, kept.N), self.varying, (1, 2))
        self.J = self.J_by_lag[0] if data.lags == 1 else self.J_by_lag.sum(axis=0)
        self.h = widen(found.h, self.varying, (0,))
        weights = np.empty((kept.N, 0)) if found.input_weights is None else found.input_weights
        self.input_weights = widen(weights, self.varying, (0,))

    @property
    def J_se(self) -> Array | None:
        """Standard errors; None unless the method is adjusted or likelihood."""
        return None if self._errors is None else np.sqrt(self._errors.covariance.sum(axis=(2, 3)))

    @property
    def h_se(self) -> Array | None:
        return None if self._errors is None else self._errors.h

    @property
    def input_weights_se(self) -> Array | None:
        return None if self._errors is None else self._errors.inputs

    @property
    def model(self) -> KIM:
        if self.notes:
            raise NoEstimate(f"the fit is not a whole model: {'; '.join(self.notes)}")
        J = self.J if len(self.J_by_lag) == 1 else self.J_by_lag
        return KIM(J, self.h, self.input_weights if self.input_names else None)

    def with_errors(self, wanted: bool | None) -> Fit:
        """This fit with its errors, without them, or (None) with them unless they take minutes."""
        fit = self._copy()
        fit._prints_errors = self._prints_errors if wanted is None else wanted
        if not fit._prints_errors:
            fit._errors = None
        return fit

    def without_links(self, pairs: Iterable[tuple[str, str]], why: str) -> Fit:
        """This fit with NaN for the couplings within these pairs of units, and a note."""
        fit = self._copy()
        fit.J_by_lag = self.J_by_lag.copy()
        for pair in pairs:
            a, b = map(self.names.index, pair)
            fit.J_by_lag[:, [a, b], [b, a]] = np.nan
            fit.notes += (f"units {' and '.join(pair)} get no link: {why}",)
        fit.J = fit.J_by_lag.sum(axis=0)
        if self.__dict__.get("_errors"):
            del fit._errors  # to be masked again
        return fit

    def _copy(self) -> Fit:
        fit = copy(self)
        vars(fit).pop("shrunken", None)
        return fit

    @cached_property
    def held_out(self) -> HeldOut:
        from spinfer.kinetic.validation import hold_out

        return hold_out(self)

    def repeated_on(self, data: Transitions) -> Fit:
        """By the same method, from the start."""
        return Fit(data, self.method, **self._options)

    @property
    def measured(self) -> tuple[str, ...]:
        return tuple(name for unit, name in enumerate(self.names) if self.data.series(unit).any())

    def comparable(self, names: tuple[str, ...], fits: Sequence[Any]) -> Network:
        """A link is given all the other units and lags, so a fit with others is made again."""
        lags = max(fit.data.lags for fit in fits)
        if (names, lags) == (self.names, self.data.lags):
            return self
        data = self.given.select(np.array([self.names.index(name) for name in names]))
        return self.repeated_on(replace(data.with_lags(lags), lags_are_free=False))

    def influences(self) -> Array:
        if self._errors is None or self._errors.influences is None:
            return super().influences()
        influences = widen(self._errors.influences, self.varying, (1, 2))
        return influences[:, ~np.eye(len(self.names), dtype=bool)]

    def pairs(self) -> Pairs:
        target, source = np.nonzero(~np.eye(len(self.names), dtype=bool))
        couplings = self.J_by_lag[:, target, source].T
        if self._errors is None:
            unknown = np.full((*couplings.shape, couplings.shape[1]), np.nan)
            return Pairs(target, source, couplings, unknown, unknown[:, 0, 0])
        covariance, p = self._errors.covariance[target, source], self._errors.p[target, source]
        return Pairs(target, source, couplings, covariance, p)

    def parameters(self) -> dict[str, tuple[Array, Array | None]]:
        found = {"J": (self.J, self.J_se), "h": (self.h, self.h_se)}
        for lag, J in enumerate(self.J_by_lag if len(self.J_by_lag) > 1 else ()):
            errors = self._errors and np.sqrt(self._errors.covariance[:, :, lag, lag])
            found[f"J at lag {lag + 1}"] = J, errors
        for k, name in enumerate(self.input_names):
            errors = self._errors and self._errors.inputs[:, k]
            found[f"input {name}"] = self.input_weights[:, k], errors
        return found

    def summary(self) -> list[str]:
        size = f"{len(self.names):,} units, {self.steps:,} steps"
        if self.data.lags > 1 or (self.given.lags_are_free and self.method == "adjusted"):
            size += f", {self.data.lags} lag{'s' * (self.data.lags > 1)}"
        lines = [f"Kinetic Ising fit by {self.method}: {size}"]
        if self.data.lags > self.given.lags:
            lines.append(f"It took the lags 1 to {self.data.lags}, as some links act that late.")
        if self.adjustments:
            lines.append(f"Adjusted for {'; '.join(self.adjustments)}.")
        elif self.estimate.adjustment:
            lines.append("The data call for no adjustment for history or for shared activity.")
        if self.data.lags > 1:
            lines.append("J is the sum over the lags, and a test is of all of them.")
        lines += self.with_errors(None).link_lines()
        if self.estimate.adjustment:
            lines += self.estimate.adjustment.cautions
        ranges = {"Self-couplings": self.J.diagonal(), "fields": self.h}
        ranges[f"weights of {listed(self.input_names, 3)}"] = self.input_weights
        if spans := [_span(*each) for each in ranges.items() if np.isfinite(each[1]).any()]:
            lines.append("; ".join(spans) + ".")
        return lines

    @cached_property
    def _errors(self) -> Errors | None:
        """Computed when first asked for, and NaN wherever the estimate is."""
        if self.estimate.errors is None:
            return None
        if not self._computed:
            errors = self.estimate.errors
            self._computed.append(errors() if callable(errors) else errors)
        covariance, p, inputs, h, influences = self._computed[0]
        covariance, p = (widen(values.copy(), self.varying, (0, 1)) for values in (covariance, p))
        inputs, h = (widen(values, self.varying, (0,)) for values in (inputs, h))
        covariance[np.isnan(self.J)] = p[np.isnan(self.J)] = np.nan
        inputs[np.isnan(self.input_weights)] = h[np.isnan(self.h)] = np.nan
        return Errors(covariance, p, inputs, h, influences)


def fit(
    spins: Any,
    method: str = methods.DEFAULT["kinetic"],
    *,
    trials: Any = None,
    missing: str = "drop",
    names: Iterable[object] | None = None,
    lags: int | None = None,
    inputs: Any = None,
    **options: Any,
) -> Fit:
    """Estimate J and h from a (T, N) array, DataFrame or SciPy sparse matrix of 0/1 or -1/+1.

    `trials` labels the rows: no lag crosses a change of label. A missing value is NaN or masked.
    Its row is dropped, or with `missing="absent"` the spin alone is left out. Row t of `inputs`,
    shape (T, K), acts on step t. Without `lags`, method adjusted takes as many as the links need,
    and the others one. The options are `drives` for adjusted, `clip` for yule-walker, and `penalty`
    for lasso.
    """
    methods.find("kinetic", method, absent=missing == "absent")
    return Fit(transitions(spins, trials, missing, names, lags, inputs), method, **options)


def _span(what: str, values: Array) -> str:
    low, high = (f"{end:.3g}" for end in (np.nanmin(values), np.nanmax(values)))
    return f"{what}: {low}" if low == high else f"{what}: {low} to {high}"


def without_constant(data: Transitions) -> tuple[Array, Transitions]:
    """Which spins vary, and the history of those alone."""
    varying = data.varying()
    if not varying.any():
        [note] = notes_on(data.names, {_CONSTANT: ~varying})
        raise NoEstimate(f"{note}; {len(data)} step(s) may be too few")
    return varying, data.select(varying)


def notes_on(names: tuple[str, ...], failures: dict[str, Array]) -> tuple[str, ...]:
    """Each reason that applies, after the names of its units."""
    applying = {why: units for why, units in failures.items() if units.any()}
    return tuple(f"unit {listed(np.array(names)[units])}: {why}" for why, units in applying.items())
