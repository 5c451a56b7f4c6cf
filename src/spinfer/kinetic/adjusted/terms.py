"""What a regression holds besides the links: own history, earlier inputs, and trials' fields."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.kinetic.adjusted.constants import HISTORY, MOST_LAGS, RESPONSE
from spinfer.kinetic.transitions import Transitions

_MOST_INPUT_COLUMNS = 100  # beyond, each input gets fewer and wider windows


class Standardized(NamedTuple):
    columns: Array
    means: Array
    deviations: Array  # infinite for a constant column


class Terms:
    """Columns run over all the rows of the history, and not only over the steps fitted."""

    def __init__(self, data: Transitions) -> None:
        self.data = data
        # A window near the length of the data would fit their mean, and one past a trial nothing.
        self._longest = min(len(data) // 10, np.diff(data.edges).max() - 1)
        self.history_windows = self._windows(data.lags, _doubling(HISTORY))

    def past_means(self, unit: int) -> Array:
        """The unit's mean over each window before the model's lags, less its overall mean."""
        series = self.data.series(unit)
        centred = series - np.float32(self.data.means[unit]) * np.abs(series)
        return np.asarray(_past_means(centred, self.data.edges, self.history_windows))

    @cached_property
    def levels(self) -> list[Any]:
        """With several trials, sparse arrays that mark each row's trial and its place in it."""
        edges = self.data.edges
        if len(edges) == 2:
            return []
        trial = np.arange(len(edges) - 1).repeat(np.diff(edges))
        labels = trial, np.arange(edges[-1]) - edges[trial]
        return [sparse.eye_array(each.max() + 1, format="csr")[each] for each in labels]

    @cached_property
    def earlier_inputs(self) -> Array:
        """The inputs' means over windows before each step, less what their present values predict.

        Units that answer a stimulus at different delays would otherwise seem to drive each other.
        """
        data = self.data
        if not data.input_names:
            return np.empty((0, len(data.inputs)), np.float32)
        inputs = self.standardized(data.inputs.T.copy()).columns
        ends = np.union1d(np.arange(1, MOST_LAGS + 1), _doubling(RESPONSE))
        every = math.ceil(len(inputs) * len(ends) / _MOST_INPUT_COLUMNS)
        windows = self._windows(0, ends[::every])
        columns = np.vstack([_past_means(each, data.edges, windows) for each in inputs])
        present, earlier = data.at_steps(inputs), data.at_steps(columns)
        slopes = np.linalg.lstsq(present @ present.T, present @ earlier.T)[0]
        columns -= slopes.T @ inputs
        return self.standardized(columns[data.at_steps(columns).std(axis=1) > 1e-4]).columns

    def standardized(self, columns: Array) -> Standardized:
        """On the steps fitted. It overwrites the columns."""
        means = self.data.at_steps(columns).mean(axis=1)
        columns -= means[:, None]
        fitted = self.data.at_steps(columns)
        deviations = np.sqrt(np.vecdot(fitted, fitted) / len(self.data))
        deviations[deviations < 1e-7] = np.inf
        columns /= deviations[:, None]
        return Standardized(columns.astype(np.float32, copy=False), means, deviations)

    def _windows(self, nearest: int, ends: Array) -> Array:
        """The lags between them, from `nearest` on."""
        return np.unique(np.maximum(np.minimum([0, *ends], self._longest), nearest))


class FittedTerms(NamedTuple):
    """The terms' weights, one row a unit. Those of the history are on its plain means."""

    terms: Terms
    of_history: Array
    of_inputs: Array
    of_levels: Array

    def field(self, unit: int) -> Array:
        """Their part in one unit's field, in every row."""
        history = self.terms.past_means(unit)
        field = self.of_history[unit] @ history + self.of_inputs[unit] @ self.terms.earlier_inputs
        if self.terms.levels:
            field += sparse.hstack(self.terms.levels) @ self.of_levels[unit]
        return np.asarray(field)

    def add_to(self, fields: Array, rows: Array, centred: Array) -> None:
        """The same for all the units in consecutive rows, given their centred spins there."""
        terms, edges = self.terms, self.terms.data.edges
        known = rows.clip(0, edges[-1] - 1)
        trial_starts = (edges[edges.searchsorted(known, "right") - 1] - rows[0]).clip(0)
        weights = np.ascontiguousarray(self.of_history.T, np.float32)
        _add_history(fields, centred, trial_starts, terms.history_windows, weights)
        if len(terms.earlier_inputs):
            fields += terms.earlier_inputs[:, known].T @ self.of_inputs.T
        if terms.levels:
            fields += sparse.hstack([each[known] for each in terms.levels]) @ self.of_levels.T


def _doubling(last: int) -> Array:
    return 2 ** np.arange(last.bit_length())


@kernel(nogil=True, fastmath=True)
def _past_means(series: Array, edges: Array, lags: Array) -> Array:
    """Row k has, at each t, the mean over the lags from lags[k] + 1 to lags[k + 1].

    The series is centred, so steps before the trial began count as zero.
    """
    means, sums = np.zeros((len(lags) - 1, len(series)), np.float32), np.zeros(len(series) + 1)
    for t, value in enumerate(series):
        sums[t + 1] = sums[t] + value
    for k, mean in enumerate(means):
        near, far = lags[k], lags[k + 1]
        scale = 1 / (far - near)
        for trial in range(len(edges) - 1):
            first, last = edges[trial], edges[trial + 1]
            for t in range(first + near, min(first + far, last)):
                mean[t] = scale * (sums[t - near] - sums[first])
            whole, recent, old = mean[first + far : last], sums[first + far - near :], sums[first:]
            for t in range(len(whole)):
                whole[t] = scale * (recent[t] - old[t])
    return means


@kernel(nogil=True, fastmath=True)
def _add_history(fields: Array, series: Array, starts: Array, lags: Array, weights: Array) -> None:
    """Add the weighted `_past_means` of series side by side. Row t's trial began at starts[t]."""
    sums = np.zeros((len(series) + 1, series.shape[1]), np.float32)
    for t in range(len(fields)):
        for i in range(fields.shape[1]):
            sums[t + 1, i] = sums[t, i] + series[t, i]
        for k in range(len(weights)):
            recent, old = max(t - lags[k], starts[t]), max(t - lags[k + 1], starts[t])
            scale = np.float32(1 / (lags[k + 1] - lags[k]))
            for i in range(fields.shape[1]):
                fields[t, i] += scale * weights[k, i] * (sums[recent, i] - sums[old, i])
