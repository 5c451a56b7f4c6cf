"""Inputs for a file of spikes, from a second file with times."""

from dataclasses import replace

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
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


def read(raster: Raster, spikes: Spikes, options: Reading, account: Account) -> dict[str, Array]:
    """Each input in each bin. Without columns of trials, the file holds for every trial.

    A line with a value may be an event of that size, or a level that holds. Unless the file shows
    which, it is fitted as both.
    """
    assert options.input_file is not None
    trial_lines = spikes.trial_lines
    reading = Reading(file=options.input_file, encoding=options.encoding, decimal=options.decimal)
    table = lines.with_dates(opening.read(reading), options)
    table = table.take(rows.chosen(table, reading, Account()))
    named = {name.casefold() for name in table.names}
    shared = [name for name in trial_lines.names if name.casefold() in named]
    keys = [table.find(name) for name in shared]
    others = [name for name in table.names if name not in keys and not table.blank(name).all()]
    if not others or (len(others) > 1 and not lines.time_columns(others)):
        raise ValueError(f"name the column of times 'time' (there are {listed(table.names)})")
    time = min(lines.time_columns(others) or others, key=len)
    times, unit = _times(table, time, spikes, options)
    if (untimed := np.isnan(times)).all():
        raise ValueError(f"column {time!r} holds no times; fill it in")
    if untimed.any():
        account.left_out.append(f"{counted(untimed.sum(), 'line')} of the inputs (no time)")
        table, times = table.take(~untimed), times[~untimed]
    ratio = SECONDS[raster.bins.unit] / SECONDS[unit]
    bins = Bins(raster.bins.width * ratio, raster.bins.start * ratio, unit)
    asked = options.inputs or tuple(name for name in others if name != time)
    if not options.inputs:  # a constant, such as the stimulus's name, leaves a list of events
        asked = tuple(name for name in asked if len(table.labels(name)[1]) > 1)
    account.read.append(
        f"{counted(len(table), 'line' if asked else 'event')} of {options.input_file.name}, from "
        f"{times.min():.10g}{unit} to {times.max():.10g}{unit}"
    )
    order = np.lexsort((times, rows.trials(table, keys)))
    table, times = table.take(order), times[order]
    trials, events = rows.trials(table, keys), np.ones(len(table))
    held, pulses = dict[str, Array](), {options.input_file.stem: events}
    if asked:
        held, pulses = roles.inputs(table, trials, replace(options, inputs=asked), account), {}
        account.coded.append("each holds until the next line")
        if _may_be_events(held, np.diff(times)[np.diff(trials) == 0] / float(bins.width)):
            pulses = {"event": events} | {f"event × {name}": held[name] for name in held}
            account.coded.append("each line also counts as an event")

    lines_of = pd.Series(times).groupby(_keys(table, keys)).indices
    trial_keys = _keys(trial_lines, shared)
    if not lines_of.keys() & set(trial_keys):
        raise ValueError(f"its {listed(keys)} never match those of the spikes; write them alike")
    pieces: dict[str, list[Array]] = {name: [] for name in held | pulses}
    for trial, first, last in zip(raster.trials, raster.first, raster.last, strict=True):
        key = trial_keys[trial] if trial < len(trial_keys) else "?" if keys else ""
        own, wanted = lines_of.get(key, np.empty(0, int)), np.arange(first, last + 1)
        for name, column in held.items():
            pieces[name].append(_held(times[own], column[own], bins, wanted))
        places = bins.of(times[own]) - first
        inside = (places >= 0) & (places < len(wanted))
        for name, column in pulses.items():
            sizes = np.nan_to_num(column[own][inside])
            pieces[name].append(np.bincount(places[inside].astype(int), sizes, len(wanted)))
    inputs = {name: np.concatenate(found).astype(float) for name, found in pieces.items()}
    return _without_repeats(inputs, len(held)) if held and pulses else inputs


def _times(table: Table, name: str, spikes: Spikes, options: Reading) -> tuple[Array, str]:
    """The times and their unit, which is that of the spikes unless the column's name gives one."""
    dated = clock.seconds(table, name, options.na, spikes.origin)
    if dated and bool(dated[1]) != bool(spikes.origin):
        raise ValueError("only one of the two files has dates in its times; write them alike")
    if dated:
        return dated[0], "s"
    times, unit = table.numbers(name, options.na).astype(float), lines.time_unit_of(name)
    if (
        not unit
        and (options.sample_rate or options.phy_folder)
        and not np.nan_to_num(times % 1).any()
    ):
        raise ValueError(
            f"column {name!r} holds whole numbers, which may be seconds or samples; give seconds, "
            "and name it time_s"
        )
    return times, unit or spikes.time_unit or "s"


def _may_be_events(values: dict[str, Array], spacing: Array) -> bool:
    """Not if the lines sample every bin, or switch something on and off. `spacing` is in bins."""
    off = np.count_nonzero(list(values.values()), axis=0) == 0
    sampled = len(spacing) and np.median(spacing) < 1.001
    return not (sampled or off[::2].all() or off[1::2].all())


def _without_repeats(inputs: dict[str, Array], held: int) -> dict[str, Array]:
    """Less the pulses that follow from the inputs before them, which the fit would refuse."""
    products = pd.DataFrame(inputs).dropna().cov().fillna(0).to_numpy()
    scales = np.sqrt(products.diagonal()).clip(1e-100)
    products, kept = products / np.outer(scales, scales), list(range(held))
    for k in range(held, len(inputs)):
        before, after = (
            np.linalg.matrix_rank(products[np.ix_(i, i)], 1e-8) for i in (kept, [*kept, k])
        )
        if after > before:
            kept.append(k)
    return {name: column for k, (name, column) in enumerate(inputs.items()) if k in kept}


def _keys(table: Table, names: list[str]) -> Array:
    keys = np.full(len(table), "", object)
    for name in names:
        positions, labels = table.labels(name)
        keys += np.array([f"{label.casefold()}\n" for label in labels], object)[positions]
    return keys


def _held(times: Array, values: Array, bins: Bins, wanted: Array) -> Array:
    """The mean over each bin of values that hold until the next; NaN before the first."""
    places, values = bins.of(times), np.r_[np.nan, values]
    means = values[places.searchsorted(wanted, side="right")]  # as each bin ends
    late = np.round((times - float(bins.start)) / float(bins.width) - places, 6)
    inside = (places >= wanted[0]) & (places <= wanted[-1]) & (late > 0)
    np.subtract.at(
        means, (places[inside] - wanted[0]).astype(int), (np.diff(values) * late)[inside]
    )
    return np.asarray(means)
