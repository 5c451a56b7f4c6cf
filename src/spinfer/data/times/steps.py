"""The order of the rows in time, and the places where one is not the step after another."""

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells
from spinfer.data.options import Reading
from spinfer.data.table import Table
from spinfer.data.tables import roles, rows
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
    were left out, which breaks a stretch unless a regular clock shows that no step is missing.
    """
    named = rows.trial_columns(table, options)
    by = [table.find(options.by)] if options.by else []
    trials = rows.trials(table, named)
    order = _by_trial(trials, clock)
    if turns := _taking_turns(table, clock, by + labels, trials, order):
        if turns not in by and not _SUBJECT_WORDS & set(cells.words(turns)):
            raise ValueError(_question(turns, clock, named))
        named = [*named, turns]
        trials = rows.trials(table, named)
        order = np.argsort(trials, kind="stable")
    if named:
        account.read.append(f"{counted(trials.max() + 1, 'trial')}, by {listed(named)}")

    # From here on, a mask has an entry for each pair of neighbouring rows.
    same = np.diff(trials[order]) == 0
    if clock and np.nansum(np.sign(np.diff(clock.times[order])[same])) < 0:
        order, same = np.arange(len(table))[order][::-1], same[::-1]
        account.read.append(f"from the last row to the first, as {clock.name} runs backwards")
    same &= np.diff(rows.trials(table, by)[order]) == 0
    skipped = np.diff(skips.cumsum()[order]) != 0
    follows = same & ~skipped
    if clock and _times_the_steps(clock, clock.times[order], same, table, named, options):
        follows = same & ~_breaks(clock, np.diff(clock.times[order]), same, skipped, account)
        if jumps := int((same & ~follows).sum()):
            lost = _usable(same, options) - _usable(follows, options)
            account.left_out.append(
                f"{counted(lost, 'transition' if options.in_time else 'row')} "
                f"(at {counted(jumps, 'break')} in {clock.name})"
            )
    elif clock:
        account.read.append(f"the rows as they come, since many share their {clock.name}")
    if not (clock and clock.dated):
        _refuse_blocks(table, labels, order, follows, named)
    return order, np.r_[0, np.cumsum(~follows)]


def _by_trial(trials: Array, clock: Clock | None) -> Array | slice:
    """The rows trial by trial, if the trials are interleaved."""
    changes = np.diff(trials) != 0
    simultaneous = clock is not None and (np.diff(clock.times)[changes] == 0).any()
    rows_a_trial = len(trials) / (trials.max() + 1)
    if simultaneous or (changes.sum() > len(trials) / 2 and rows_a_trial > 2):
        return np.argsort(trials, kind="stable")
    return slice(None)


def _taking_turns(
    table: Table, clock: Clock | None, labels: list[str], trials: Array, order: Array | slice
) -> str | None:
    """A column that tells rows of one time apart or, if there are no times, whose values cycle."""
    keys = pd.DataFrame({"trial": trials[order]})
    if clock:
        keys["time"] = clock.times[order]
        if (keys.diff() == 0).all(axis=1).mean() < 0.02:
            return None
    for name in labels:
        keys["label"] = codes = table.labels(name).codes[order]
        period = codes.max() + 1
        recurs = period > 1 and keys.duplicated(["trial", "label"]).mean() >= 0.5
        if recurs and (keys.duplicated().mean() < 0.01 if clock else _cycles(codes, period)):
            return name
    return None


def _cycles(codes: Array, period: int) -> bool:
    return bool((np.diff(codes) != 0).all() and (codes[period:] == codes[:-period]).mean() > 0.9)


def _question(turns: str, clock: Clock | None, named: list[str]) -> str:
    times = clock.columns if clock else []
    cures = [f"add {flag('trial', *named, turns)} if each {turns} has a series of its own"]
    if clock:
        cures.append(f"{flag('trial', *named, *times)} if each {clock.name} does")
    cures.append(f"or {flag('exclude', *times, turns)} if each row is the step after the last")
    return f"the rows take turns by column {turns!r}; {', '.join(cures)}"


def _times_the_steps(
    clock: Clock, times: Array, same: Array, table: Table, named: list[str], options: Reading
) -> bool:
    """Whether the clock moves on from row to row.

    A clock that stands still is refused, unless an option such as `--inputs` names its column.
    """
    steps, many = np.diff(times), same.sum() / 4
    back = steps < 0
    restarts = back & (times[1:] <= np.nanmin(times, initial=np.inf))
    if restarts.sum() > 1:
        back &= ~restarts
    as_they_come = f"{flag('exclude', *clock.columns)} to take the rows as they come"
    if (same & back).sum() > many:
        raise ValueError(
            f"the rows are not in order of {clock.name}; sort them, or name the column of "
            f"trials with --trial, or add {as_they_come}"
        )
    if (same & (steps == 0)).sum() <= many:
        return True
    if not options.long and set(clock.columns) & set(roles.named(table.names, options)):
        return False
    raise ValueError(
        f"many rows share their {clock.name}; add {flag('trial', *named, *clock.columns)} if "
        f"those of one {clock.name} are a recording of their own, or {as_they_come}"
    )


def _breaks(clock: Clock, steps: Array, same: Array, skipped: Array, account: Account) -> Array:
    """Where the time repeats or goes back, or leaves a gap in steps that are mostly regular."""
    forward = steps[same & (steps > 0)]
    usual = np.median(forward) if len(forward) else np.inf
    regular = np.abs(forward / usual - 1) < 0.25
    if regular.sum() < 0.6 * len(forward):
        return np.asarray(skipped | (steps <= 0))
    gaps = steps > 1.5 * usual
    if clock.weekdays and abs(usual - 1) < 0.25:
        holidays = same & gaps & (steps < _LONGEST_HOLIDAY + 1.5)
        if skipped.mean() < 0.9:  # otherwise the rows left out are those of another series
            holidays &= ~skipped
        if holidays.any():
            account.read.append(f"weekdays, with {counted(holidays.sum(), 'holiday')} passed over")
        gaps &= ~holidays
    return np.asarray(gaps | (steps <= 0) | (np.isnan(steps) & skipped))


def _usable(follows: Array, options: Reading) -> int:
    """The number of transitions or changes. A transition between two changes spans three rows."""
    if options.in_time and options.change:
        follows = follows[1:] & follows[:-1]
    return int(follows.sum())


def _refuse_blocks(
    table: Table, labels: list[str], order: Array | slice, follows: Array, named: list[str]
) -> None:
    dividing = []
    for name in labels:
        changes = np.diff(table.labels(name).codes[order]) != 0
        if (changes & follows).any() and changes.sum() < len(table) / 2:
            dividing.append(name)
    if dividing:
        raise ValueError(
            f"the rows come in blocks by {listed(map(repr, dividing))}; add "
            f"{flag('trial', *named, *dividing)} if they are separate recordings, or "
            f"{flag('exclude', *dividing)} if they are one"
        )
