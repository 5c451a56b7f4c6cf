"""From a user's file to what a fit needs, with an account of every step."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from spinfer.core.arrays import Array, listed
from spinfer.data import coding, files, groups, long, missing, rows, spikes, wide
from spinfer.data.options import Options
from spinfer.data.table import Table
from spinfer.data.wording import Account, counted


class Spins(NamedTuple):
    """Rows of int8 spins, masked where absent. Only rows of one stretch follow one another."""

    values: Array
    names: list[str]
    stretches: Array
    groups: list[str] | None


class Magnetizations(NamedTuple):
    values: Array
    names: list[str]
    weights: Array | None


def load(options: Options, account: Account) -> Spins | Magnetizations:
    if options.sizes:
        return _magnetizations(options, account)
    spins, names, stretches = _spins(options, account)
    pa.default_memory_pool().release_unused()  # the text of a large file outweighs its fit
    if not len(spins):
        raise ValueError("no row follows another, so there is no change to take")
    spins, names = missing.drop_sparse(spins, names, options, account)
    labels = groups.of_units(names, options)
    usable = missing.usable_rows(spins, names, options, account)
    if not usable.all():
        stretches = np.unique((stretches + np.cumsum(~usable))[usable], return_inverse=True)[1]
        spins = spins[usable]
    spins = np.ascontiguousarray(spins)
    observed = np.count_nonzero(spins)
    up = (1 + spins.sum(dtype=np.int64) / observed) / 2
    account.coded.append(f"{100 * up:.3g}% of the values are up")
    if observed < spins.size:
        spins = np.ma.masked_equal(spins, 0, copy=False)
    return Spins(spins, names, stretches, labels)


def _table(options: Options, account: Account) -> tuple[Table, Array]:
    table = files.read(options)
    shape = f"{counted(len(table), 'row')} of {counted(len(table.names), 'column')}"
    account.read.append(shape + ", transposed" * bool(options.transpose))
    if all(name == f"column {i}" for i, name in enumerate(table.names, 1)):
        account.read.append("no header")
    account.left_out += table.notes
    kept = rows.chosen(table, options, account)
    return (table if len(kept) == len(table) else table.take(kept)), kept


def _spins(options: Options, account: Account) -> tuple[Array, list[str], Array]:
    table, kept = _table(options, account)
    if options.bin:
        return spikes.binned(table, options, account)
    if options.long:
        panel = long.arrange(table, options, account)
    else:
        panel = wide.arrange(table, kept, options, account)
    if options.continuous:
        spins, stretches = coding.by_rule(panel, options, account)
        return spins, panel.table.names, stretches
    return coding.by_codes(panel.table, options, account), panel.table.names, panel.stretches


def _magnetizations(options: Options, account: Account) -> Magnetizations:
    table, kept = _table(options, account)
    names, sizes = wide.arrange(table, kept, options, account).table.names, options.sizes or ()
    if len(names) != len(sizes):
        raise ValueError(
            f"--sizes has {counted(len(sizes), 'size')} for {counted(len(names), 'column')} "
            f"({listed(names)}); give one each, choose with --columns, or name --weights"
        )
    columns = names + ([table.find(options.weights)] if options.weights else [])
    values = np.column_stack([table.numbers(name, options.na or ()) for name in columns])
    for row, i in np.argwhere(np.abs(values[:, : len(names)]) > 1 + 1e-6)[:1]:
        raise ValueError(
            f"{table.at(names[i], row)} is {values[row, i]:g}, but a magnetization lies between "
            "-1 and 1; it is 2 × (units up) / size - 1"
        )
    complete = ~np.isnan(values).any(axis=1)
    if not complete.any():
        raise ValueError(f"no row has a value in each of {listed(columns)}")
    if not complete.all():
        account.left_out.append(f"{(~complete).sum():,} of {len(table):,} rows (incomplete)")
    account.coded.append("the columns are magnetizations")
    values = values[complete]
    return Magnetizations(
        values[:, : len(names)], names, values[:, -1] if options.weights else None
    )
