"""Choose a table's rows, and tell which trial each belongs to."""

from collections import defaultdict

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells
from spinfer.data.options import Options
from spinfer.data.table import Table, matching
from spinfer.data.wording import Account, counted

_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}
_TRIAL_NAMES = (["trial"], ["trials"], ["trial", "id"], ["trial", "number"])


def chosen(table: Table, options: Options, account: Account) -> Array:
    """The positions of the rows that hold data and meet the conditions of `--where`."""
    blank_counts = "" in (*(options.up or ()), *(options.down or ())) and not options.long
    keep = np.ones(len(table), bool) if blank_counts else ~_empty(table)
    if gaps := int((np.diff(np.flatnonzero(keep)) - 1).sum()):
        account.left_out.append(counted(gaps, "empty row"))
    for last in np.flatnonzero(keep)[-1:]:
        name = table.names[0]
        if cells.code(table.frame[name].iloc[last]).rstrip(":") in _TOTALS:
            keep[last] = False
            account.left_out.append(f"{table.place} {table.frame.index[last]} (totals)")
    if options.where:
        met = _meeting(table, options.where)
        account.left_out.append(f"{counted((keep & ~met).sum(), 'row')} (by --where)")
        keep &= met
    if not keep.any():
        raise ValueError(f"there are no rows of data{' that meet --where' * bool(options.where)}")
    return np.flatnonzero(keep)


def _empty(table: Table) -> Array:
    empty = np.ones(len(table), bool)
    for name in table.names:
        column = table.frame[name]
        blank = column.isna()
        if not pd.api.types.is_numeric_dtype(column):
            blank |= column.astype("string").str.strip() == ""
        empty &= blank.to_numpy(bool)
        if not empty.any():
            break
    return empty


def _meeting(table: Table, conditions: tuple[str, ...]) -> Array:
    """Conditions on one column are alternatives; those on different columns must all hold."""
    wanted: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for condition in conditions:
        name, value = condition.split("=", 1)
        wanted[table.find(name.removesuffix("!").strip()), name.endswith("!")].append(value)
    met = np.ones(len(table), bool)
    for (name, negated), values in wanted.items():
        positions, labels = table.labels(name)
        codes = [cells.code(label) for label in labels]
        hits: set[str] = set()
        for value in values:
            if not (found := matching(cells.code(value), codes)):
                raise ValueError(f"column {name!r} never holds {value!r}, only {listed(labels)}")
            hits.update(found)
        met &= np.array([code in hits for code in codes])[positions] != negated
    return met


def trial_columns(table: Table, options: Options) -> list[str]:
    if options.trial:
        return [table.find(name) for name in options.trial]
    named = [name for name in table.names if cells.words(name) in _TRIAL_NAMES]
    claimed = (*(options.exclude or ()), *(options.long or ()), *(options.spikes or ()))
    return [name for name in named if not any(matching(pattern, [name]) for pattern in claimed)]


def trials(table: Table, columns: list[str], account: Account) -> Array:
    """Each row's trial, counted from zero in order of appearance."""
    numbers = np.zeros(len(table), np.int64)
    for name in columns:
        positions, labels = table.labels(name)
        # Spreadsheets often name a trial on its first row only.
        named = np.array([bool(label) for label in labels])[positions]
        positions = positions[np.maximum.accumulate(np.where(named, np.arange(len(table)), 0))]
        numbers = pd.factorize(numbers * len(labels) + positions)[0]
    if columns:
        account.read.append(f"{counted(numbers.max() + 1, 'trial')}, by {listed(columns)}")
    return numbers
