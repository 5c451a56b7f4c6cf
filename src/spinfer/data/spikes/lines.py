"""The spikes in a table: one line a spike, or one column of times a unit."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells
from spinfer.data.options import Reading
from spinfer.data.table import Table, select
from spinfer.data.tables import long, roles, rows
from spinfer.data.times import clock
from spinfer.data.values import SECONDS
from spinfer.data.wording import Account, counted, flag

_UNIT_WORD = re.compile("(unit|neuron|cell|cluster|channel|electrode|id)s?")
_TIME_WORD = re.compile("(time|timestamp|datetime|second)s?|t|ms")
_MOST_CONDITIONS = 1000
_FEW_CONDITIONS = 24  # more fractions than this, changing from spike to spike, are measurements
_SETTINGS = 100  # the lines that a recorder's settings may fill
_TOP = 20_000  # the lines from which a column's kind is told


class Spikes(NamedTuple):
    """Each spike's time, unit and trial. `trial_lines` has a line of the file for each trial."""

    times: Array
    units: Array
    trials: Array
    names: list[str]
    chosen: list[str]
    trial_lines: Table
    time_unit: str | None = None
    timed_by: str = ""  # what in the file makes the times seconds, whatever the options say
    origin: pd.Timestamp | None = None  # of times that were dates
    filtered: Array = np.empty(0)  # the times of these units' spikes that --where left out
    bounds: Array | None = None  # each trial's start and stop, if the file gives them
    observed: dict[str, Array] | None = None  # each unit's intervals, likewise

    @property
    def whole(self) -> bool:
        return not (self.times[:_TOP] % 1).any()


def read(whole: Table, kept: Array, options: Reading, account: Account) -> Spikes:
    whole = _with_dates_joined(whole)
    table = whole if kept.all() else whole.take(kept)
    described = roles.named(table.names, options)
    separate = separating(table, options)
    if not (options.spikes or separate or described) and (names := _trains(table)):
        return _from_trains(table, names, options, account)
    unit, time = _columns(table, options, separate + described)
    account.read.append(f"spikes of {unit} by {time}")
    trials = rows.trials(table, separate)
    for name in described:
        table.check_constant(name, trials, "trial")
    lines = table.take(pd.Series(trials).drop_duplicates().index if separate else slice(1))
    lines = lines.only(list(dict.fromkeys(separate + described))).copy()

    dated = clock.seconds(table, time, options.na or ())
    times, origin = dated or (table.numbers(time, options.na or ()), None)
    if origin:
        account.read.append(f"times in seconds since {origin}")
    if (untimed := np.isnan(times)).all():
        raise ValueError(f"column {time!r} holds no times; name the columns with --spikes")
    table = table.only([name for name in table.names if name != time])
    if untimed.any():  # such a line still shows that its trial took place
        account.left_out.append(f"{counted(untimed.sum(), 'line')} (no time)")
        table, times, trials = table.take(~untimed), times[~untimed], trials[~untimed]
    units, names = long.units_of(table, unit)
    chosen = long.choose(names, table.names, options, account)
    ignored = {unit, *separate, *select(options.exclude or (), table.names + names, "unit")}
    others = [name for name in table.names if name not in ignored]
    if dated:  # a date tells no recordings apart
        others = [name for name in others if cells.kind(table.frame[name].iloc[0]) != "date"]
    _check_others(table, others, units, trials, options, account)
    filtered = np.empty(0)
    if options.where:
        rest = whole.only([unit, time]).take(~kept)
        positions, labels = rest.labels(unit)
        with suppress(ValueError):  # such lines need not be well formed
            rest = rest.take(np.isin(labels, names)[positions])
            filtered = (
                clock.seconds(rest, time, options.na or (), origin) or [rest.numbers(time)]
            )[0]
    timed_by = f"the clock in {time!r}" if dated else ""
    return Spikes(
        times, units, trials, names, chosen, lines, time_unit_of(time), timed_by, origin, filtered
    )


def _with_dates_joined(table: Table) -> Table:
    """A log may have a column of dates beside one of clock times."""
    first = {name: str(table.frame[name].iloc[0]).strip() for name in table.names}
    times = [name for name, cell in first.items() if re.match(clock.CLOCK_TIME, cell)]
    dates = [name for name in first if name not in times and cells.kind(first[name]) == "date"]
    if len(times) != 1 or len(dates) != 1:
        return table
    days, hours = (table.frame[name].astype("string").str.strip() for name in dates + times)
    joined = (days.str.removesuffix(" 00:00:00") + " " + hours).mask(table.blank(times[0]))
    return replace(table, frame=table.frame.assign(**{times[0]: joined}))


def separating(table: Table, options: Reading) -> list[str]:
    """The columns whose values never share a bin."""
    parts = [table.find(name) for name in (options.by, options.cluster) if name]
    return list(dict.fromkeys(rows.trial_columns(table, options) + parts))


def time_columns(names: list[str]) -> list[str]:
    return [name for name in names if any(map(_TIME_WORD.fullmatch, cells.words(name)))]


def time_unit_of(name: str) -> str | None:
    return next((word for word in cells.words(name) if word in SECONDS), None)


def _trains(table: Table) -> list[str]:
    """The columns that are trains of rising times, if all are but for blank ones and a counter."""
    names, top = [], table.take(slice(_TOP))
    for name in table.names:
        try:
            times = top.numbers(name)
        except ValueError:
            return []
        steps = np.diff(times[~np.isnan(times)])
        if (steps < 0).any() or (steps == 0).sum() > len(steps) / 4:
            return []
        if not np.isnan(times).all() and not (len(steps) == len(top) - 1 and (steps == 1).all()):
            names.append(name)
    # Units that fire once each, in order, could pass for a train.
    return [] if any(map(_UNIT_WORD.fullmatch, map(str.casefold, table.names))) else names


def _from_trains(table: Table, names: list[str], options: Reading, account: Account) -> Spikes:
    account.read.append("a column of spike times for each unit")
    if others := [name for name in table.names if name not in names]:
        account.left_out.append(f"{listed(others)} (no spike times)")
    trains = [table.numbers(name, options.na or ()) for name in names]
    trains = [times[~np.isnan(times)] for times in trains]
    units = np.repeat(np.arange(len(names), dtype=np.int32), list(map(len, trains)))
    chosen, lines = long.choose(names, others, options, account), table.only([]).take(slice(1))
    trials = np.zeros(len(units), np.int32)
    return Spikes(np.concatenate(trains), units, trials, names, chosen, lines)


def _columns(table: Table, options: Reading, taken: list[str]) -> tuple[str, str]:
    if options.spikes:
        return table.find(options.spikes[0]), table.find(options.spikes[1])
    top = table.take(slice(_TOP))
    names = [name for name in table.names if name not in taken and not top.blank(name).all()]
    dates = [name for name in names if cells.kind(table.frame[name].iloc[0]) == "date"]
    times = time_columns(names) or dates
    names = [name for name in names if name in times or name not in dates]
    others = [name for name in names if name not in times]
    units = [name for name in others if any(map(_UNIT_WORD.fullmatch, cells.words(name)))]
    if len(units) == len(times) == 1:
        return units[0], times[0]
    if len(names) == 2:  # units repeat, times hardly do
        fewer, more = sorted(names, key=lambda n: (n in times, len(top.distinct(n)[1])))
        if not any(re.fullmatch(r"\d*[.,]\d+", label) for label in top.labels(fewer)[1]):
            return fewer, more
    raise ValueError(
        "spikes need a column of rising times for each unit, or one line a spike; for that, name "
        f"the columns with --spikes UNIT,TIME (there are {listed(table.names)})"
    )


def _check_others(
    table: Table, names: list[str], units: Array, trials: Array, options: Reading, account: Account
) -> None:
    """List the columns that say nothing of recordings, and stop at any that may."""
    kinds = {name: _harmless(table, name) for name in names}
    for kind in sorted(set(kinds.values()) - {""}):
        account.left_out.append(f"{listed(name for name in names if kinds[name] == kind)} ({kind})")
    if mixed := [name for name in names if not kinds[name] and _splits(table, name, units, trials)]:
        name, *more = mixed
        labels = [label for label in table.labels(name)[1] if label]
        compare = "" if options.by else f"{flag('by', name)} to compare them, "
        also = f", and so may {listed(map(repr, more))}" if more else ""
        raise ValueError(
            f"column {name!r} ({listed(labels, 4)}) may mark separate recordings, which must not "
            f"be mixed{also}. Add {flag('where', f'{name}={labels[0]}')} to fit one, {compare}"
            f"{flag('trial', *rows.trial_columns(table, options), name)} to fit them as trials, "
            f"or {flag('exclude', *mixed)} to ignore {'them all' if more else 'it'}"
        )


def _harmless(table: Table, name: str) -> str:
    """`settings` fill a column's top and no more. `measurements` change from spike to spike."""
    if table.blank(name)[min(_SETTINGS, len(table) // 10) :].all():
        return "settings"
    try:
        numbers = table.take(slice(_TOP)).numbers(name)
    except ValueError:
        return ""
    numbers = numbers[~np.isnan(numbers)]
    varied = len(np.unique(numbers)) > _FEW_CONDITIONS and (np.diff(numbers) != 0).mean() > 0.5
    return "measurements" if varied and (numbers % 1).any() else ""


def _splits(table: Table, name: str, units: Array, trials: Array) -> bool:
    """Whether a column splits a unit's spikes into a few sets, as conditions do."""
    if len(table.take(slice(_TOP)).distinct(name)[1]) > _MOST_CONDITIONS:
        return False
    sets, found = table.distinct(name)
    if not 1 < len(found) <= min(_MOST_CONDITIONS, len(table) / 5):
        return False
    last = np.empty((trials.max() + 1, units.max() + 1), np.int16)
    last[trials, units] = sets
    return bool((last[trials, units] != sets).any())
