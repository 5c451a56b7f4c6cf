"""Columns for what is no link: a unit's own history, and drives that the units share."""

from functools import cached_property

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic._kernels.smoothing import past_means, two_sided_means
from spinfer.kinetic.transitions import Transitions

_HISTORY = (2, 4, 8, 16, 32, 64, 128, 256)  # the last lag of each window
_DRIVE_WINDOWS = (4, 16, 64)  # the same, for a drive seen from the past alone
_DRIVE_TIMES = (3, 12, 48)  # steps, for one seen from both sides
_COMPONENTS = 6
_BIN = 16  # steps, over which units are compared to find their loadings
_FLOOR = 0.1  # of the mean rate, added before the logarithm


class Terms:
    """Each method gives columns over all the rows of the history, shape (columns, T)."""

    def __init__(self, data: Transitions) -> None:
        self.data = data
        # A window near the length of the data would fit their mean, and one past a trial nothing.
        self._longest = min(len(data) / 10, np.diff(data.edges).max() / 2)

    def centred(self, unit: int) -> Array:
        """A unit's spins less their mean, with zero where it is absent."""
        series = self.data.series(unit).astype(np.float32)
        return np.subtract(series, np.float32(self._means[unit]), out=series, where=series != 0)

    @property
    def history_reach(self) -> int:
        return int(self._windows(self.data.lags, _HISTORY)[-1])

    def history(self, unit: int) -> Array:
        """Its mean over windows of doubling length, from just before the model's lags."""
        windows = self._windows(self.data.lags, _HISTORY)
        return np.asarray(past_means(self.centred(unit), self.data.edges, windows))

    def old_drive(self, drive: int) -> Array:
        """A drive as seen in steps before the model's lags, which tell a KIM nothing."""
        windows = self._windows(self.data.lags, _DRIVE_WINDOWS)
        return np.asarray(past_means(self._activity[drive], self.data.edges, windows))

    def drive(self, drive: int, unit: int, couplings: Array) -> Array:
        """A drive as seen in the other units: around each step or, for prediction, before it.

        The unit's own effect on them, by its `couplings` of shape (lags, N), is taken out. It would
        reveal the step that is to be explained, and so bias every link to the unit.
        """
        loadings, edges, own = self.loadings[drive], self.data.edges, self.centred(unit)
        others = self._activity[drive] - np.float32(loadings[unit]) * own
        fields, mean = np.arctanh(self._means.clip(-0.999999, 0.999999)), self._means[unit]
        up, down = (np.tanh(fields + couplings * (spin - mean)) for spin in (1, -1))
        for lag, effect in enumerate((up - down) @ loadings / 2, 1):
            others[lag:] -= np.float32(effect) * own[:-lag]
        if self.data.causal:
            columns = past_means(others, edges, self._windows(0, (1, *_DRIVE_WINDOWS)))
        else:
            times = np.array([time for time in _DRIVE_TIMES if time <= self._longest], float)
            columns = np.vstack([others, two_sided_means(others, edges, times)])
        rates = np.delete(loadings * (1 + self._means), unit)
        if drive == 0 and rates.sum() < 0.4 * np.delete(loadings, unit).sum():
            # The field of a rarely active unit follows the logarithm of the others' rate.
            relative = np.maximum(columns / np.float32(rates.sum()) + 1, 0)
            columns = np.vstack([columns, np.log(relative + np.float32(_FLOOR))])
        return np.asarray(columns)

    @cached_property
    def loadings(self) -> Array:
        """The candidate drives, one row each: the mean of the units, then principal components.

        Those are of the correlations between different units, in bins of the steps being fitted.
        """
        from scipy.linalg import eigh

        N, count = self.data.N, min(_COMPONENTS, (self.data.N - 1) // 3)
        if not count:
            return np.ones((int(N > 1), N))
        T = self.data.steps[-1] + 1
        starts = np.arange(0, T, max(min(_BIN, T // 100), T // 50_000, 1))
        binned = np.array([np.add.reduceat(self.centred(unit)[:T], starts) for unit in range(N)])
        spread = np.linalg.norm(binned, axis=1) + np.float32(1e-9)
        binned /= spread[:, None]
        correlation = binned @ binned.T
        np.fill_diagonal(correlation, 0)
        components = eigh(correlation, subset_by_index=(N - count, N - 1))[1]
        return np.vstack([np.ones(N), components.T[::-1] / spread])

    @cached_property
    def _means(self) -> Array:
        each = (self.data.series(unit)[self.data.steps] for unit in range(self.data.N))
        return np.array([spins.sum() / max(np.count_nonzero(spins), 1) for spins in each])

    @cached_property
    def _activity(self) -> Array:
        """Each drive's sum of the units' centred spins, shape (drives, T)."""
        spins, loadings = self.data.spins, self.loadings
        if self.data.is_sparse:
            sums = [spins @ (2 * each) - each @ (1 + self._means) for each in loadings]
            return np.array(sums, np.float32)
        means, single = self._means.astype(np.float32), loadings.astype(np.float32)
        blocks = np.array_split(spins, max(spins.size // 1_000_000, 1))
        return np.hstack([single @ ((block - means) * (block != 0)).T for block in blocks])

    def _windows(self, nearest: int, lasts: tuple[int, ...]) -> Array:
        return np.array([nearest] + [last for last in lasts if nearest < last <= self._longest])
