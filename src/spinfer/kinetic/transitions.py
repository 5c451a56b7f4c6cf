"""A history as its steps, each with the steps before it: all that any estimator sees."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from spinfer.core import limits
from spinfer.core.arrays import Array, as_spins, between, finite, labels_of, listed, named, whole
from spinfer.core.result import NoEstimate


@dataclass(frozen=True)
class Transitions:
    spins: Any  # (T, N) int8, with 0 for an absent spin; or a CSC array of those that are up
    steps: Array  # the rows to predict
    names: tuple[str, ...]
    edges: Array  # the first row of each trial, and then T
    lags: int
    inputs: Array  # (T, K)
    input_names: tuple[str, ...]
    lags_are_free: bool = False  # whether a method may take more

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def N(self) -> int:
        return len(self.names)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.spins, np.ndarray)

    @cached_property
    def means(self) -> Array:
        """Each unit's, over the steps in which it is present."""
        each = (self.at_steps(self.series(unit)) for unit in range(self.N))
        return np.array([spins.sum() / max(np.count_nonzero(spins), 1) for spins in each])

    @cached_property
    def trials_of_steps(self) -> Array:
        """For each row, the number of its trial, from 1, or 0 if the row is no step."""
        trials = np.zeros(self.edges[-1], np.int32)
        trials[self.steps] = self.edges.searchsorted(self.steps, "right")
        return trials

    def rows(self, rows: slice | Array) -> Array:
        """The spins in these rows, shape (rows, N)."""
        return _to_dense(self._by_row[rows]) if self.is_sparse else self.spins[rows]

    def before(self, lag: int) -> Array:
        """The spins `lag` rows before each step, shape (steps, N)."""
        return self.rows(self._rows(lag))

    def reaches(self, lag: int) -> Array:
        """For each step, whether the row `lag` before it is also a step of the same trial."""
        margin = abs(lag)
        earlier = np.pad(self.trials_of_steps, margin)[self.steps + margin - lag]
        return np.asarray(earlier == self.at_steps(self.trials_of_steps))

    def with_lags(self, lags: int) -> Transitions:
        """Those of the steps that have so many lags."""
        limits.check_lags(lags, self.N)
        more = lags - self.lags
        later = self.steps[more:]
        steps = later[later - self.steps[: len(later)] == more]  # those after so many in a row
        if not len(steps):
            raise NoEstimate(f"no trial is long enough for {lags} lags; use fewer")
        return replace(self, steps=steps, lags=lags)

    def at_steps(self, values: Array, lag: int = 0) -> Array:
        """Of values whose last axis runs over the rows, those `lag` rows before each step."""
        return values[..., self._rows(lag)]

    def pasts(self) -> Array:
        """Each step's lags side by side, the nearest first, shape (steps, lags × N)."""
        return np.hstack([self.before(lag + 1) for lag in range(self.lags)])

    def series(self, unit: int) -> Array:
        """One unit's spins in every row."""
        if not self.is_sparse:
            return np.ascontiguousarray(self.spins[:, unit])
        series = np.full(self.spins.shape[0], -1, np.int8)
        series[self.spins.indices[self.spins.indptr[unit] : self.spins.indptr[unit + 1]]] = 1
        return series

    def dense(self) -> Transitions:
        return replace(self, spins=_to_dense(self.spins)) if self.is_sparse else self

    def select(self, units: Array) -> Transitions:
        """`units` marks them, or lists their numbers."""
        units = np.arange(self.N)[units]
        if np.array_equal(units, range(self.N)):
            return self
        spins = self.spins[:, units] if self.is_sparse else self.spins.take(units, axis=1)
        return replace(self, spins=spins, names=tuple(np.array(self.names)[units].tolist()))

    def split(self, share: float) -> tuple[Transitions, Transitions]:
        """The earlier steps, to fit, and the last `share` of them, to predict."""
        cut = round(len(self) * (1 - between(share, "share", 0, 1)))
        if not 0 < cut < len(self):
            raise ValueError(f"holding out {share} of {len(self)} steps leaves one part empty")
        early, late = (replace(self, steps=steps) for steps in np.split(self.steps, [cut]))
        return early, late

    def varying(self) -> Array:
        """Which spins are seen both up and down before a step, at every lag."""
        return np.all([self._varying_in(self.steps - lag - 1) for lag in range(self.lags)], axis=0)

    def require_steps(self) -> None:
        needed = self.N * self.lags + len(self.input_names) + 2
        if len(self) < needed:
            fewer = "spins or lags" if self.lags > 1 else "spins"
            raise NoEstimate(
                f"{len(self)} steps are too few for {self.N} spins, which need at least {needed};"
                f" use method lasso, or fewer {fewer} (a table has one row a step)"
            )

    @cached_property
    def _by_row(self) -> Any:
        return self.spins.tocsr()

    def _rows(self, lag: int) -> slice | Array:
        first, last = self.steps[0] - lag, self.steps[-1] - lag
        return slice(first, last + 1) if last - first + 1 == len(self) else self.steps - lag

    def _varying_in(self, rows: Array) -> Array:
        if self.is_sparse:
            marked = np.zeros(self.spins.shape[0], bool)
            marked[rows] = True
            spikes = np.split(self.spins.indices, self.spins.indptr[1:-1])
            return np.array([0 < np.count_nonzero(marked[own]) < len(rows) for own in spikes])
        up, down = np.zeros(self.N, bool), np.zeros(self.N, bool)
        first, size = 0, 64
        while first < len(rows) and not (up & down).all():  # usually one short look is enough
            block = self.spins[rows[first : first + size]]
            up |= block.max(axis=0) > 0
            down |= block.min(axis=0) < 0
            first, size = first + size, min(2 * size, 4096)
        return up & down


def transitions(
    table: Any,
    trials: Any = None,
    missing: str = "drop",
    names: Iterable[object] | None = None,
    lags: int | None = 1,
    inputs: Any = None,
) -> Transitions:
    """Check a history, and keep the steps whose lags cross no gap and no change of trial."""
    if missing not in ("drop", "absent"):
        raise ValueError(f"missing must be 'drop' or 'absent', not {missing!r}")
    lags, are_free = (1, True) if lags is None else (whole(lags, "lags"), False)
    if len(getattr(table, "shape", ())) == 2:
        limits.check_history(*table.shape)
    spins, labels = _as_spikes(table, names) if hasattr(table, "tocsc") else as_spins(table, names)
    T, gaps = spins.shape[0], np.zeros(len(labels), int)
    limits.check_lags(lags, len(labels))

    paired, edges = np.ones(T - 1, bool), np.array([0, T])
    if trials is not None:
        trials = labels_of(trials, T, "trials")
        paired = trials[:-1] == trials[1:]
        edges = np.r_[0, np.flatnonzero(~paired) + 1, T]
    if isinstance(spins, np.ndarray) and np.count_nonzero(spins) < spins.size:
        usable = np.asarray(spins.all(axis=1) if missing == "drop" else spins.any(axis=1))
        paired &= usable[:-1] & usable[1:]
        gaps = T - np.count_nonzero(spins, axis=0)
    reached = paired
    for _ in range(lags - 1):
        reached = reached[:-1] & reached[1:]
    if not reached.any():
        worst = [labels[i] for i in np.argsort(-gaps) if gaps[i]]
        cure = f"; drop unit {listed(worst)}, or fit with missing='absent'" if worst else ""
        rows = "two" if lags == 1 else lags + 1
        raise NoEstimate(f"too few steps: no {rows} consecutive rows of a trial are complete{cure}")
    steps = np.flatnonzero(reached) + lags
    return Transitions(spins, steps, labels, edges, lags, *as_inputs(inputs, T), are_free)


def as_inputs(inputs: Any, T: int) -> tuple[Array, tuple[str, ...]]:
    """Inputs as floats of shape (T, K), and their names."""
    if inputs is None or np.shape(inputs) == (T, 0):
        return np.empty((T, 0)), ()
    values = finite(inputs, "inputs")
    if values.ndim not in (1, 2) or len(values) != T:
        raise ValueError(
            f"inputs must have one row for each of {T:,} steps, not shape {values.shape}"
        )
    values = values.reshape(T, -1)
    frame = inputs.to_frame() if getattr(inputs, "name", None) is not None else inputs
    return values, named(getattr(frame, "columns", None), values.shape[1])


def _to_dense(spikes: Any) -> Array:
    limits.check_memory(np.prod(spikes.shape), "a dense table of these spikes")
    spins = spikes.toarray(order="C")
    spins *= 2
    spins -= 1
    return np.asarray(spins)


def _as_spikes(table: Any, names: Iterable[object] | None) -> tuple[Any, tuple[str, ...]]:
    from scipy.sparse import csc_array

    if table.ndim != 2 or 0 in table.shape:
        raise ValueError(f"spins must be a table with one column a spin, not shape {table.shape}")
    spikes = csc_array(table, copy=table.format == "csc")
    spikes.sum_duplicates()
    spikes.eliminate_zeros()
    if (spikes.data != 1).any():
        other = spikes.data[spikes.data != 1][0]
        raise ValueError(f"sparse spins must be 0 or 1, not {other}; for counts, pass counts > 0")
    return spikes.astype(np.int8, copy=False), named(names, spikes.shape[1])
