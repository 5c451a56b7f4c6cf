"""What a regression holds besides the links: own history, earlier inputs, and trials' fields."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.kinetic.adjusted.constants import HISTORY, MOST_LAGS, RESPONSE
from spinfer.kinetic.transitions import Transitions

_MOST_INPUT_COLUMNS = 100  # beyond, each input gets fewer and wider windows


class Terms:
    """Columns run over all the rows of the history, and are standardized on the steps fitted."""

    def __init__(self, data: Transitions) -> None:
        self.data = data
        # A window near the length of the data would fit their mean, and one past a trial nothing.
        self._longest = min(len(data) // 10, np.diff(data.edges).max() - 1)
        self.history_windows = self._windows(data.lags, _doubling(HISTORY))

    def columns(self, unit: int) -> Array:
        """The unit's mean over each window before the model's lags, and the earlier inputs."""
        series = self.data.series(unit)
        centred = series - np.float32(self.data.means[unit]) * np.abs(series)
        history = _past_means(centred, self.data.edges, self.history_windows)
        return np.vstack([self._standardized(history), self._earlier_inputs])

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
    def _earlier_inputs(self) -> Array:
        """The inputs' means over windows before each step, less what their present values predict.

        Units that answer a stimulus at different delays would otherwise seem to drive each other.
        """
        data = self.data
        if not data.input_names:
            return np.empty((0, len(data.inputs)), np.float32)
        inputs = self._standardized(data.inputs.T.copy())
        ends = np.union1d(np.arange(1, MOST_LAGS + 1), _doubling(RESPONSE))
        every = math.ceil(len(inputs) * len(ends) / _MOST_INPUT_COLUMNS)
        windows = self._windows(0, ends[::every])
        columns = np.vstack([_past_means(each, data.edges, windows) for each in inputs])
        present, earlier = data.at_steps(inputs), data.at_steps(columns)
        slopes = np.linalg.lstsq(present @ present.T, present @ earlier.T)[0]
        columns -= slopes.T @ inputs
        return self._standardized(columns[data.at_steps(columns).std(axis=1) > 1e-4])

    def _standardized(self, columns: Array) -> Array:
        fitted = self.data.at_steps(columns)
        mean, deviation = fitted.mean(axis=1, keepdims=True), fitted.std(axis=1, keepdims=True)
        columns -= mean
        columns /= np.where(deviation > 1e-9, deviation, np.inf)
        return columns.astype(np.float32, copy=False)

    def _windows(self, nearest: int, ends: Array) -> Array:
        return np.unique(np.maximum(np.minimum([0, *ends], self._longest), nearest))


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
