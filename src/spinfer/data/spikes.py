"""Spike times to spins: a unit is up in each bin in which it fired."""

import re
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells, rows
from spinfer.data.limits import check_size
from spinfer.data.long import units_of
from spinfer.data.options import Reading
from spinfer.data.table import Table, select
from spinfer.data.values import SECONDS
from spinfer.data.wording import Account, counted, flag

_UNIT_WORD = re.compile("(unit|neuron|cell|cluster|channel|electrode|id)s?")
_TIME_WORD = re.compile("(time|timestamp|second)s?|t|ms")
_MOST_CONDITIONS = 1000


class Raster(NamedTuple):
    spins: Array
    names: list[str]
    trials: Array
    described: pd.DataFrame


def bin_of(times: Array, width: Fraction, start: Fraction = Fraction(0)) -> Array:
    """The k with start + k width <= time < start + (k + 1) width, for times as they were typed.

    Dividing floats puts 0.3 in bin 2 of width 0.1. So each edge is a ratio of whole numbers,
    rounded once, which gives the very float that a time typed on that edge was read as.
    """
    scale = width.denominator * start.denominator
    nearest = np.rint((times.astype(float) - float(start)) / float(width))
    edges = (nearest * float(width * scale) + float(start * scale)) / float(scale)
    return nearest - (times < edges.astype(times.dtype))


def binned(table: Table, options: Reading, account: Account) -> Raster:
    assert options.bin is not None
    trial_columns = rows.trial_columns(table, options)
    unit, time = _columns(table, options, trial_columns)
    times = table.numbers(time, options.na or ())
    if (untimed := np.isnan(times)).all():
        raise ValueError(f"column {time!r} holds no times; name the columns with --spikes")
    if untimed.any():
        account.left_out.append(f"{counted(untimed.sum(), 'spike')} (no time)")
        table, times = table.take(~untimed), times[~untimed]
    units, names = units_of(table, unit, options, account)
    trials = rows.trials(table, trial_columns, account)
    ignored = {unit, time, *trial_columns}
    ignored |= select(options.exclude or (), table.names + table.labels(unit)[1], "unit")
    for name in table.names:
        if name not in ignored:
            _refuse_mixed_recordings(table, name, table.labels(unit)[0], trials)

    stated = [word for word in cells.words(time) if word in SECONDS]
    scale = options.time_unit or (stated[0] if stated else "s")
    width = options.bin.measured_in(scale)
    if width < 1 and not (options.time_unit or stated or (times % 1).any()):
        raise ValueError(
            f"the times in {time!r} are whole numbers, so hardly seconds; give --time-unit or, "
            "if they count samples, --bin as a number of samples"
        )
    start = options.start.measured_in(scale) if options.start else Fraction(0)
    bins = bin_of(times, width, start)
    first, last = _windows(bins, trials)
    if options.start:
        first[:] = 0
    if options.stop:
        last[:] = (options.stop.measured_in(scale) - start) // width - 1
    lengths = np.maximum(last - first + 1, 0)
    cure = f"widen --bin, or give --time-unit if the times are not in {scale}"
    check_size(int(min(lengths.sum(), 1e18)), len(names), cure)

    inside = (bins >= first[trials]) & (bins <= last[trials])
    if not inside.any():
        raise ValueError("no spike lies in a whole bin between --start and --stop")
    if not inside.all():
        account.left_out.append(f"{counted((~inside).sum(), 'spike')} (outside --start to --stop)")
    inside &= units >= 0
    steps = (bins + (lengths.cumsum() - lengths - first)[trials])[inside].astype(np.int64)
    spins = np.full((int(lengths.sum()), len(names)), -1, np.int8)
    spins[steps, units[inside]] = 1

    span = (float(start + int(edge) * width) for edge in (first.min(), last.max() + 1))
    shared = len(steps) - len(np.unique(steps * len(names) + units[inside]))
    account.read.append(
        "spikes of {} by {}, from {:.10g} to {:.10g} ".format(unit, time, *span) + scale
    )
    account.coded.append(f"up: a spike in a bin of {float(width):g} {scale}")
    if shared:
        account.coded.append(f"{shared:,} of {len(steps):,} spikes fell in a bin already up")
    return Raster(
        spins,
        names,
        np.repeat(np.arange(len(lengths)), lengths.astype(np.int64)),
        pd.DataFrame(index=range(len(spins))),
    )


def _columns(table: Table, options: Reading, trial_columns: list[str]) -> tuple[str, str]:
    if options.spikes:
        return table.find(options.spikes[0]), table.find(options.spikes[1])
    names = [name for name in table.names if name not in trial_columns]
    times = [name for name in names if any(map(_TIME_WORD.fullmatch, cells.words(name)))]
    others = [name for name in names if name not in times]
    units = [name for name in others if any(map(_UNIT_WORD.fullmatch, cells.words(name)))]
    if len(units) == len(times) == 1:
        return units[0], times[0]
    if len(names) == 2:  # units repeat, times hardly do
        fewer, more = sorted(names, key=lambda n: (n in times, len(table.distinct(n)[1])))
        return fewer, more
    raise ValueError(
        "--bin needs one line a spike, with a column of units and one of times; name them with "
        f"--spikes UNIT,TIME (the columns are {listed(table.names)})"
    )


def _refuse_mixed_recordings(table: Table, name: str, units: Array, trials: Array) -> None:
    """Stop at a column that splits a unit's spikes into a few sets, as conditions do."""
    sets, found = table.distinct(name)
    if len(found) > min(_MOST_CONDITIONS, len(table) / 5):
        return
    if pd.Series(sets).groupby([trials, units]).nunique().max() > 1:
        labels = [label for label in table.labels(name)[1] if label]
        raise ValueError(
            f"column {name!r} ({listed(labels, 4)}) may mark separate recordings, which must not "
            f"share bins. Add {flag('where', f'{name}={labels[0]}')} to fit one, "
            f"{flag('trial', name)} to fit them as trials, or {flag('exclude', name)} to ignore it"
        )


def _windows(bins: Array, trials: Array) -> tuple[Array, Array]:
    """Each trial's first and last bin. It starts at time zero unless the clock was long running."""
    order = np.lexsort((bins, trials))
    bins, trials = bins[order], trials[order]
    same = np.diff(trials) == 0
    first, last = bins[np.r_[True, ~same]], bins[np.r_[~same, True]]
    longest_silence = np.diff(bins)[same].max(initial=1)
    return np.where((first > 0) & (first <= 2 * longest_silence), 0, first), last
