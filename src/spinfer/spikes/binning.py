"""Spike times to steps in time, for the kinetic model."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy import sparse

from spinfer.core.arrays import Array, between
from spinfer.spikes.trains import Trains, checked

MAX_BINS = 100_000_000  # whatever the number of units


class Bins(NamedTuple):
    """Bin k starts at `start + k * width`, in the `unit` of the times."""

    width: Fraction
    start: Fraction
    unit: str = "s"

    def of(self, times: Array) -> Array:
        """Each time's bin, for times as they were typed.

        Dividing floats puts 0.3 in bin 2 of width 0.1. So each edge is a ratio of whole numbers,
        rounded once, which gives the very float that a time typed on that edge was read as.
        """
        scale = self.width.denominator * self.start.denominator
        nearest = np.rint((times.astype(float) - float(self.start)) / float(self.width))
        edges = (nearest * float(self.width * scale) + float(self.start * scale)) / float(scale)
        return nearest - (times < edges.astype(times.dtype))

    def edge(self, k: int) -> str:
        return f"{float(self.start + int(k) * self.width):.12g}{self.unit}"


def bin(
    trains: Trains, width: float, *, start: float | None = None, stop: float | None = None
) -> sparse.csr_array:
    """A row for each bin of `width` seconds and a column for each unit: 1 if it fired there.

    By default the bins end with the last spike. They start at time 0 or, if that would add a
    silence of over twice the longest in the data, with the first spike.
    """
    times, _ = checked(trains)
    bins = Bins(_exact(width, "width", 1e-9), _exact(start or 0, "start"))
    rows = np.concatenate([bins.of(train) for train in times])
    columns = np.repeat(np.arange(len(times), dtype=np.int32), list(map(len, times)))
    first, end = 0, rows.max() + 1
    if start is None:
        longest_silence = np.diff(np.sort(rows)).max(initial=1)
        first = 0 if 0 <= rows.min() <= 2 * longest_silence else rows.min()
    if stop is not None:
        end = (_exact(stop, "stop") - bins.start) // bins.width
    if not 0 < end - first <= MAX_BINS:
        raise ValueError(
            f"the times must span 1 to {MAX_BINS:,} bins, not {max(end - first, 0):,.0f}; check"
            " width, start and stop, which are in seconds like the times"
        )
    inside = (rows >= first) & (rows < end)
    places = (rows[inside] - first).astype(np.int32), columns[inside]
    fired = sparse.csr_array((np.ones(inside.sum(), bool), places), (int(end - first), len(times)))
    return fired.astype(np.int8)


def _exact(seconds: float, name: str, least: float = -1e10) -> Fraction:
    return Fraction(str(between(seconds, name, least, 1e10)))
