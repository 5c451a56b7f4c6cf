"""A table with one line a value, to one with a column for each unit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells, clock, roles, rows
from spinfer.data.coding import Panel
from spinfer.data.limits import check_size
from spinfer.data.options import Reading
from spinfer.data.table import Table
from spinfer.data.wide import chosen_units
from spinfer.data.wording import Account


def units_of(
    table: Table, column: str, options: Reading, account: Account
) -> tuple[Array, list[str]]:
    """Each line's unit, or -1 for one left out, and the units' names in natural order."""
    positions, labels = table.complete_labels(column)
    every = sorted(labels, key=cells.natural_order)
    names = chosen_units(every, options, table.names)
    if len(names) < len(every):
        account.left_out.append(f"{listed(pd.Index(every).difference(names, False))} (as asked)")
    return pd.Index(names).get_indexer(labels)[positions], names


def arrange(table: Table, options: Reading, account: Account) -> Panel:
    row, unit, value = (table.find(name) for name in options.long or ())
    units, names = units_of(table, unit, options, account)
    trials = rows.trials(table, rows.trial_columns(table, options), account)
    positions, labels = table.complete_labels(row)
    timed = options.in_time or bool(options.change)
    times = _times(table, row) if timed else positions
    ranks = np.unique(times, return_inverse=True)[1]
    _, first, steps = np.unique(trials * len(table) + ranks, return_index=True, return_inverse=True)
    check_size(len(first), len(names), "--long takes the columns of row, unit and value, in order")

    lines = np.flatnonzero(units >= 0)
    entries, found = table.distinct(value)
    grid = np.full((len(names), len(first)), -1, np.int32)
    grid[units[lines], steps[lines]] = entries[lines]
    if np.count_nonzero(grid >= 0) < len(lines):
        again = lines[pd.Index(steps[lines] * len(names) + units[lines]).duplicated().argmax()]
        raise ValueError(
            f"{table.place} {table.frame.index[again]} is a second value for "
            f"{names[units[again]]!r} at {row} {labels[positions[again]]}; delete one, or tell "
            "them apart with --trial COLUMN, or choose with --where COLUMN=VALUE"
        )
    columns = {name: found.array.take(grid[i], allow_fill=True) for i, name in enumerate(names)}
    frame = pd.DataFrame(columns, np.array(labels, object)[positions[first]], copy=False)
    stretches = trials[first]
    if timed:
        timing, skips = clock.Clock(row, times[first]), np.zeros(len(first), bool)
        stretches = clock.stretches(timing, stretches, skips, account)[1]
    others = table.only(roles.named(table, options)).take(first)
    return Panel(replace(table, frame=frame, place=row), others, stretches)


def _times(table: Table, name: str) -> Array:
    found = clock.of_column(table, name)
    if found is None or np.isnan(found.times).any():
        raise ValueError(
            f"column {name!r} must hold a number or a date on every line, to put the steps in "
            "order; write dates as 2024-01-31"
        )
    return found.times
