"""Spike times to a sparse matrix: a unit is up in each bin in which it fired.

Memory follows the number of spikes. Only the bins that hold one are looked at until the end.
"""

import math
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from spinfer.core.arrays import Array, listed
from spinfer.data.limits import check_size
from spinfer.data.options import Reading
from spinfer.data.spikes.lines import Spikes
from spinfer.data.spikes.trains import Trains
from spinfer.data.tables import rows
from spinfer.data.wording import Account, counted
from spinfer.progress import track
from spinfer.spikes import correlograms
from spinfer.spikes.binning import MAX_BINS, Bins

_CHUNK = 2**20  # spikes
_MOST_COMPARED = 2000  # units, among which duplicates are looked for
_PAUSE = 6  # times the longest ordinary silence
_SHORTEST_PAUSE = 25  # bins


class Raster(NamedTuple):
    """The bins of each stretch run from `first` to `last` in its trial."""

    fired: sparse.csr_array
    bins: Bins
    trials: Array
    first: Array
    last: Array

    @property
    def stretches(self) -> Array:
        return np.repeat(np.arange(len(self.first), dtype=np.int32), self.last - self.first + 1)


def binned(spikes: Spikes, options: Reading, account: Account) -> Raster:
    """The spikes' times are overwritten, to save memory."""
    check_size(0, len(spikes.chosen), "are the columns of --spikes in order?")
    bins = _bins(spikes, options)
    _hint_at_duplicates(spikes, account)
    low = 0 if options.start else -np.inf
    high = (
        (options.stop.measured_in(bins.unit) - bins.start) // bins.width if options.stop else np.inf
    )
    fired, trials, occupied = _occupied(spikes, bins, low - 1, high)
    inside = (occupied >= low) & (occupied < high)
    outside_of = "--start to --stop"
    if spikes.bounds is not None:
        begins, ends = _whole_bins(spikes.bounds, bins, low, high)
        inside = (occupied >= begins[trials]) & (occupied < ends[trials])
        outside_of = "the whole bins of the time that is fitted"
    if not inside.any():
        raise ValueError("no spike lies in a whole bin between --start and --stop")
    if len(spikes.chosen) < len(spikes.names):
        fired = fired[:, pd.Index(spikes.names).get_indexer(pd.Index(spikes.chosen))]
    if not inside.all():
        if outside := np.diff(fired.indptr)[~inside].sum():
            account.left_out.append(f"{counted(outside, 'spike')} (outside {outside_of})")
        fired, trials, occupied = fired[inside], trials[inside], occupied[inside]

    if spikes.bounds is None:
        *windows, stretch = _windows(spikes, trials, occupied, bins, high, options, account)
    else:
        *windows, stretch = _given_windows(begins, ends, trials, occupied, bins, options, account)
    _, first, last = windows
    lengths = last - first + 1
    if lengths.sum() > MAX_BINS:
        raise ValueError(_too_many(bins))
    counts = np.zeros(lengths.sum() + 1, fired.indptr.dtype)
    counts[occupied + (lengths.cumsum() - last)[stretch]] = np.diff(fired.indptr)
    starts = counts.cumsum(out=counts)
    fired = sparse.csr_array((fired.data, fired.indices, starts), (lengths.sum(), fired.shape[1]))
    total = fired.nnz
    fired.sum_duplicates()
    account.coded.append(f"up: a spike in a bin of {float(bins.width):g} {bins.unit}")
    if total > fired.nnz:
        account.coded.append(f"{total - fired.nnz:,} of {total:,} spikes fell in a bin already up")
    fired.data = fired.data.view(np.int8)
    return Raster(fired, bins, *windows)


def _hint_at_duplicates(spikes: Spikes, account: Account) -> None:
    """Bins would hide them. The earliest spikes are enough to tell."""
    if len(spikes.chosen) <= _MOST_COMPARED:
        share = min(4 * _CHUNK / len(spikes.times), 1)
        early = spikes.times <= np.quantile(spikes.times[:: math.ceil(1 / share)], share)
        early = np.flatnonzero(early)
        spikes = spikes._replace(
            times=spikes.times[early], units=spikes.units[early], trials=spikes.trials[early]
        )
        trains = Trains.of(spikes, np.ones(len(early), bool))
        with suppress(ValueError):  # what is wrong with the times is said below
            if twins := correlograms.duplicates(trains.by_unit()):
                account.hints.append(correlograms.in_words(twins))
                account.duplicates += [(first, second) for first, second, _ in twins]


def _bins(spikes: Spikes, options: Reading) -> Bins:
    assert options.bin is not None
    unit = spikes.time_unit or "s"
    width = options.bin.measured_in(unit)
    if width < 1:
        spikes.check_seconds()
    return Bins(width, options.start.measured_in(unit) if options.start else Fraction(0), unit)


def _too_many(bins: Bins) -> str:
    return (
        f"the times span more than the limit of {MAX_BINS:,} bins; widen --bin, cut with --start "
        f"and --stop, or give --time-unit if the times are not in {bins.unit}"
    )


def _occupied(
    spikes: Spikes, bins: Bins, low: float, high: float
) -> tuple[sparse.csr_array, Array, Array]:
    """A row for each bin that holds a spike, in order, with its trial and its number."""
    times, n = spikes.times, len(spikes.names)
    with np.errstate(over="ignore", invalid="ignore"):
        least, most = bins.of(np.array([times.min(), times.max()])).clip(low, high)
    if not max(abs(least), abs(most)) * 2 * len(spikes.trial_lines) * n < 2**62:
        raise ValueError(_too_many(bins))
    least, span = int(least), int(most - least) + 1
    keys = times.view(np.int64) if times.itemsize == 8 else np.empty(len(times), np.int64)
    chunks = [slice(i, i + _CHUNK) for i in range(0, len(times), _CHUNK)]
    for part in track(chunks, "Binning"):
        places = bins.of(times[part]).clip(low, high).astype(np.int64) - least
        keys[part] = (spikes.trials[part] * np.int64(span) + places) * n + spikes.units[part]
    keys.sort()
    units = spikes.units
    for part in chunks:
        keys[part], units[part] = np.divmod(keys[part], n)
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True]).astype(np.int32)
    fired = sparse.csr_array((np.ones(len(units), bool), units, starts), (len(starts) - 1, n))
    trials, occupied = np.divmod(keys[starts[:-1]], span)
    return fired, trials, occupied + least


def _windows(
    spikes: Spikes,
    trials: Array,
    occupied: Array,
    bins: Bins,
    high: float,
    options: Reading,
    account: Account,
) -> tuple[Array, Array, Array, Array]:
    """Each stretch's trial, first bin and last bin; and the stretch of each occupied bin."""
    same = np.diff(trials) == 0
    turns = _turns(trials, occupied, bins.of(spikes.filtered))
    away = same & (np.diff(turns) != 0)
    gaps = np.diff(occupied) * (same & ~away)
    pauses = _pauses(gaps, occupied, bins, options, account) | away
    reach = 2 * max(gaps[~pauses].max(initial=0), 1)  # a longer silence at an end is not made up
    opens, closes = np.r_[True, ~same | pauses], np.r_[~same | pauses, True]
    owners, first, last = trials[opens], occupied[opens], occupied[closes]
    starts, ends = np.r_[True, ~same][opens], np.r_[~same, True][closes]

    # Trials on one clock share their start and their end.
    begin, end = first.min(), last.max() if options.stop is None else int(high) - 1
    if options.start or 0 < begin <= reach:
        begin = 0
    same_start = not turns.any() and bool(options.start or (first[starts] - begin <= reach).all())
    same_end = not turns.any() and bool(options.stop or (end - last[ends] <= reach).all())
    first[starts & (same_start | ((first > 0) & (first <= reach)))] = begin if same_start else 0
    last[ends & same_end] = end
    span = f"from {bins.edge(begin)} to {bins.edge(end + 1)}"

    silent = np.empty(0, np.int64)
    if same_start and same_end:
        total = _number_of_trials(spikes, options, account)
        if total * (int(end) - int(begin) + 1) > MAX_BINS + gaps[pauses].sum():
            raise ValueError(_too_many(bins))
        silent = np.setdiff1d(np.arange(total), owners)
    elif options.trials:
        raise ValueError("--trials needs times from each trial's start, with --start and --stop")
    if columns := spikes.trial_lines.names:
        found = f"{counted(starts.sum() + len(silent), 'trial')}, by {listed(columns)}"
        span = f"{found}, {span}" + (f", {len(silent):,} with no spike" if len(silent) else "")
    if away.any():
        span += f", in {counted(len(owners), 'block')}"
    account.read.append(span if same_end else f"{span}, each up to its last spike")
    if not same_end and len(owners) > 0.02 * len(occupied):
        account.hints.append(
            "short trials that end at their last spike overstate the rates; count the times from "
            "each trial's start, and give --start and --stop"
        )
    first, last = np.r_[first, np.full_like(silent, begin)], np.r_[last, np.full_like(silent, end)]
    return np.r_[owners, silent], first, last, opens.cumsum() - 1


def _whole_bins(bounds: Array, bins: Bins, low: float, high: float) -> tuple[Array, Array]:
    """Each trial's first whole bin, and the one after its last. Either may be infinite."""
    with np.errstate(over="ignore", invalid="ignore"):
        begins, ends = bins.of(np.nextafter(bounds[:, 0], -np.inf)) + 1, bins.of(bounds[:, 1])
    return begins.clip(low), ends.clip(max=high)


def _given_windows(
    begins: Array,
    ends: Array,
    trials: Array,
    occupied: Array,
    bins: Bins,
    options: Reading,
    account: Account,
) -> tuple[Array, Array, Array, Array]:
    """The same, where the file says when each trial starts and stops."""
    begins = np.where(np.isinf(begins), occupied.min(), begins).astype(np.int64)
    ends = np.where(np.isinf(ends), occupied.max() + 1, ends).astype(np.int64)
    changes = np.diff(trials) != 0
    breaks = changes | _pauses(np.diff(occupied) * ~changes, occupied, bins, options, account)
    opens, closes = np.r_[True, breaks], np.r_[breaks, True]
    first = np.where(np.r_[True, changes], begins[trials], occupied)[opens]
    last = np.where(np.r_[changes, True], ends[trials] - 1, occupied)[closes]
    silent = np.setdiff1d(np.flatnonzero(begins < ends), trials)
    first, last = np.r_[first, begins[silent]], np.r_[last, ends[silent] - 1]
    account.read.append(
        f"{counted(len(first), 'interval')}, from {bins.edge(first.min())} to "
        f"{bins.edge(last.max() + 1)}"
    )
    return np.r_[trials[opens], silent], first, last, opens.cumsum() - 1


def _turns(trials: Array, occupied: Array, filtered: Array) -> Array:
    """Each bin's block, if the trials take turns on one running clock; otherwise zeros.

    The time of another trial, or of spikes that were left out, is then no silence.
    """
    filtered = np.unique(filtered[np.isfinite(filtered)])
    owners = np.r_[trials + 1, np.zeros(len(filtered), int)]
    order = np.argsort(np.r_[occupied, filtered], kind="stable")
    changes = np.diff(owners[order]) != 0
    blocks = np.zeros(len(owners), np.int64)
    # Trials that run side by side would change hands every few bins.
    if 5 * changes.sum() < len(owners) - np.bincount(owners).max():
        blocks[order[1:]] = changes.cumsum()
    return blocks[: len(trials)]


def _pauses(gaps: Array, occupied: Array, bins: Bins, options: Reading, account: Account) -> Array:
    """The silences to cut. A few that are far longer than all the others may not be real."""
    longest = np.sort(gaps[gaps > 0])[::-1]
    longest = longest[: len(longest) // 10 + 1]
    apart = longest[:-1] >= np.maximum(_PAUSE * longest[1:], _SHORTEST_PAUSE)
    if options.silence == "keep" or not apart.any():
        return np.zeros(len(gaps), bool)
    pauses = gaps >= longest[:-1][apart].min()
    silent, count = (gaps[pauses] - 1).sum(), pauses.sum()
    if options.silence == "cut":
        account.left_out.append(f"{counted(silent, 'bin')} ({counted(count, 'long silence')})")
    elif (share := silent / gaps.sum()) < 0.01:
        return np.zeros(len(gaps), bool)
    else:
        i = gaps.argmax()
        before, after = bins.edge(occupied[i] + 1), bins.edge(occupied[i + 1])
        side = f"--stop {before}" if 2 * i > len(gaps) else f"--start {after}"
        raise ValueError(
            f"no unit fires for {float((gaps[i] - 1) * bins.width):.4g} {bins.unit}, from {before} "
            f"to {after}. Such silence fills {share:.0%} of the bins, and would make all the units "
            "look coupled. Add --silence cut if the recording was paused or a time is wrong, "
            f"{f'{side} to fit one side, ' if count == 1 else ''}or --silence keep if it is real"
        )
    return pauses


def _number_of_trials(spikes: Spikes, options: Reading, account: Account) -> int:
    """With those that have no line: gaps in their numbers count, if that many could be silent."""
    lines = spikes.trial_lines
    if options.trials is not None:
        if options.trials < len(lines):
            raise ValueError(f"the file has {len(lines):,} trials, more than --trials says")
        return options.trials
    expected = len(lines) * np.exp(-len(spikes.times) / len(lines))
    if expected < 0.5:
        return len(lines)
    if len(lines.names) == 1 and lines.names == rows.trial_columns(lines, options):
        labels = lines.labels(lines.names[0])[1]
        if all(map(str.isdecimal, labels)) and not options.where:
            total = max(map(int, labels)) + ("0" in labels)
            if 0 <= total - len(lines) <= 3 * expected + 3:
                return total
    account.hints.append(
        "the trials are so sparse that some may have had no spike; count them with --trials N, or "
        "give each a line with no time"
    )
    return len(lines)
