"""The stretches of time that were recorded: as a file gives them, or as its spikes suggest."""

from typing import NamedTuple, Self

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.data.options import Reading
from spinfer.data.spikes.lines import Spikes
from spinfer.data.tables import rows
from spinfer.data.wording import Account, counted
from spinfer.spikes.binning import MAX_BINS, Bins

_PAUSE = 6  # times the longest ordinary silence
_SHORTEST_PAUSE = 25  # bins


class Occupied(NamedTuple):
    """The trial and the number of each bin that holds a spike, in order."""

    trials: Array
    numbers: Array
    bins: Bins


class Windows(NamedTuple):
    """Each window runs from bin `first` to bin `last` of its trial."""

    trials: Array
    first: Array
    last: Array
    of_occupied: Array  # the window of each occupied bin

    @classmethod
    def between(cls, occupied: Occupied, breaks: Array) -> Self:
        """From spike to spike, with a mask of the `breaks` between neighbouring occupied bins."""
        opens, closes = np.r_[True, breaks], np.r_[breaks, True]
        numbers = occupied.numbers
        return cls(occupied.trials[opens], numbers[opens], numbers[closes], opens.cumsum() - 1)

    @property
    def lengths(self) -> Array:
        return np.asarray(self.last - self.first + 1)

    def outermost(self) -> tuple[Array, Array]:
        """Which windows start their trial, and which end it."""
        changes = np.diff(self.trials) != 0
        return np.r_[True, changes], np.r_[changes, True]

    def with_silent(self, trials: Array, first: Array, last: Array) -> Self:
        return self._replace(
            trials=np.r_[self.trials, trials],
            first=np.r_[self.first, first],
            last=np.r_[self.last, last],
        )


def too_many(bins: Bins) -> ValueError:
    return ValueError(
        f"the times span more than the limit of {MAX_BINS:,} bins; widen --bin, cut with --start "
        f"and --stop, or give --time-unit if the times are not in {bins.unit}"
    )


def given(
    occupied: Occupied, begins: Array, ends: Array, options: Reading, account: Account
) -> Windows:
    """Each trial runs from its bin in `begins` to the one before that in `ends`."""
    trials, numbers, bins = occupied
    begins = np.where(np.isinf(begins), numbers.min(), begins).astype(np.int64)
    ends = np.where(np.isinf(ends), numbers.max() + 1, ends).astype(np.int64)
    same = np.diff(trials) == 0
    pauses = _pauses(np.diff(numbers) * same, occupied, options, account)
    windows = Windows.between(occupied, ~same | pauses)
    starting, ending = windows.outermost()
    windows.first[starting] = begins[windows.trials[starting]]
    windows.last[ending] = ends[windows.trials[ending]] - 1
    silent = np.setdiff1d(np.flatnonzero(begins < ends), trials)
    windows = windows.with_silent(silent, begins[silent], ends[silent] - 1)
    account.read.append(
        f"{counted(len(windows.first), 'interval')}, from {bins.edge(windows.first.min())} to "
        f"{bins.edge(windows.last.max() + 1)}"
    )
    return windows


def inferred(
    occupied: Occupied, spikes: Spikes, stop: float, options: Reading, account: Account
) -> Windows:
    """The trials share a start and an end, unless that would add a long silence to one of them."""
    trials, numbers, bins = occupied
    same = np.diff(trials) == 0
    blocks = _blocks(occupied, bins.of(spikes.filtered))
    interrupted = same & (np.diff(blocks) != 0)
    gaps = np.diff(numbers) * (same & ~interrupted)
    pauses = _pauses(gaps, occupied, options, account)
    windows = Windows.between(occupied, ~same | interrupted | pauses)
    (starting, ending), first, last = windows.outermost(), windows.first, windows.last

    reach = 2 * max(gaps[~pauses].max(initial=0), 1)  # the longest silence that may be added
    begin = 0 if options.start or 0 < first.min() <= reach else int(first.min())
    end = int(stop - 1 if options.stop else last.max())
    same_start = not blocks.any() and (options.start or first[starting].max() - begin <= reach)
    same_end = not blocks.any() and (options.stop or end - last[ending].min() <= reach)
    if same_start:
        first[starting] = begin
    else:
        first[starting & (first > 0) & (first <= reach)] = 0
    if same_end:
        last[ending] = end

    silent = np.empty(0, np.int64)
    if same_start and same_end:
        total = _number_of_trials(spikes, options, account)
        if total * (end - begin + 1) > MAX_BINS + gaps[pauses].sum():
            raise too_many(bins)
        silent = np.setdiff1d(np.arange(total), windows.trials)
    elif options.trials:
        raise ValueError("--trials needs times from each trial's start, with --start and --stop")

    phrases = [f"from {bins.edge(begin)} to {bins.edge(end + 1)}"]
    if columns := spikes.trial_lines.names:
        phrases.insert(0, f"{counted(starting.sum() + len(silent), 'trial')}, by {listed(columns)}")
        if len(silent):
            phrases.append(f"{len(silent):,} with no spike")
    if interrupted.any():
        phrases.append(f"in {counted(len(first), 'block')}")
    if not same_end:
        phrases.append("each up to its last spike")
    account.read.append(", ".join(phrases))
    if not same_end and len(first) > 0.02 * len(numbers):
        account.hints.append(
            "short trials that end at their last spike overstate the rates; count the times from "
            "each trial's start, and give --start and --stop"
        )
    return windows.with_silent(silent, np.full_like(silent, begin), np.full_like(silent, end))


def _blocks(occupied: Occupied, filtered: Array) -> Array:
    """Each bin's block, if the trials take turns on one running clock; otherwise zeros.

    The time of another trial, or of the `filtered` bins that --where left out, is then no silence.
    """
    filtered = np.unique(filtered[np.isfinite(filtered)])
    owners = np.r_[occupied.trials + 1, np.zeros(len(filtered), int)]
    order = np.argsort(np.r_[occupied.numbers, filtered], kind="stable")
    changes = np.diff(owners[order]) != 0
    blocks = np.zeros(len(owners), np.int64)
    # If each trial restarted the clock, the owner would change at nearly every bin of a lesser one.
    bins_of_lesser_trials = len(owners) - np.bincount(owners).max()
    if changes.sum() < bins_of_lesser_trials / 5:
        blocks[order[1:]] = changes.cumsum()
    return blocks[: len(occupied.trials)]


def _pauses(gaps: Array, occupied: Occupied, options: Reading, account: Account) -> Array:
    """The gaps to cut. A few that are far longer than all the others may not be real."""
    longest = np.sort(gaps[gaps > 0])[::-1]
    longest = longest[: len(longest) // 10 + 1]
    gap, next_longest = longest[:-1], longest[1:]
    outlying = gap[(gap >= _PAUSE * next_longest) & (gap >= _SHORTEST_PAUSE)]
    if options.silence == "keep" or not len(outlying):
        return np.zeros(len(gaps), bool)
    pauses = gaps >= outlying.min()
    silent, count = (gaps[pauses] - 1).sum(), pauses.sum()
    if options.silence == "cut":
        account.lose(silent, "bin", counted(count, "long silence"))
        return np.asarray(pauses)
    if (share := silent / gaps.sum()) < 0.01:
        return np.zeros(len(gaps), bool)
    (_, numbers, bins), i = occupied, gaps.argmax()
    before, after = bins.edge(numbers[i] + 1), bins.edge(numbers[i + 1])
    side = f"--stop {before}" if 2 * i > len(gaps) else f"--start {after}"
    raise ValueError(
        f"no unit fires for {float((gaps[i] - 1) * bins.width):.4g} {bins.unit}, from {before} "
        f"to {after}. Such silence fills {share:.0%} of the bins, and would make all the units "
        "look coupled. Add --silence cut if the recording was paused or a time is wrong, "
        f"{f'{side} to fit one side, ' if count == 1 else ''}or --silence keep if it is real"
    )


def _number_of_trials(spikes: Spikes, options: Reading, account: Account) -> int:
    """With those that have no line: gaps in their numbers count, if that many could be silent."""
    lines = spikes.trial_lines
    if options.trials is not None:
        if options.trials < len(lines):
            raise ValueError(f"the file has {len(lines):,} trials, more than --trials says")
        return options.trials
    expected_silent = len(lines) * np.exp(-len(spikes.times) / len(lines))  # for Poisson counts
    if expected_silent < 0.5:
        return len(lines)
    if len(lines.names) == 1 and lines.names == rows.trial_columns(lines, options):
        labels = lines.labels(lines.names[0]).categories
        if all(map(str.isdecimal, labels)) and not options.where:
            total = max(map(int, labels)) + ("0" in labels)
            if 0 <= total - len(lines) <= 3 * expected_silent + 3:
                return total
    account.hints.append(
        "the trials are so sparse that some may have had no spike; count them with --trials N, or "
        "give each a line with no time"
    )
    return len(lines)
