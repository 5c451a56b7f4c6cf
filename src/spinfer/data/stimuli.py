"""Inputs for a file of spikes, from a second file with times."""

from dataclasses import replace

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import files, roles, rows, spikes
from spinfer.data.options import Reading
from spinfer.data.raster import Bins, Raster
from spinfer.data.table import Table
from spinfer.data.values import SECONDS
from spinfer.data.wording import Account, counted


def read(
    raster: Raster, trial_lines: Table, options: Reading, account: Account
) -> dict[str, Array]:
    """Each input in each bin. Without columns of trials, the file holds for every trial."""
    assert options.input_file is not None
    reading = Reading(file=options.input_file, encoding=options.encoding, decimal=options.decimal)
    table = files.read(reading)
    table = table.take(rows.chosen(table, reading, Account()))
    named = {name.casefold() for name in table.names}
    shared = [name for name in trial_lines.names if name.casefold() in named]
    keys = [table.find(name) for name in shared]
    others = [name for name in table.names if name not in keys and not table.blank(name).all()]
    if not others or (len(others) > 1 and not spikes.time_columns(others)):
        raise ValueError(f"name the column of times 'time' (there are {listed(table.names)})")
    time = min(spikes.time_columns(others) or others, key=len)
    times = table.numbers(time, options.na or ()).astype(float)
    if (untimed := np.isnan(times)).all():
        raise ValueError(f"column {time!r} holds no times; fill it in")
    if untimed.any():
        account.left_out.append(f"{counted(untimed.sum(), 'line')} of the inputs (no time)")
        table, times = table.take(~untimed), times[~untimed]
    unit = spikes.time_unit_of(time) or raster.bins.unit
    ratio = SECONDS[raster.bins.unit] / SECONDS[unit]
    bins = Bins(raster.bins.width * ratio, raster.bins.start * ratio, unit)
    asked = options.inputs or tuple(name for name in others if name != time)
    account.read.append(
        f"{counted(len(table), 'line' if asked else 'event')} of {options.input_file.name}, from "
        f"{times.min():.10g}{unit} to {times.max():.10g}{unit}"
    )
    order = np.argsort(times, kind="stable")
    table, times = table.take(order), times[order]
    values = {}
    if asked:
        stretches = np.zeros(len(table), int)
        values = roles.inputs(table, stretches, replace(options, inputs=asked), account)

    lines_of = pd.Series(times).groupby(_keys(table, keys)).indices
    trial_keys = _keys(trial_lines, shared)
    if not lines_of.keys() & set(trial_keys):
        raise ValueError(f"its {listed(keys)} never match those of the spikes; write them alike")
    pieces: dict[str, list[Array]] = {name: [] for name in values or [options.input_file.stem]}
    for trial, first, last in zip(raster.trials, raster.first, raster.last, strict=True):
        key = trial_keys[trial] if trial < len(trial_keys) else "?" if keys else ""
        lines, wanted = lines_of.get(key, np.empty(0, int)), np.arange(first, last + 1)
        for name, found in pieces.items():
            if values:
                found.append(_held(times[lines], values[name][lines], bins, wanted))
            else:
                found.append(np.diff(bins.of(times[lines]).searchsorted(np.r_[wanted, last + 1])))
    return {name: np.concatenate(found).astype(float) for name, found in pieces.items()}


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
