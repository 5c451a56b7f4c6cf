"""A fit's surprises, a few thousand rows at a time. A surprise is a spin less its prediction.

They are worked out anew for each use, since to keep them would take a value a unit and step.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.runs import blocks
from spinfer.core.threads import stop_if_interrupted
from spinfer.kinetic.adjusted.constants import BLOCKS, HISTORY, MOST_LAGS, WINDOW
from spinfer.kinetic.adjusted.terms import FittedTerms
from spinfer.kinetic.design import estimate_from
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic.design import Design
from spinfer.progress import track

_ROWS = 2500  # in a stretch


class Predictor(NamedTuple):
    """The data, and all that a fit's fields are made of."""

    data: Transitions
    J: Array  # (lag, target, source)
    h: Array
    input_weights: Array
    terms: FittedTerms | None = None

    @classmethod
    def of(cls, data: Transitions, design: Design, weights: Array) -> Predictor:
        """From a row of weights for each unit. One that has none is predicted by its mean."""
        found = estimate_from(data, design, np.nan_to_num(weights))
        resting = np.arctanh(data.means.clip(-1 + 1e-6, 1 - 1e-6))
        h = np.where(np.isnan(weights).all(axis=1), resting, found.h)
        return cls(data, found.J, h, np.asarray(found.input_weights))

    def stretches(self, label: str) -> Iterator[Stretch]:
        """Together they hold every step."""
        end = self.data.steps[-1] + 1
        for first in track(range(self.data.steps[0], end, _ROWS), label):
            stop_if_interrupted()
            yield Stretch(self, range(first, min(first + _ROWS, end)))


class Stretch:
    """Consecutive `rows`, with a margin on both sides. Its arrays have one column a unit.

    Outside the steps that were fitted, nothing is predicted, and so there is no surprise.
    """

    def __init__(self, fit: Predictor, rows: range) -> None:
        data, self.rows = fit.data, rows
        reach = max(data.lags, MOST_LAGS) + WINDOW  # the furthest lag at which a surprise is read
        self._margin = reach + max(data.lags, HISTORY)
        wanted = np.arange(rows.start - self._margin, rows.stop + reach)
        known = wanted.clip(0, data.steps[-1])
        self._trials = np.where(wanted == known, data.trials_of_steps[known], 0)

        spins = data.rows(known).astype(np.float32)
        present = np.abs(spins)
        self.centred = spins - data.means.astype(np.float32) * present
        self._fields = _through_lags(fit.J, spins)
        self._fields += fit.h.astype(np.float32)
        if data.input_names:
            self._fields += data.inputs[known] @ fit.input_weights.T
        if fit.terms:
            fit.terms.add_to(self._fields, wanted, self.centred)
        spins[self._trials == 0] = present[self._trials == 0] = 0
        self._outcomes, self._is_predicted = spins, present

    @cached_property
    def surprises(self) -> Array:
        return self._surprises(self._fields)

    def surprises_without(self, bias: Array) -> Array:
        """If this bias, shape (target, lag, source), is first taken out of the couplings."""
        return self._surprises(self._fields - _through_lags(bias.swapaxes(0, 1), self.centred))

    @cached_property
    def residuals(self) -> Array:
        """The surprises at the steps themselves."""
        return self.at_steps(self.surprises)

    def variances(self) -> Array:
        """Those that the model expects of the residuals."""
        return self.at_steps((1 - np.tanh(self._fields) ** 2) * self._is_predicted)

    def at_steps(self, values: Array, lag: int = 0) -> Array:
        """Of the surprises or their like, those `lag` rows before each step, within its trial."""
        return _masked(self._moved(values, lag), self.reaches(lag))

    def sources(self, lag: int) -> Array:
        """The centred spins `lag` rows before each step."""
        return _masked(self._moved(self.centred, lag), self.reaches(0))

    def reaches(self, lag: int) -> Array:
        """Which rows are steps that have another step of their trial `lag` rows before."""
        trials = self._moved(self._trials, 0)
        return np.asarray((trials > 0) & (trials == self._moved(self._trials, lag)))

    def _moved(self, values: Array, lag: int) -> Array:
        return values[self._margin - lag :][: len(self.rows)]

    def _surprises(self, fields: Array) -> Array:
        return np.asarray(self._outcomes - np.tanh(fields) * self._is_predicted)


def block_edges(data: Transitions) -> Array:
    """The first step of each block, and then the number of steps."""
    count = min(BLOCKS, len(data))
    return np.searchsorted(blocks(len(data), count), range(count + 1))


def _through_lags(J: Array, spins: Array) -> Array:
    """Σ_l J_l s(t - l), which is incomplete in the first rows."""
    fields = np.zeros_like(spins)
    for lag, couplings in enumerate(J.astype(np.float32), 1):
        fields[lag:] += spins[:-lag] @ couplings.T
    return fields


def _masked(values: Array, rows: Array) -> Array:
    return values if rows.all() else values * rows[:, None]
