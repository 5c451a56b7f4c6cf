"""Spike times to a sparse matrix: a unit is up in each bin in which it fired.

Memory follows the number of spikes. Only the bins that hold one are looked at until the end.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from spinfer.core.arrays import Array
from spinfer.data.options import Reading
from spinfer.data.spikes import windows
from spinfer.data.spikes.lines import Spikes
from spinfer.data.spikes.windows import Occupied, Windows
from spinfer.data.wording import Account
from spinfer.progress import track
from spinfer.spikes.binning import MAX_BINS, Bins

_CHUNK = 2**20  # spikes


class Raster(NamedTuple):
    fired: sparse.csr_array
    bins: Bins
    windows: Windows

    @property
    def stretches(self) -> Array:
        lengths = self.windows.lengths
        return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def binned(spikes: Spikes, options: Reading, account: Account) -> Raster:
    """The spikes' times and units are overwritten, to save memory."""
    assert options.bin is not None
    unit = spikes.time_unit
    start = options.start.measured_in(unit) if options.start else Fraction(0)
    bins = Bins(options.bin.measured_in(unit), start, unit)
    low = 0 if options.start else -np.inf
    high = (options.stop.measured_in(unit) - start) // bins.width if options.stop else np.inf
    begins, ends = _whole_bins(spikes, bins, low, high)

    fired, trials, numbers = _occupied(spikes, bins, low - 1, high)
    if len(spikes.chosen) < len(spikes.names):
        fired = fired[:, pd.Index(spikes.names).get_indexer(pd.Index(spikes.chosen))]
    inside = (numbers >= begins[trials]) & (numbers < ends[trials])
    if not inside.any():
        raise ValueError("no spike lies in a whole bin between --start and --stop")
    if not inside.all():
        time = "the whole bins of the time that is fitted"
        why = f"outside {'--start to --stop' if spikes.bounds is None else time}"
        account.lose(np.diff(fired.indptr)[~inside].sum(), "spike", why)
        fired, trials, numbers = fired[inside], trials[inside], numbers[inside]

    occupied = Occupied(trials, numbers, bins)
    if spikes.bounds is None:
        found = windows.inferred(occupied, spikes, high, options, account)
    else:
        found = windows.given(occupied, begins, ends, options, account)
    fired = _with_empty_bins(fired, occupied, found)
    total = fired.nnz
    fired.sum_duplicates()
    account.coded.append(f"up: a spike in a bin of {float(bins.width):g} {unit}")
    if total > fired.nnz:
        account.coded.append(f"{total - fired.nnz:,} of {total:,} spikes fell in a bin already up")
    fired.data = fired.data.view(np.int8)
    return Raster(fired, bins, found)


def _whole_bins(spikes: Spikes, bins: Bins, low: float, high: float) -> tuple[Array, Array]:
    """Each trial's first whole bin, and the one after its last. Either may be infinite."""
    endless = np.tile([-np.inf, np.inf], (len(spikes.trial_lines), 1))
    starts, stops = (endless if spikes.bounds is None else spikes.bounds).T
    with np.errstate(over="ignore", invalid="ignore"):
        begins, ends = bins.of(np.nextafter(starts, -np.inf)) + 1, bins.of(stops)
    return begins.clip(low), ends.clip(max=high)


def _occupied(
    spikes: Spikes, bins: Bins, low: float, high: float
) -> tuple[sparse.csr_array, Array, Array]:
    """A row for each bin that holds a spike, in order, with its trial and its number."""
    times, units, n = spikes.times, spikes.units, len(spikes.names)
    with np.errstate(over="ignore", invalid="ignore"):
        least, most = bins.of(np.array([times.min(), times.max()])).clip(low, high)
    # A spike's trial, bin and unit are packed into one integer, so that they sort in place.
    if not max(abs(least), abs(most)) * 2 * len(spikes.trial_lines) * n < 2**62:
        raise windows.too_many(bins)
    least, span = int(least), int(most - least) + 1
    keys = times.view(np.int64) if times.itemsize == 8 else np.empty(len(times), np.int64)
    chunks = [slice(i, i + _CHUNK) for i in range(0, len(times), _CHUNK)]
    for part in track(chunks, "Binning"):
        places = bins.of(times[part]).clip(low, high).astype(np.int64) - least
        keys[part] = (spikes.trials[part] * np.int64(span) + places) * n + units[part]
    keys.sort()
    for part in chunks:
        keys[part], units[part] = np.divmod(keys[part], n)
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True]).astype(np.int32)
    fired = sparse.csr_array((np.ones(len(units), bool), units, starts), (len(starts) - 1, n))
    trials, places = np.divmod(keys[starts[:-1]], span)
    return fired, trials, places + least


def _with_empty_bins(
    fired: sparse.csr_array, occupied: Occupied, found: Windows
) -> sparse.csr_array:
    """A row for every bin of the windows, one window after another."""
    lengths = found.lengths
    if lengths.sum() > MAX_BINS:
        raise windows.too_many(occupied.bins)
    shifts = lengths.cumsum() - lengths - found.first  # from a bin's number to its row
    counts = np.zeros(lengths.sum() + 1, fired.indptr.dtype)
    counts[1:][occupied.numbers + shifts[found.of_occupied]] = np.diff(fired.indptr)
    starts = counts.cumsum(out=counts)
    return sparse.csr_array((fired.data, fired.indices, starts), (lengths.sum(), fired.shape[1]))
