"""The order of the rows in time, and the places where one is not the step after another."""

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells
from spinfer.data.options import Reading
from spinfer.data.table import Table
from spinfer.data.tables import rows
from spinfer.data.times.clock import Clock
from spinfer.data.wording import Account, counted, flag

_SUBJECT_WORDS = {"id", "subject", "participant", "person", "patient"}
_LONGEST_HOLIDAY = 4  # weekdays


def arrange(
    table: Table,
    clock: Clock | None,
    labels: list[str],
    skips: Array,
    options: Reading,
    account: Account,
) -> tuple[Array | slice, Array]:
    """The rows in order of time, and for each, in that order, its unbroken stretch of steps.

    `labels` are columns that may tell recordings apart. `skips` marks the rows before which some
    were left out; a regular clock knows better.
    """
    named = rows.trial_columns(table, options)
    by = [table.find(options.by)] if options.by else []
    trials = rows.trials(table, named)
    order = _by_trial(trials, clock)
    if turns := _taking_turns(table, clock, by + labels, trials, order):
        if turns not in by and not _SUBJECT_WORDS & set(cells.words(turns)):
            raise ValueError(_question(turns, clock, named))
        trials = rows.trials(table, named := [*named, turns])
        order = np.argsort(trials, kind="stable")
    if named:
        account.read.append(f"{counted(trials.max() + 1, 'trial')}, by {listed(named)}")

    same = np.diff(trials[order]) == 0
    if clock and np.sign(np.nan_to_num(np.diff(clock.times[order])[same])).sum() < 0:
        order, same = np.arange(len(table))[order][::-1], same[::-1]
        account.read.append(f"from the last row to the first, as {clock.name} runs backwards")
    same &= np.diff(rows.trials(table, by)[order]) == 0
    skipped = np.diff(skips.cumsum()[order]) != 0
    if clock:
        follows = _by_clock(clock._replace(times=clock.times[order]), same, skipped, named, account)
        if jumps := int((same & ~follows).sum()):
            lost = _usable(same, options) - _usable(follows, options)
            account.left_out.append(
                f"{counted(lost, 'transition' if options.in_time else 'row')} "
                f"(at {counted(jumps, 'break')} in {clock.name})"
            )
    else:
        follows = same & ~skipped
    if not (clock and clock.dated):
        _refuse_blocks(table, labels, order, follows, named)
    return order, np.r_[0, np.cumsum(~follows)]


def _by_trial(trials: Array, clock: Clock | None) -> Array | slice:
    """The rows trial by trial, if the trials take turns."""
    changes = np.diff(trials) != 0
    at_once = clock is not None and (np.diff(clock.times)[changes] == 0).any()
    if at_once or 2 * changes.sum() > len(trials) > 2 * (trials.max() + 1):
        return np.argsort(trials, kind="stable")
    return slice(None)


def _taking_turns(
    table: Table, clock: Clock | None, labels: list[str], trials: Array, order: Array | slice
) -> str | None:
    """A column that tells rows of one time apart or, if there are no times, that goes round."""
    rows = pd.DataFrame({"trial": trials[order]})
    if clock:
        rows["time"] = clock.times[order]
        if (rows.diff() == 0).all(axis=1).mean() < 0.02:
            return None
    for name in labels:
        codes = table.labels(name)[0][order]
        rows["label"], period = codes, codes.max() + 1
        if period == 1 or rows.duplicated(["trial", "label"]).mean() < 0.5:
            continue
        if clock:
            if rows.duplicated().mean() < 0.01:
                return name
        elif (np.diff(codes) != 0).all() and (codes[period:] == codes[:-period]).mean() > 0.9:
            return name
    return None


def _question(turns: str, clock: Clock | None, named: list[str]) -> str:
    times = clock.name.split(", ") if clock else []
    cures = [f"add {flag('trial', *named, turns)} if each {turns} has a series of its own"]
    if clock:
        cures.append(f"{flag('trial', *named, *times)} if each {clock.name} does")
    cures.append(f"or {flag('exclude', *times, turns)} if each row is the step after the last")
    return f"the rows take turns by column {turns!r}; {', '.join(cures)}"


def _by_clock(
    clock: Clock, same: Array, skipped: Array, named: list[str], account: Account
) -> Array:
    """Which rows are one step after the last. A time that repeats is never a step forward."""
    steps, columns = np.diff(clock.times), clock.name.split(", ")
    restarts = (steps < 0) & (clock.times[1:] <= np.nanmin(clock.times, initial=np.inf))
    restarts &= restarts.sum() > 1
    as_they_come = f"{flag('exclude', *columns)} to take the rows as they come"
    if (same & (steps < 0) & ~restarts).sum() > same.sum() / 4:
        raise ValueError(
            f"the rows are not in order of {clock.name}; sort them, or name the column of "
            f"trials with --trial, or add {as_they_come}"
        )
    if (same & (steps == 0)).sum() > same.sum() / 4:
        raise ValueError(
            f"many rows share their {clock.name}; add {flag('trial', *named, *columns)} if those "
            f"of one {clock.name} are a recording of their own, or {as_they_come}"
        )
    forward = steps[same & (steps > 0)]
    usual = np.median(forward) if len(forward) else np.inf
    if (np.abs(forward / usual - 1) < 0.25).sum() < 0.6 * len(forward):
        return np.asarray(same & ~skipped & ~(steps <= 0))
    gaps = steps > 1.5 * usual
    if clock.weekdays and abs(usual - 1) < 0.25:
        holidays = same & gaps & (steps < _LONGEST_HOLIDAY + 1.5)
        if skipped.mean() < 0.9:  # otherwise the rows left out are those of another series
            holidays &= ~skipped
        if holidays.any():
            account.read.append(f"weekdays, with {counted(holidays.sum(), 'holiday')} passed over")
        gaps &= ~holidays
    return np.asarray(same & ~gaps & ~(steps <= 0) & ~(np.isnan(steps) & skipped))


def _usable(follows: Array, options: Reading) -> int:
    """How many transitions, or rows of changes, there are. One between changes spans three rows."""
    return int(
        (follows[1:] & follows[:-1] if options.in_time and options.change else follows).sum()
    )


def _refuse_blocks(
    table: Table, labels: list[str], order: Array | slice, follows: Array, named: list[str]
) -> None:
    dividing = []
    for name in labels:
        changes = np.diff(table.labels(name)[0][order]) != 0
        if (changes & follows).any() and changes.sum() < len(table) / 2:
            dividing.append(name)
    if dividing:
        raise ValueError(
            f"the rows come in blocks by {listed(map(repr, dividing))}; add "
            f"{flag('trial', *named, *dividing)} if they are separate recordings, or "
            f"{flag('exclude', *dividing)} if they are one"
        )
