"""Choose a table's rows, and tell which trial each belongs to."""

from collections import defaultdict

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells, values
from spinfer.data.options import Reading
from spinfer.data.table import Table, matching
from spinfer.data.wording import Account, counted

_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}
_ORDERS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_TRIAL_NAMES = (["trial"], ["trials"], ["trial", "id"], ["trial", "number"])


def chosen(table: Table, options: Reading, account: Account) -> Array:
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
    """The values that one column should equal are alternatives; all else must hold together."""
    wanted: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, comparison, value in map(values.condition, conditions):
        wanted[table.find(name), comparison].append(value)
    met = np.ones(len(table), bool)
    for (name, comparison), asked in wanted.items():
        if comparison in _ORDERS:
            for value in asked:
                met &= _ORDERS[comparison](*_comparable(table, name, value))
        else:
            met &= _equal(table, name, asked) == (comparison == "=")
    return met


def _equal(table: Table, name: str, asked: list[str]) -> Array:
    positions, labels = table.labels(name)
    codes = [cells.code(label) for label in labels]
    hits: set[str] = set()
    for value in asked:
        if not (found := matching(cells.code(value), codes)):
            raise ValueError(f"column {name!r} never holds {value!r}, only {listed(labels)}")
        hits.update(found)
    return np.array([code in hits for code in codes])[positions]


def _comparable(table: Table, name: str, value: str) -> tuple[Array, float]:
    return table.numbers(name), values.number(value)


def trial_columns(table: Table, options: Reading) -> list[str]:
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
