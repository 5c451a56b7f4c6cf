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
from spinfer.data.table import Table, differs, select
from spinfer.data.tables import long, roles, rows
from spinfer.data.times import clock
from spinfer.data.values import SECONDS
from spinfer.data.wording import Account, flag

_UNIT_WORD = re.compile("(unit|neuron|cell|cluster|channel|electrode|id)s?")
_TIME_WORD = re.compile("(time|timestamp|datetime|second)s?|t|ms")
_MOST_CONDITIONS = 1000
_FEW_CONDITIONS = 24  # more fractions than this, changing from spike to spike, are measurements
_SETTINGS = 100  # the lines that a recorder's settings may fill
TOP = 20_000  # the lines from which a column's kind is told
_SERIAL_DAYS = 32_874, 54_789  # 1990 and 2050, as a spreadsheet counts them


class Spikes(NamedTuple):
    """Each spike's time, unit and trial. `trial_lines` has a line of the file for each trial."""

    times: Array
    units: Array
    trials: Array
    names: list[str]
    chosen: list[str]
    trial_lines: Table
    time_unit: str = ""  # until it is known
    timed_by: str = ""  # what in the file makes the times seconds, whatever the options say
    origin: pd.Timestamp | None = None  # of times that were dates
    filtered: Array = np.empty(0)  # the times of these units' spikes that --where left out
    bounds: Array | None = None  # each trial's start and stop, if the file gives them
    observed: dict[str, Array] | None = None  # each unit's intervals, likewise


def read(whole: Table, kept: Array, options: Reading, account: Account) -> Spikes:
    whole = with_dates(whole, options)
    table = whole.take(kept)
    described = roles.named(table.names, options)
    parts = [table.find(name) for name in (options.by, options.cluster) if name]
    separate = list(dict.fromkeys(rows.trial_columns(table, options) + parts))  # never share a bin
    if not (options.spikes or separate or described) and (names := _trains(table)):
        return _from_trains(table, names, options, account)
    unit, time = _columns(table, options, separate + described)
    account.read.append(f"spikes of {unit} by {time}")
    trials = rows.trials(table, separate)
    for name in described:
        table.check_constant(name, trials, "trial")
    first = pd.Series(trials).drop_duplicates().index if separate else [0]
    lines = table.only(separate + described).take(np.asarray(first))

    dated = clock.seconds(table, time, options.na)
    times, origin = dated or (table.numbers(time, options.na), None)
    if origin:
        account.read.append(f"times in seconds since {origin}")
    table = table.only([name for name in table.names if name != time])
    if not (timed := timed_lines(times, time, "line", account)).all():
        table, times, trials = table.take(timed), times[timed], trials[timed]
    if not dated:
        refuse_serial_dates(times, time, options)
    units, names = long.units_of(table, unit)
    chosen = long.choose(names, table.names, options, account)
    ignored = {unit, *separate, *select(options.exclude or (), table.names + names, "unit")}
    if dated:  # a date tells no recordings apart
        ignored.update(name for name in table.names if clock.is_dated(table, name))
    others = [name for name in table.names if name not in ignored]
    _check_others(table, others, units, trials, options, account)

    spikes = Spikes(times, units, trials, names, chosen, lines, time_unit_of(time), origin=origin)
    if options.where:
        filtered = _filtered(whole.only([unit, time]).take(~kept), spikes, options)
        spikes = spikes._replace(filtered=filtered)
    return spikes._replace(timed_by=f"the clock in {time!r}") if dated else spikes


def timed_lines(times: Array, name: str, noun: str, account: Account) -> Array:
    timed = ~np.isnan(times)
    if not timed.any():
        raise ValueError(f"column {name!r} holds no times; fill it in, or name another")
    account.lose((~timed).sum(), noun, "no time")
    return timed


def _filtered(rest: Table, spikes: Spikes, options: Reading) -> Array:
    unit, time = rest.names
    rest = rest.take(rest.labels(unit).isin(spikes.names))
    with suppress(ValueError):  # lines that were left out need not be well formed
        dated = clock.seconds(rest, time, options.na, spikes.origin)
        return dated[0] if dated else rest.numbers(time)
    return np.empty(0)


def with_dates(table: Table, options: Reading) -> Table:
    """A spreadsheet's counts of days become dates, and a column of clock times gains its days."""
    for name in () if options.time_unit or options.sample_rate else table.names:
        if (serial := clock.serial_dates(table, name)) is not None:
            table = replace(table, frame=table.frame.assign(**{name: serial}))
            _refuse_shares_of_a_day(table, name)
    times = [name for name in table.names if re.match(clock.CLOCK_TIME, table.first(name))]
    dates = [name for name in table.names if name not in times and clock.is_dated(table, name)]
    if len(times) != 1 or len(dates) != 1:
        return table
    days, hours = (table.frame[name].astype("string").str.strip() for name in dates + times)
    joined = (days.str.removesuffix(" 00:00:00") + " " + hours).mask(table.blank(times[0]))
    return replace(table, frame=table.frame.assign(**{times[0]: joined}))


def _refuse_shares_of_a_day(table: Table, dates: str) -> None:
    for name in time_columns(table.names):
        below_one = table.labels(name).categories.str.match(r"0($|[.,])").all()
        if below_one and not time_unit_of(name):
            raise ValueError(
                f"beside a spreadsheet's dates, the times in {name!r} may be shares of a day; if "
                f"so, add them to {dates!r} and delete the column, or else add --time-unit s"
            )


def refuse_serial_dates(times: Array, name: str, options: Reading) -> None:
    first, last = times.min(), times.max()
    has_unit = options.time_unit or options.sample_rate or time_unit_of(name)
    if not has_unit and _SERIAL_DAYS[0] < first <= last < _SERIAL_DAYS[1]:
        raise ValueError(
            f"the times in {name!r} run from {first:.7g} to {last:.7g}, as a spreadsheet's dates "
            "do; name the column 'datetime' if they are dates, or add --time-unit s"
        )


def time_columns(names: list[str]) -> list[str]:
    return [name for name in names if any(map(_TIME_WORD.fullmatch, cells.words(name)))]


def time_unit_of(name: str) -> str:
    return next((word for word in cells.words(name) if word in SECONDS), "")


def _trains(table: Table) -> list[str]:
    """The columns that are trains of rising times, if all are but for blank ones and a counter."""
    if any(_UNIT_WORD.fullmatch(name.casefold()) for name in table.names):
        return []  # units that fire once each, in order, could pass for a train
    names, top = [], table.take(slice(TOP))
    for name in table.names:
        if (times := top.known_numbers(name)) is None:
            return []
        steps = np.diff(times)
        if (steps < 0).any() or (steps == 0).sum() > len(steps) / 4:
            return []
        is_counter = len(steps) == len(top) - 1 and (steps == 1).all()
        if not is_counter and len(times):
            names.append(name)
    return names


def _from_trains(table: Table, names: list[str], options: Reading, account: Account) -> Spikes:
    account.read.append("a column of spike times for each unit")
    others = [name for name in table.names if name not in names]
    account.leave_out(others, "no spike times")
    times, units = end_to_end([table.numbers(name, options.na) for name in names])
    chosen, lines = long.choose(names, others, options, account), table.only([]).take(slice(1))
    return Spikes(times, units, np.zeros(len(units), np.int32), names, chosen, lines)


def end_to_end(trains: list[Array]) -> tuple[Array, Array]:
    """Each spike's time and unit, from trains that may be padded with NaN."""
    trains = [train[~np.isnan(train)] for train in trains]
    units = np.repeat(np.arange(len(trains), dtype=np.int32), list(map(len, trains)))
    return np.concatenate(trains), units


def _columns(table: Table, options: Reading, taken: list[str]) -> tuple[str, str]:
    """The names of the column of units and of the column of times."""
    if options.spikes:
        return table.find(options.spikes[0]), table.find(options.spikes[1])
    top = table.take(slice(TOP))
    names = [name for name in table.names if name not in taken and not top.blank(name).all()]
    dates = [name for name in names if clock.is_dated(table, name)]
    times = time_columns(names) or dates
    others = [name for name in names if name not in times + dates]
    units = [name for name in others if any(map(_UNIT_WORD.fullmatch, cells.words(name)))]
    if len(units) == len(times) == 1:
        return units[0], times[0]
    if len(others + times) == 2:  # units repeat, times hardly do
        unit, time = sorted(others + times, key=lambda name: (name in times, len(top.unique(name))))
        if not top.labels(unit).categories.str.fullmatch(r"\d*[.,]\d+").any():
            return unit, time
    raise ValueError(
        "spikes need a column of rising times for each unit, or one line a spike; for that, name "
        f"the columns with --spikes UNIT,TIME (there are {listed(table.names)})"
    )


def _check_others(
    table: Table, names: list[str], units: Array, trials: Array, options: Reading, account: Account
) -> None:
    """List the columns that say nothing of recordings, and stop at any that may."""
    top_lines = min(_SETTINGS, len(table) // 10)
    settings = [name for name in names if table.blank(name)[top_lines:].all()]
    measured = [name for name in names if name not in settings and _is_measured(table, name)]
    account.leave_out(measured, "measurements")
    account.leave_out(settings, "settings")
    names = [name for name in names if name not in settings + measured]
    if mixed := [name for name in names if _splits(table, name, units, trials)]:
        name, *more = mixed
        labels = [label for label in table.labels(name).categories if label]
        compare = "" if options.by else f"{flag('by', name)} to compare them, "
        also = f", and so may {listed(map(repr, more))}" if more else ""
        raise ValueError(
            f"column {name!r} ({listed(labels, 4)}) may mark separate recordings, which must not "
            f"be mixed{also}. Add {flag('where', f'{name}={labels[0]}')} to fit one, {compare}"
            f"{flag('trial', *rows.trial_columns(table, options), name)} to fit them as trials, "
            f"or {flag('exclude', *mixed)} to ignore {'them all' if more else 'it'}"
        )


def _is_measured(table: Table, name: str) -> bool:
    """Whether a column holds many fractions that change from spike to spike, as amplitudes do."""
    if (numbers := table.take(slice(TOP)).known_numbers(name)) is None:
        return False
    varied = len(np.unique(numbers)) > _FEW_CONDITIONS and (np.diff(numbers) != 0).mean() > 0.5
    return bool(varied and (numbers % 1).any())


def _splits(table: Table, name: str, units: Array, trials: Array) -> bool:
    """Whether a column splits a unit's spikes into a few sets, as conditions do."""
    if len(table.take(slice(TOP)).unique(name)) > _MOST_CONDITIONS:
        return False  # without a pass over a long column
    labels = table.labels(name)
    few = 1 < len(labels.categories) <= min(_MOST_CONDITIONS, len(table) / 5)
    return few and bool(differs(labels, trials * np.int64(units.max() + 1) + units).any())
