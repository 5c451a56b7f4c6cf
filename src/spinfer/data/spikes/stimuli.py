"""Inputs for a file of spikes, from a second file with times."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, independent_columns, listed
from spinfer.data.files import opening
from spinfer.data.options import Reading
from spinfer.data.spikes import lines
from spinfer.data.spikes.lines import Spikes
from spinfer.data.spikes.raster import Raster
from spinfer.data.table import Table
from spinfer.data.tables import roles, rows
from spinfer.data.times import clock
from spinfer.data.values import SECONDS
from spinfer.data.wording import Account, counted
from spinfer.spikes.binning import Bins


def read(
    file: Path, raster: Raster, spikes: Spikes, options: Reading, account: Account
) -> dict[str, Array]:
    """Each input in each bin. Without columns of trials, the file holds for every trial.

    A line with a value may be a pulse of that size, or a level that is held. Unless the file shows
    which, it is fitted as both.
    """
    reading = Reading(file=file, encoding=options.encoding, decimal=options.decimal)
    table = lines.with_dates(opening.read(reading), options)
    table = table.take(rows.chosen(table, reading, Account()))
    named = {name.casefold() for name in table.names}
    keys = [table.find(name) for name in spikes.trial_lines.names if name.casefold() in named]
    others = [name for name in table.names if name not in keys and not table.blank(name).all()]
    if not others or (len(others) > 1 and not lines.time_columns(others)):
        raise ValueError(f"name the column of times 'time' (there are {listed(table.names)})")
    time = min(lines.time_columns(others) or others, key=len)
    times, unit = _times(table, time, spikes, options)
    timed = lines.timed_lines(times, time, "input line", account)
    owners = _trial_names(table, keys)[timed]
    table, times = table.take(timed), times[timed]
    if spikes.origin and not clock.is_dated(table, time):
        lines.refuse_serial_dates(times, time, options)
    ratio = SECONDS[raster.bins.unit] / SECONDS[unit]
    bins = Bins(raster.bins.width * ratio, raster.bins.start * ratio, unit)
    # A constant, such as the stimulus's name, leaves a list of events.
    varying = (name for name in others if name != time and len(table.labels(name).categories) > 1)
    asked = options.inputs or tuple(varying)
    account.read.append(
        f"{counted(len(table), 'line' if asked else 'event')} of {file.name}, from "
        f"{times.min():.10g}{unit} to {times.max():.10g}{unit}"
    )

    trials, events = pd.factorize(owners)[0], np.ones(len(table))
    order = np.lexsort((times, trials))
    table, times, trials, owners = table.take(order), times[order], trials[order], owners[order]
    held, pulses = dict[str, Array](), {file.stem: events}
    if asked:
        held, pulses = roles.inputs(table, replace(options, inputs=asked), account, trials), {}
        account.coded.append("each holds until the next line")
        if _may_be_events(held, np.diff(times)[np.diff(trials) == 0] / float(bins.width)):
            pulses = {"event": events} | {f"event × {name}": held[name] for name in held}
            account.coded.append("each line also counts as an event")

    pieces: dict[str, list[Array]] = {name: [] for name in held | pulses}
    windows = raster.windows
    owned = _lines_of_trials(owners, spikes.trial_lines, keys, windows.trials)
    for own, first, last in zip(owned, windows.first, windows.last, strict=True):
        for name, column in (held | pulses).items():
            in_bins = _held if name in held else _summed
            pieces[name].append(in_bins(times[own], column[own], bins, first, last))
    inputs = {name: np.concatenate(found).astype(float) for name, found in pieces.items()}
    if held and pulses and len(known := pd.DataFrame(inputs).dropna()):
        # The fit would refuse a pulse that follows from the inputs before it.
        kept = {*held, *known.columns[independent_columns(known.to_numpy())]}
        return {name: column for name, column in inputs.items() if name in kept}
    return inputs


def _times(table: Table, name: str, spikes: Spikes, options: Reading) -> tuple[Array, str]:
    """The times and their unit, which is that of the spikes unless the column's name gives one."""
    if dated := clock.seconds(table, name, options.na, spikes.origin):
        if bool(dated[1]) != bool(spikes.origin):
            raise ValueError("only one of the two files has dates in its times; write them alike")
        return dated[0], "s"
    times, unit = table.numbers(name, options.na).astype(float), lines.time_unit_of(name)
    sampled = options.sample_rate or options.phy_folder
    if sampled and not unit and not np.nan_to_num(times % 1).any():
        raise ValueError(
            f"column {name!r} holds whole numbers, which may be seconds or samples; give seconds, "
            "and name it time_s"
        )
    return times, unit or spikes.time_unit


def _may_be_events(values: dict[str, Array], spacing: Array) -> bool:
    """Not if the lines sample every bin, or switch something on and off. `spacing` is in bins."""
    off = np.count_nonzero(list(values.values()), axis=0) == 0
    sampled = len(spacing) and np.median(spacing) < 1.001
    return not (sampled or off[::2].all() or off[1::2].all())


def _lines_of_trials(owners: Array, trials: Table, keys: list[str], wanted: Array) -> list[Array]:
    """The lines of each wanted trial: those whose owner has its name in the `keys` columns."""
    if not keys:
        return [np.arange(len(owners))] * len(wanted)
    lines_of, names = pd.Series(owners).groupby(owners).indices, _trial_names(trials, keys)
    found = {trial: lines_of[name] for trial, name in enumerate(names) if name in lines_of}
    if not found:
        raise ValueError(f"its {listed(keys)} never match those of the spikes; write them alike")
    return [found.get(trial, np.empty(0, int)) for trial in wanted]


def _trial_names(table: Table, keys: list[str]) -> Array:
    """Each line's labels in these columns, as one text that can be compared between files."""
    names = np.full(len(table), "", object)
    for key in keys:
        labels = rows.filled_down(table, table.find(key))
        names += np.asarray(labels.categories.str.casefold() + "\n", object)[labels.codes]
    return names


def _held(times: Array, values: Array, bins: Bins, first: int, last: int) -> Array:
    """The mean over each bin of values that hold until the next; NaN before the first."""
    places, values = bins.of(times), np.r_[np.nan, values]
    means = values[places.searchsorted(np.arange(first, last + 1), side="right")]  # as a bin ends
    # A change within a bin does not count for the share of the bin that came before it.
    before = np.round((times - float(bins.start)) / float(bins.width) - places, 6)
    inside = (places >= first) & (places <= last) & (before > 0)
    np.subtract.at(means, (places[inside] - first).astype(int), (np.diff(values) * before)[inside])
    return np.asarray(means)


def _summed(times: Array, sizes: Array, bins: Bins, first: int, last: int) -> Array:
    places = bins.of(times)
    inside = (places >= first) & (places <= last)
    rows = (places[inside] - first).astype(int)
    return np.bincount(rows, np.nan_to_num(sizes[inside]), last - first + 1)
