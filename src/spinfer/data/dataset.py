"""From a user's file to what a fit needs, with an account of every step."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from spinfer.core.arrays import Array, listed
from spinfer.data.cells import natural_order
from spinfer.data.limits import check_size
from spinfer.data.options import Reading
from spinfer.data.tables import coding, groups, long, missing, roles, rows, wide
from spinfer.data.values import SECONDS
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
        stretches = np.r_[0, breaks.cumsum()][: len(rows)]
        inputs = None if self.inputs is None else self.inputs.iloc[rows].reset_index(drop=True)
        return replace(self, stretches=stretches, inputs=inputs, **_taken(self, rows))


@dataclass(frozen=True)
class Magnetizations:
    values: Array
    names: list[str]
    weights: Array | None = None
    clusters: Array | None = None
    parts: pd.Categorical | None = None

    def take(self, rows: Array) -> Self:
        return replace(self, **_taken(self, rows))


def _taken(data: Spins | Magnetizations, rows: Array) -> dict[str, Any]:
    fields = {name: getattr(data, name) for name in ("values", "weights", "clusters", "parts")}
    return {name: field[rows] for name, field in fields.items() if field is not None}


def load(options: Reading, account: Account) -> Spins | Magnetizations | Trains:
    if options.unbinned:
        from spinfer.data.spikes import trains

        return trains.read(options, account)
    if options.sizes:
        return _magnetizations(options, account)
    data, described = (_from_spikes if options.bin else _from_table)(options, account)
    pa.default_memory_pool().release_unused()  # the text of a large file outweighs its fit
    spins, names, usable = data.values, data.names, np.ones(len(data.stretches), bool)
    if not options.bin:
        spins, names = missing.drop_sparse(spins, names, options, account)
        spins, names = missing.drop_constant(spins, names, options, account)
        usable = missing.usable_rows(spins, names, options, account)
    usable = roles.complete(described, usable, account)
    data = replace(data, values=spins, **roles.fields(described))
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
    account.guesses.clear()  # the file was read, so they cannot explain a later error
    unit_groups = groups.of_units(names, data.names, options)
    return replace(data, values=spins, names=names, groups=unit_groups)


def _panel(options: Reading, account: Account) -> coding.Panel:
    table, kept = rows.read(options, account)
    if options.long:
        panel = long.arrange(table.take(kept), options, account)
    else:
        panel = wide.arrange(table.take(kept), kept, options, account)
    used = (panel.units.variable(name) for name in panel.units.names + panel.others.names)
    if declared := {text for variable in used for text in variable.missing}:
        account.coded.append(f"taken as missing: {listed(sorted(declared, key=natural_order), 12)}")
    return panel


def _from_table(options: Reading, account: Account) -> tuple[Spins, pd.DataFrame]:
    panel = _panel(options, account)
    if panel.only_found:
        options = replace(options, down=(*(options.down or ()), ""))
    described = roles.read(panel.others, options, account, panel.stretches)
    names, stretches = panel.units.names, panel.stretches
    if not options.continuous:
        return Spins(coding.by_codes(panel.units, options, account), names, stretches), described
    spins, coded = coding.by_rule(panel, options, account)
    if not coded.any():
        raise ValueError("no row follows another, so there is no change to take")
    return Spins(spins, names, stretches[coded]), described[coded]


def _from_spikes(options: Reading, account: Account) -> tuple[Spins, pd.DataFrame]:
    from spinfer.data.spikes import opening, raster, stimuli, trains  # they need SciPy and Numba

    spikes = opening.read(options, account)
    pa.default_memory_pool().release_unused()
    check_size(0, len(spikes.chosen), "are the columns of --spikes in order?")
    duplicates = trains.duplicates(spikes, account)
    binned = raster.binned(spikes, options, account)
    fired, stretches = binned.fired, binned.stretches
    described = roles.read(spikes.trial_lines, options, account)
    described = described.reindex(binned.windows.trials[stretches]).reset_index(drop=True)
    if options.input_file:
        try:
            inputs = stimuli.read(options.input_file, binned, spikes, options, account)
        except ValueError as error:
            raise ValueError(f"input file {options.input_file}: {error}") from None
        columns = {("inputs", name): values for name, values in inputs.items()}
        described = pd.DataFrame(dict(described.items()) | columns)
    account.bin_seconds = float(binned.bins.width * SECONDS[binned.bins.unit])
    if not options.in_time:
        check_size(
            len(stretches), len(spikes.chosen), "widen --bin, or cut with --start and --stop"
        )
        fired = 2 * fired.toarray() - 1
    elif not spikes.origin:
        width = f"{float(binned.bins.width):g} {binned.bins.unit}"
        account.hints.append(
            f"these links are effects from one bin of {width} to later ones, and shared input "
            "with a delay can pass for one. For synapses, use `spinfer fit spikes`"
        )
    return Spins(fired, spikes.chosen, stretches, duplicates=duplicates), described


def _magnetizations(options: Reading, account: Account) -> Magnetizations:
    panel = _panel(options, account)
    table, names, sizes = panel.units, panel.units.names, options.sizes or ()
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
    described = roles.read(panel.others, options, account)
    complete = roles.complete(described, complete, account)
    return Magnetizations(values, names, **roles.fields(described)).take(np.flatnonzero(complete))
