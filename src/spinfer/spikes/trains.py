"""Check users' spike trains, and find the tick of the clock that timed them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core.arrays import Array, named

type Trains = Mapping[Any, ArrayLike] | Iterable[ArrayLike]

_LATEST = 1e10  # seconds; beyond it a float cannot hold a time to 10 µs
_SAMPLE = 1_000_000  # spikes, from which the tick is told


def checked(trains: Trains) -> tuple[list[Array], tuple[str, ...]]:
    """Each unit's times, in order, and the units' names."""
    if hasattr(trains, "columns") or not isinstance(trains, Iterable) or isinstance(trains, str):
        raise ValueError(
            "trains must be {name: times in seconds} or a list of arrays of times;"
            " spinfer.data.read_spikes makes them from a file"
        )
    items = list(trains.items() if hasattr(trains, "items") else enumerate(trains))
    names = named([name for name, _ in items], len(items))
    times = [_train(name, train) for name, train in items]
    if not any(map(len, times)):
        raise ValueError("the trains hold no spike")
    return times, names


def _train(name: object, train: Any) -> Array:
    times = np.asarray(train)
    is_vector = times.size in times.shape  # also as one row or one column
    if times.dtype.kind not in "iuf" or not is_vector:
        raise ValueError(f"train {name} must be a list of times, as numbers of seconds")
    times = times.ravel() if times.dtype.kind == "f" else times.ravel().astype(float)
    if np.ma.is_masked(train) or not np.isfinite(times).all():
        raise ValueError(f"train {name} holds a missing or infinite time; drop it")
    if np.abs(times).max(initial=0) > _LATEST:
        raise ValueError(f"train {name} has times beyond {_LATEST:g}; give them in seconds")
    return np.sort(times) if (times[1:] < times[:-1]).any() else times


def tick(trains: list[Array]) -> float:
    """The shortest interval between spikes, if the others are its multiples; otherwise 0."""
    sample = np.concatenate([train[: _SAMPLE // len(trains)] for train in trains], dtype=float)
    intervals = np.diff(np.unique(sample.round(6)))
    if not len(intervals):
        return 0.0
    multiples = intervals / intervals.min()
    multiples = multiples[multiples < 20]  # in longer ones, the tick's own rounding adds up
    on_grid = np.abs(multiples - multiples.round()).max() < 0.1
    return float(intervals.min()) if on_grid and len(multiples) >= 10 else 0.0


def spikes_while_observed(
    trains: list[Array], names: tuple[str, ...], observed: Mapping[Any, ArrayLike]
) -> Array:
    """[target, source] is how many spikes the source fired while the target was observed."""
    counts = np.tile(list(map(len, trains)), (len(trains), 1))
    for name, intervals in observed.items():
        edges = np.asarray(intervals, float)
        in_order = edges.shape[1:] == (2,) and (edges.ravel()[1:] >= edges.ravel()[:-1]).all()
        if str(name) not in names or not in_order:
            raise ValueError(
                f"observed[{name!r}] must be a train's rows of start and stop, in order"
            )
        edges = np.c_[edges[:, 0], np.nextafter(edges[:, 1], np.inf)]
        counts[names.index(str(name))] = [np.diff(own.searchsorted(edges)).sum() for own in trains]
    return counts
