"""A table with one line a value, to one with a column for each unit."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.data import cells
from spinfer.data.limits import check_size
from spinfer.data.options import Reading
from spinfer.data.table import Table
from spinfer.data.tables import roles, rows
from spinfer.data.tables.coding import Panel, codebook
from spinfer.data.tables.wide import chosen_units
from spinfer.data.times import clock, steps
from spinfer.data.wording import Account, counted

_COUNT_WORDS = {"count", "counts", "abundance"}


def units_of(table: Table, column: str) -> tuple[Array, list[str]]:
    """Each line's unit, and the units' names in natural order."""
    labels = table.complete_labels(column)
    names = sorted(labels.categories, key=cells.natural_order)
    return labels.reorder_categories(names).codes.astype(np.int32), names


def choose(every: list[str], others: list[str], options: Reading, account: Account) -> list[str]:
    names = chosen_units(every, options, others)
    account.leave_out(pd.Index(every).difference(names, sort=False), "as asked")
    return names


def arrange(table: Table, options: Reading, account: Account) -> Panel:
    row, unit, *values = (table.find(name) for name in options.long or ())
    units, every = units_of(table, unit)
    described = roles.named(table.names + every, options)
    names = [name for name in every if name in table.names or name not in described]
    names = choose(names, table.names + described, options, account)
    labels = table.complete_labels(row)
    timing = _clock(table, row) if options.in_time or options.change else None
    keys = [
        rows.trials(table, rows.trial_columns(table, options)),
        np.unique(timing.times, return_inverse=True)[1] if timing else labels.codes,
        rows.trials(table, [table.find(options.by)] if options.by else []),
    ]
    key = np.ravel_multi_index(keys, [int(each.max()) + 1 for each in keys])
    # The first line of each row of the wide table, and the row of each line.
    _, first, places = np.unique(key, return_index=True, return_inverse=True)
    check_size(len(first), len(names), "--long takes the columns of row, unit and value, in order")

    inputs_among_units = [name for name in described if name not in table.names]
    wanted = names + inputs_among_units
    units = pd.Index(wanted).get_indexer(pd.Index(every))[units]
    lines = np.flatnonzero(units >= 0)
    pairs = pd.Index(units[lines] * len(first) + places[lines])  # numbers the wide table's cells
    unlisted = len(wanted) * len(first) - pairs.nunique()
    value = values[0] if values else None
    only_found = value is None or _lists_only_found(table, value, unlisted / len(lines), options)
    if only_found:
        account.coded.append(
            f"{counted(unlisted, 'pair')} with no line taken as not found (a {row} with no line "
            "at all is not counted)"
        )
    elif not pairs.is_unique:
        again = lines[pairs.duplicated().argmax()]
        raise ValueError(
            f"{table.place} {table.frame.index[again]} is a second value for "
            f"{wanted[units[again]]!r} at {row} {labels[again]}; delete one, or tell "
            "them apart with --trial COLUMN, or choose with --where COLUMN=VALUE"
        )
    entries = _entries(table.take(lines), value, pairs, only_found, options)
    columns = dict(zip(wanted, _spread(entries, len(wanted), len(first)), strict=True))
    for name in (name for name in described if name in table.names):
        table.check_constant(name, places, row)
        columns.setdefault(name, table.frame[name].array.take(first))
    frame = pd.DataFrame(columns, np.asarray(labels[first]), copy=False)
    about = {**table.about, **dict.fromkeys(wanted, table.variable(value or ""))}
    wide = replace(table, frame=frame, place=row, about=about)

    stretches = np.zeros(len(first), np.int64)
    if timing:
        timing, skips = timing._replace(times=timing.times[first]), np.zeros(len(first), bool)
        order, stretches = steps.arrange(table.take(first), timing, [], skips, options, account)
        wide = wide.take(order)
    return Panel(wide.only(names), wide.only(described), stretches, only_found)


def _spread(entries: pd.Series, width: int, height: int) -> list[Any]:
    """The columns of the wide table, with an empty cell for a pair that has no entry."""
    codes, found = pd.factorize(entries)
    grid = np.full((width, height), -1, np.int32)
    grid.ravel()[entries.index] = codes
    found = pd.array(np.asarray(found))
    return [found.take(column, allow_fill=True) for column in grid]


def _lists_only_found(table: Table, value: str, unlisted: float, options: Reading) -> bool:
    """Whether a pair with no line is down, as in a list of species, and not missing.

    `unlisted` is the number of such pairs for each line.
    """
    if options.blank_is_down:
        return True
    if not unlisted or options.change or "" in (options.na or ()):
        return False
    if not options.continuous:
        book = codebook(options, table.variable(value))
        spins = {book.get(cells.code(cell)) for cell in table.unique(value)}
        return spins in ({1}, {0, 1})
    least = np.nanmin(table.numbers(value, options.na), initial=np.inf)
    if least <= 0:
        return False
    all_up = options.threshold is not None and least > options.threshold
    if all_up or _COUNT_WORDS & set(cells.words(value)):
        return True
    if unlisted > 0.25:
        raise ValueError(
            f"many pairs have no line, and {value!r} is never zero; add --down '' if the file "
            "lists only what was found, or --na '' if those pairs are missing"
        )
    return False


def _entries(
    table: Table, value: str | None, pairs: pd.Index, only_found: bool, options: Reading
) -> pd.Series:
    """Each pair's value. What is found twice is still up, and its counts add up."""
    if value is None:
        return pairs.value_counts() if options.continuous else pd.Series("1", pairs.unique())
    if options.continuous:
        numbers = pd.Series(table.numbers(value, options.na), pairs)
        if not only_found:
            return numbers
        sums = numbers.groupby(level=0).sum(min_count=1)
        texts = sums.astype("string").str.replace(".", cells.MARKS[table.decimal or "point"][0])
        return texts.fillna("NA")  # since an empty cell would be down
    entries = table.frame[value].set_axis(pairs)
    if pairs.is_unique:
        return entries
    positions, found = table.distinct(value)
    book = codebook(options, table.variable(value))
    # The highest spin wins, and an unknown code beats them all so that it is refused later.
    ranks = np.array([book.get(cells.code(cell), 2) for cell in found])
    entries = entries.iloc[np.argsort(ranks[positions], kind="stable")]
    return entries[~entries.index.duplicated(keep="last")]


def _clock(table: Table, name: str) -> clock.Clock:
    found = clock.of_column(table, name)
    if found is None or np.isnan(found.times).any():
        raise ValueError(
            f"column {name!r} must hold a number or a date on every line, to put the steps in "
            "order; write dates as 2024-01-31"
        )
    return found
