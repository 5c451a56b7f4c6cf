"""From a user's file to what a fit needs, with an account of every step."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from spinfer.core.arrays import Array, listed
from spinfer.data.cells import natural_order
from spinfer.data.limits import check_size
from spinfer.data.options import Reading
from spinfer.data.table import Table
from spinfer.data.tables import coding, groups, long, missing, roles, rows, wide
from spinfer.data.wording import Account, counted

if TYPE_CHECKING:
    from spinfer.data.spikes.trains import Trains


@dataclass(frozen=True)
class Spins:
    """Rows of int8 spins, masked where missing, or a sparse matrix of 0/1 for spikes in time.

    Only rows of one stretch follow one another. From `inputs` to `parts`, each row has an entry.
    """

    values: Any
    names: list[str]
    stretches: Array
    groups: list[str] | None = None
    inputs: pd.DataFrame | None = None
    clusters: Array | None = None
    weights: Array | None = None
    parts: pd.Categorical | None = None
    duplicates: tuple[tuple[str, str], ...] = ()  # pairs of units that share their spikes

    def take(self, rows: Array) -> Self:
        """These rows alone. A stretch ends where one is left out."""
        breaks = (np.diff(self.stretches[rows]) != 0) | (np.diff(rows) != 1)
        return replace(_take(self, rows), stretches=np.r_[0, breaks.cumsum()][: len(rows)])


@dataclass(frozen=True)
class Magnetizations:
    values: Array
    names: list[str]
    weights: Array | None = None
    clusters: Array | None = None
    parts: pd.Categorical | None = None

    def take(self, rows: Array) -> Self:
        return _take(self, rows)


def _take(data: Any, rows: Array) -> Any:
    taken = {}
    for field in fields(data):
        value = getattr(data, field.name)
        if isinstance(value, pd.DataFrame):
            taken[field.name] = value.iloc[rows].reset_index(drop=True)
        elif hasattr(value, "shape"):
            taken[field.name] = value[rows]
    return replace(data, **taken)


def load(options: Reading, account: Account) -> "Spins | Magnetizations | Trains":
    if options.unbinned:
        from spinfer.data.spikes import trains

        return trains.read(options, account)
    if options.sizes:
        return _magnetizations(options, account)
    read = _from_spikes if options.bin else _from_table
    spins, every, stretches, described = read(options, account)
    pa.default_memory_pool().release_unused()  # the text of a large file outweighs its fit
    if not spins.shape[0]:
        raise ValueError("no row follows another, so there is no change to take")
    names, usable = every, np.ones(spins.shape[0], bool)
    if not options.bin:
        spins, names = missing.drop_sparse(spins, names, options, account)
        spins, names = missing.drop_constant(spins, names, options, account)
        usable = missing.usable_rows(spins, names, options, account)
    usable &= _described(described, usable, account)
    data = Spins(spins, names, stretches, **_roles(described), duplicates=tuple(account.duplicates))
    if not usable.all():
        data = data.take(np.flatnonzero(usable))
    spins, names = missing.drop_constant(data.values, names, options, account)

    if isinstance(spins, np.ndarray):
        spins, observed = np.ascontiguousarray(spins), np.count_nonzero(spins)
        up = (1 + spins.sum(dtype=np.int64) / observed) / 2
        if observed < spins.size:
            spins = np.ma.masked_equal(spins, 0, copy=False)
    else:
        up = spins.nnz / spins.shape[0] / spins.shape[1]
    account.coded.append(f"{100 * up:.3g}% of the values are up")
    account.guesses.clear()  # they did no harm
    return replace(data, values=spins, names=names, groups=groups.of_units(names, every, options))


def _roles(described: pd.DataFrame) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for (role, _), column in described.items():
        if role == "input":
            found["inputs"] = described["input"].reset_index(drop=True)
        elif role == "weight":
            found["weights"] = column.to_numpy()
        elif role == "cluster":
            found["clusters"] = column.cat.codes.to_numpy(np.int64)
        else:
            found["parts"] = column.array
    return found


def _described(described: pd.DataFrame, usable: Array, account: Account) -> Array:
    """Which rows have a value in each column that describes them."""
    lacking = described.isna().to_numpy(bool) & usable[:, None]
    lost = lacking.any(axis=1)
    names = listed(name for _, name in described.columns[lacking.any(axis=0)])
    if lost.sum() == usable.sum():
        raise ValueError(f"no usable row has a value in {names}; name another column")
    if lost.any():
        account.left_out.append(f"{counted(lost.sum(), 'row')} (no value in {names})")
    return np.asarray(~lost)


def _table(options: Reading, account: Account) -> tuple[Table, Array]:
    table, kept = rows.read(options, account)
    return (table if kept.all() else table.take(kept)), kept


def _from_table(options: Reading, account: Account) -> tuple[Any, list[str], Array, pd.DataFrame]:
    table, kept = _table(options, account)
    if options.long:
        panel = long.arrange(table, options, account)
    else:
        panel = wide.arrange(table, kept, options, account)
    if panel.only_found:
        options = replace(options, down=(*(options.down or ()), ""))
    described = roles.read(panel.others, panel.stretches, options, account)
    names = panel.units.names
    declared = (panel.units.variable(name).missing for name in names + panel.others.names)
    if taken := sorted(set().union(*declared), key=natural_order):
        account.coded.append(f"taken as missing: {listed(taken, 12)}")
    if not options.continuous:
        return coding.by_codes(panel.units, options, account), names, panel.stretches, described
    spins, coded = coding.by_rule(panel, options, account)
    return spins, names, panel.stretches[coded], described[coded]


def _from_spikes(options: Reading, account: Account) -> tuple[Any, list[str], Array, pd.DataFrame]:
    from spinfer.data.spikes import opening, raster, stimuli  # only these need SciPy and Numba

    found = opening.read(options, account)
    pa.default_memory_pool().release_unused()
    binned, lines = raster.binned(found, options, account), found.trial_lines
    stretches = binned.stretches
    described = roles.read(lines, np.zeros(len(lines), int), options, account)
    described = described.reindex(binned.trials[stretches]).reset_index(drop=True)
    if options.input_file:
        try:
            inputs = stimuli.read(binned, found, options, account)
        except ValueError as error:
            raise ValueError(f"input file {options.input_file}: {error}") from None
        columns = {("input", name): values for name, values in inputs.items()}
        described = pd.DataFrame(dict(described.items()) | columns)
    if options.in_time and not found.origin:
        width = f"{float(binned.bins.width):g} {binned.bins.unit}"
        account.hints.append(
            f"these links are effects from one bin of {width} to later ones, and shared input "
            "with a delay can pass for one. For synapses, use `spinfer fit spikes`"
        )
    if options.in_time:
        return binned.fired, found.chosen, stretches, described
    check_size(len(stretches), len(found.chosen), "widen --bin, or cut with --start and --stop")
    return 2 * binned.fired.toarray() - 1, found.chosen, stretches, described


def _magnetizations(options: Reading, account: Account) -> Magnetizations:
    table, kept = _table(options, account)
    panel = wide.arrange(table, kept, options, account)
    names, sizes = panel.units.names, options.sizes or ()
    if len(names) != len(sizes):
        raise ValueError(
            f"--sizes has {counted(len(sizes), 'size')} for {counted(len(names), 'column')} "
            f"({listed(names)}); give one each, choose with --columns, or name --weights"
        )
    values = np.column_stack([table.numbers(name, options.na) for name in names])
    if (beyond := np.argwhere(np.abs(values) > 1 + 1e-6)).size:
        row, i = beyond[0]
        raise ValueError(
            f"{table.at(names[i], row)} is {values[row, i]:g}, but a magnetization lies between "
            "-1 and 1; it is 2 × (units up) / size - 1"
        )
    complete = ~np.isnan(values).any(axis=1)
    if not complete.any():
        raise ValueError(f"no row has a value in each of {listed(names)}")
    if not complete.all():
        account.left_out.append(f"{(~complete).sum():,} of {len(table):,} rows (incomplete)")
    account.coded.append("the columns are magnetizations")
    described = roles.read(panel.others, panel.stretches, options, account)
    complete &= _described(described, complete, account)
    return Magnetizations(values, names, **_roles(described)).take(np.flatnonzero(complete))
