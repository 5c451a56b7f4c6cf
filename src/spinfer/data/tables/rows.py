"""Choose a table's rows, and tell which trial each belongs to."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells
from spinfer.data.files import opening
from spinfer.data.options import Reading
from spinfer.data.table import Table, matching
from spinfer.data.times import clock
from spinfer.data.wording import Account, counted

_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}
_ORDERS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_TRIAL_NAMES = (["trial"], ["trials"], ["trial", "id"], ["trial", "number"])


def read(options: Reading, account: Account) -> tuple[Table, Array]:
    """All the rows, and which of them count."""
    table = opening.read(options)
    shape = f"{counted(len(table), 'row')} of {counted(len(table.names), 'column')}"
    account.read.append(f"{shape}, transposed" if options.transpose else shape)
    if all(name == f"column {i}" for i, name in enumerate(table.names, 1)):
        account.read.append("no header")
        if options.header is None and options.file.suffix != ".npy":
            account.guesses.append("no header was seen; if names come first, add --header yes")
    account.left_out += table.notes
    if any("a title" in note for note in table.notes):
        account.guesses.append("the top was skipped as a title; --skip-rows 0 reads it")
    return table, chosen(table, options, account)


def chosen(table: Table, options: Reading, account: Account) -> Array:
    """Which rows hold data and meet the conditions of `--where`."""
    blank_counts = "" in (*(options.up or ()), *(options.down or ())) and not options.long
    keep = np.ones(len(table), bool) if blank_counts else ~_empty(table)
    if not keep.any():
        raise ValueError("there are no rows of data")
    first, last = np.flatnonzero(keep)[[0, -1]]
    if gaps := (~keep[first:last]).sum():
        account.left_out.append(counted(gaps, "empty row"))
    if last > first and cells.code(table.frame.iat[last, 0]).rstrip(":") in _TOTALS:
        keep[last] = False
        account.left_out.append(f"{table.place} {table.frame.index[last]} (totals)")
    if options.where:
        keep[keep.copy()] = meeting(table.take(keep), "row", options, account)
    return keep


def _empty(table: Table) -> Array:
    empty = np.ones(len(table), bool)
    for name in table.names:
        empty &= table.blank(name)
        if not empty.any():
            break
    return empty


def meeting(table: Table, noun: str, options: Reading, account: Account) -> Array:
    """Which rows meet `--where`. The values that one column should equal are alternatives."""
    wanted: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, comparison, value in options.conditions:
        wanted[table.find(name), comparison].append(value)
    met = np.ones(len(table), bool)
    for (name, comparison), asked in wanted.items():
        if comparison in _ORDERS:
            for value in asked:
                met &= _compared(table, name, comparison, value, options)
        else:
            met &= _equal(table, name, asked) == (comparison == "=")
    if not met.any():
        raise ValueError(f"no {noun} meets --where; widen it")
    account.lose((~met).sum(), noun, "by --where")
    return met


def _equal(table: Table, name: str, asked: list[str]) -> Array:
    positions, found = table.distinct(name)
    spellings = list(map(table.variable(name).spellings, found))
    every, hits = list(set().union(*spellings)), set()
    for value in asked:
        if not (matches := matching(cells.code(value), every)):
            held = listed(table.labels(name).categories)
            raise ValueError(f"column {name!r} never holds {value!r}, only {held}")
        hits.update(matches)
    return np.array([bool(codes & hits) for codes in spellings])[positions]


def _compared(table: Table, name: str, comparison: str, value: str, options: Reading) -> Array:
    """By number or by date. A row with neither meets no such condition."""
    compare = _ORDERS[comparison]
    dates = clock.dates_of(table, name)
    if dates is not None and re.fullmatch(r"\d{4}(-\d\d){0,2}([ T][\d:]+)?", value):
        period = pd.Period(value)  # all of 2020 is <= 2020
        limit = period.end_time if comparison in ("<=", ">") else period.start_time
        return np.asarray(compare(dates, limit))
    if not re.fullmatch(cells.NUMBER, value):
        raise ValueError(
            f"--where cannot compare column {name!r} with {value!r}; {comparison} takes numbers, "
            "or dates written as 2019-12-31"
        )
    return np.asarray(compare(table.numbers(name, options.na), float(value)))


def trial_columns(table: Table, options: Reading) -> list[str]:
    if options.trial:
        return [table.find(name) for name in options.trial]
    named = [name for name in table.names if cells.words(name) in _TRIAL_NAMES]
    claimed = (*(options.exclude or ()), *(options.long or ()), *(options.spikes or ()))
    return [name for name in named if not any(matching(pattern, [name]) for pattern in claimed)]


def trials(table: Table, columns: list[str]) -> Array:
    """Each row's trial, counted from zero in order of appearance."""
    numbers = np.zeros(len(table), np.int32)
    for name in columns:
        labels = filled_down(table, name)
        pairs = numbers * np.int64(len(labels.categories)) + labels.codes
        numbers = pd.factorize(pairs)[0].astype(np.int32)
    return numbers


def filled_down(table: Table, name: str) -> pd.Categorical:
    """A column's labels. Spreadsheets often name a trial on its first row only."""
    labels = table.labels(name)
    if "" not in labels.categories:
        return labels
    last_named = np.maximum.accumulate(np.where(labels == "", 0, np.arange(len(table))))
    return labels[last_named]
