"""Spikes that come sorted into units, with a table of those units and perhaps one of trials."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import values
from spinfer.data.options import Reading
from spinfer.data.spikes.lines import Spikes, end_to_end
from spinfer.data.table import Table, find, matching
from spinfer.data.tables import long, roles, rows
from spinfer.data.wording import Account, counted

ALWAYS = np.array([[-np.inf, np.inf]])


class Sorting(NamedTuple):
    """Each spike's time, and its unit as a row of `table`, whose index holds the units' names."""

    times: Array
    units: Array
    table: pd.DataFrame
    timed_by: str = ""  # what in the file makes the times seconds
    trials: pd.DataFrame | None = None  # with start_time and stop_time, in order
    observed: list[Array] | None = None  # each unit's intervals, as rows of start and stop

    @classmethod
    def of_trains(cls, trains: list[Array], table: pd.DataFrame) -> Sorting:
        times, units = end_to_end(trains)
        return cls(np.asarray(times, float), units, table)


def spikes(sorting: Sorting, options: Reading, account: Account) -> Spikes:
    """`--where` chooses among the units or the trials, by which table has its column."""
    if not len(sorting.times) or not np.isfinite(sorting.times).all():
        raise ValueError("there are no spikes, or a spike's time is infinite; save the file again")
    if options.spikes or options.transpose:
        raise ValueError("these spikes are sorted already; leave out --spikes and --transpose")
    account.read.append(
        f"{counted(len(sorting.times), 'spike')} of {counted(len(sorting.table), 'unit')}"
    )
    columns = [] if sorting.trials is None else list(sorting.trials)
    if options.where and not columns and sorting.table.columns.empty:
        raise ValueError("there is no column for --where; choose units with --columns")
    known = [*columns, *sorting.table]
    named = {text: find(values.condition(text)[0], known, "column") for text in options.where or ()}
    on_trials = tuple(text for text, name in named.items() if name in columns)
    on_units = tuple(text for text in named if text not in on_trials)

    names = list(map(str, sorting.table.index))
    met = rows.meeting(
        Table(sorting.table, "unit"), "unit", replace(options, where=on_units), account
    )
    chosen = long.choose(list(compress(names, met)), columns, options, account)
    trials = _trials(sorting, replace(options, where=on_trials), account)
    found = Spikes(
        times=sorting.times,
        units=sorting.units,
        trials=np.broadcast_to(np.int32(0), len(sorting.times)),
        names=names,
        chosen=chosen,
        trial_lines=Table(pd.DataFrame(index=[1])),
        timed_by=sorting.timed_by,
    )
    if sorting.observed is not None:
        observed = dict(zip(names, sorting.observed, strict=True))
        found = found._replace(observed={name: observed[name] for name in chosen})
    if trials is None and found.observed is None:
        return found
    return _within(found, trials, options, account)


def _trials(sorting: Sorting, options: Reading, account: Account) -> pd.DataFrame | None:
    """The trials to fit. Unbinned times need none, so they use them only when asked."""
    inputs = options.inputs and not options.input_file
    asked = options.trial or options.by or options.cluster or options.where or inputs
    if sorting.trials is None:
        if asked:
            raise ValueError(
                "there is no table of trials, so --trial, --by, --cluster and --inputs have no "
                "column to name; choose a time with --start and --stop"
            )
        return None
    excluded = any(matching(pattern, ["trial"]) for pattern in options.exclude or ())
    if not asked and (excluded or options.unbinned):
        account.read.append(f"the whole recording, not just its {len(sorting.trials):,} trials")
        return None
    return sorting.trials[rows.meeting(Table(sorting.trials, "trial"), "trial", options, account)]


def _within(
    spikes: Spikes, trials: pd.DataFrame | None, options: Reading, account: Account
) -> Spikes:
    """The spikes in the trials, while their unit was observed. A bin needs all the units observed.

    Each unbroken piece of such time becomes a trial.
    """
    spans = ALWAYS if trials is None else trials[["start_time", "stop_time"]].to_numpy(float)
    bounds, seen = spans, np.isin(spikes.names, spikes.chosen)[spikes.units]
    total = seen.sum()
    for name, intervals in (spikes.observed or {}).items():
        # The spikes of a file with intervals come unit by unit.
        unit = spikes.names.index(name)
        own = slice(*spikes.units.searchsorted([unit, unit + 1]))
        seen[own] = containing(intervals, spikes.times[own]) >= 0
        if options.bin:
            bounds = common(bounds, intervals)
    if not len(bounds):
        raise ValueError(
            "the units were never all observed at once; choose some with --columns or --where"
        )
    pieces = containing(bounds, spikes.times)
    seen &= pieces >= 0
    reasons = [] if trials is None else ["between the trials"]
    if spikes.observed:
        reasons.append(f"while {'a' if options.bin else 'their'} unit was not observed")
    if not seen.any():
        raise ValueError(f"every spike comes {' or '.join(reasons)}; check the file's intervals")
    cure = "" if trials is None or not options.bin else "; --exclude trial ignores the trials"
    account.lose(total - seen.sum(), "spike", " or ".join(reasons) + cure)

    lines = Table(pd.DataFrame(index=range(len(bounds))))
    if trials is not None:
        table = Table(trials, "trial").take(containing(spans, bounds[:, 0]))
        wanted = rows.trial_columns(table, options) + roles.named(table.names, options)
        lines = table.only(wanted)
        account.read.append(f"a table of {counted(len(trials), 'trial')} ({listed(trials)})")
    if not seen.all():
        spikes = spikes._replace(times=spikes.times[seen], units=spikes.units[seen])
        pieces = pieces[seen]
    return spikes._replace(trials=pieces, trial_lines=lines, bounds=bounds)


def containing(intervals: Array, times: Array) -> Array:
    """The interval that holds each time, or -1. The intervals are in order, and do not overlap."""
    found = intervals[:, 0].searchsorted(times, side="right").astype(np.int32) - 1
    found[times > np.r_[intervals[:, 1], np.inf][found]] = -1
    return found


def common(first: Array, second: Array) -> Array:
    """The time that two such lists of intervals share."""
    starts = np.union1d(first[:, 0], second[:, 0])
    i, j = containing(first, starts), containing(second, starts)
    both = (i >= 0) & (j >= 0)
    shared = np.c_[starts[both], np.minimum(first[i[both], 1], second[j[both], 1])]
    return np.asarray(shared[shared[:, 0] < shared[:, 1]])
