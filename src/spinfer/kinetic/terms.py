"""Columns for what is no link: a unit's history, late responses to inputs, and shared drives.

A drive is seen in a weighted sum of the other units. The common drive weighs them all alike. The
local one weighs those whose slow activity is like the unit's own, which serves for several drives,
for loadings of either sign, and for waves.
"""

from functools import cached_property

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic._kernels.smoothing import past_means, two_sided_means
from spinfer.kinetic.transitions import Transitions

COMMON, LOCAL = DRIVES = range(2)

_HISTORY = (2, 4, 8, 16, 32, 64, 128, 256)  # the last lag of each window
_DRIVE_WINDOWS = (4, 16, 64)  # the same, for a drive seen from the past alone
_LATENCIES = (*range(1, 11), 12, 14, 16, 20, 24, 32, 64)  # and for an input
_DRIVE_TIMES = (2, 8, 32)  # time constants, for a drive seen from both sides
_MOST_LATENCIES = 100  # columns, over all the inputs
_MOST_COMPONENTS = 30
_BIN = 16  # steps, over which units are compared to find their loadings
_RARE = 0.2  # of the spins up, below which a field follows the logarithm of the others' rate
_FLOOR = 0.1  # of the mean rate, added before that logarithm


class Terms:
    """Each method gives columns over all the rows of the history, shape (columns, T)."""

    def __init__(self, data: Transitions) -> None:
        self.data = data
        # A window near the length of the data would fit their mean, and one past a trial nothing.
        self._longest = min(len(data) // 10, np.diff(data.edges).max() - 1)

    def centred(self, unit: int) -> Array:
        """A unit's spins less their mean, with zero where it is absent."""
        series = self.data.series(unit)
        return np.asarray(series - np.float32(self._means[unit]) * np.abs(series))

    @property
    def history_reach(self) -> int:
        return int(self._windows(self.data.lags, _HISTORY)[-1])

    def history(self, unit: int) -> Array:
        """Its mean over windows of doubling length, from just before the model's lags."""
        return self._past(self.centred(unit), self.data.lags, _HISTORY)

    @cached_property
    def earlier_inputs(self) -> Array:
        """The inputs' means over windows before each step, less what their present values predict.

        Units that answer a stimulus at different delays would otherwise seem to drive each other.
        """
        data, T = self.data, len(self.data.inputs)
        if not data.input_names:
            return np.empty((0, T), np.float32)
        fitted = data.inputs[data.steps]
        inputs = ((data.inputs - fitted.mean(axis=0)) / fitted.std(axis=0)).T.astype(
            np.float32, "C"
        )
        lasts = _LATENCIES[:: -(-len(inputs) * len(_LATENCIES) // _MOST_LATENCIES)]
        columns = np.vstack([self._past(each, 0, lasts) for each in inputs])
        present, earlier = data.at_steps(inputs), data.at_steps(columns)
        slopes = np.linalg.lstsq(present @ present.T, present @ earlier.T)[0]
        return np.asarray(columns - slopes.T @ inputs)

    def old_common_drive(self) -> Array:
        """The common drive in steps before the model's lags, which tell a KIM nothing."""
        return self._past(self._activity[0], self.data.lags, _DRIVE_WINDOWS)

    def old_local_drive(self, unit: int) -> Array:
        if not len(self._factors[0]):
            return np.empty((0, self.data.spins.shape[0]), np.float32)
        return self._past(self._others(LOCAL, unit)[0], self.data.lags, _DRIVE_WINDOWS)

    def drive(self, drive: int, unit: int, couplings: Array) -> Array:
        """A drive as seen around each step or, for prediction, before the model's lags.

        The unit's own effect on the others, by its `couplings` of shape (lags, N), is taken out. It
        would reveal the step that is to be explained, and so bias every link to the unit.
        """
        (others, loadings), own = self._others(drive, unit), self.centred(unit)
        fields, mean = np.arctanh(self._means.clip(-0.999999, 0.999999)), self._means[unit]
        up, down = (np.tanh(fields + couplings * (spin - mean)) for spin in (1, -1))
        for lag, effect in enumerate((up - down) @ loadings / 2, 1):
            others[lag:] -= np.float32(effect) * own[:-lag]
        if self.data.causal:
            columns = self._past(others, self.data.lags, _DRIVE_WINDOWS)
        else:
            times = np.array([time for time in _DRIVE_TIMES if time <= 4 * self._longest], float)
            columns = np.vstack([others, two_sided_means(others, self.data.edges, times)])
        expected = loadings @ (1 + self._means)
        if drive == COMMON and 0 < expected < 2 * _RARE * loadings.sum():
            relative = np.maximum(columns / np.float32(expected) + 1, 0)
            columns = np.vstack([columns, np.log(relative + np.float32(_FLOOR))])
        return np.asarray(columns)

    def recent_drive(self, drive: int, unit: int) -> Array:
        """A drive at each of the model's lags, where a model with links has it already."""
        return self._past(self._others(drive, unit)[0], 0, tuple(range(1, self.data.lags + 1)))

    def _others(self, drive: int, unit: int) -> tuple[Array, Array]:
        """The weighted sum of the other units' centred spins, and their weights."""
        if drive == COMMON:
            total, loadings = self._activity[0], np.ones(self.data.N)
        else:
            components, shares = self._factors
            total, loadings = shares[unit] @ self._activity[1:], shares[unit] @ components
        others = total - np.float32(loadings[unit]) * self.centred(unit)
        loadings[unit] = 0
        return others, loadings

    @cached_property
    def _factors(self) -> tuple[Array, Array]:
        """The slow activity's principal components, shape (K, N), and each unit's shares.

        A component counts if it is beyond those of noise (the Marchenko-Pastur edge).
        """
        from scipy.linalg import eigh

        N, T = self.data.N, self.data.steps[-1] + 1
        count = min(_MOST_COMPONENTS, N // 2 if N > 2 else 0)
        if not count:
            return np.empty((0, N)), np.empty((N, 0), np.float32)
        starts = np.arange(0, T, max(min(_BIN, T // 100), T // 20_000, 1))
        binned = np.array([np.add.reduceat(self.centred(unit)[:T], starts) for unit in range(N)])
        spread = np.linalg.norm(binned, axis=1) + np.float32(1e-9)
        binned /= spread[:, None]
        values, vectors = eigh(binned @ binned.T, subset_by_index=(N - count, N - 1))
        large = values > 1.1 * (1 + np.sqrt(N / len(starts))) ** 2
        values, vectors = values[large], vectors[:, large]
        noise = (N - values.sum()) / (N - len(values))
        return vectors.T / spread, (vectors * (1 - noise / values)).astype(np.float32)

    @cached_property
    def _means(self) -> Array:
        each = (self.data.at_steps(self.data.series(unit)) for unit in range(self.data.N))
        return np.array([spins.sum() / max(np.count_nonzero(spins), 1) for spins in each])

    @cached_property
    def _activity(self) -> Array:
        """The sum of the units' centred spins, and then each component, shape (1 + K, T)."""
        spins, loadings = self.data.spins, np.vstack([np.ones(self.data.N), self._factors[0]])
        single, means = loadings.astype(np.float32), self._means.astype(np.float32)
        if self.data.is_sparse:
            return np.array([spins @ (2 * each) - each @ (1 + means) for each in single])
        blocks = np.array_split(spins, max(spins.size // 1_000_000, 1))
        return np.hstack([single @ (block - means * np.abs(block)).T for block in blocks])

    def _past(self, series: Array, nearest: int, lasts: tuple[int, ...]) -> Array:
        return np.asarray(past_means(series, self.data.edges, self._windows(nearest, lasts)))

    def _windows(self, nearest: int, lasts: tuple[int, ...]) -> Array:
        return np.unique(np.maximum(np.minimum([0, *lasts], self._longest), nearest))
