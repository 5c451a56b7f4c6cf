"""Columns that an option names, and that are no units: parts, inputs, clusters and weights."""

import re
from typing import Any

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells
from spinfer.data.options import Reading
from spinfer.data.table import Table, find, select
from spinfer.data.wording import Account, counted, flag

_MOST_LEVELS = 31  # of an input of words, such as months or weekdays
_COUNTS = {"count", "counts", "freq", "frequency", "n"}
_SEASONS = {"month", "quarter", "season", "weekday"}  # inputs whose numbers are levels


def named(names: list[str], options: Reading) -> list[str]:
    """The columns that describe a row, and do not belong to a unit."""
    single = (options.by, options.cluster, options.weights)
    inputs = [] if options.input_file else [name for name, _ in _input_columns(names, options)]
    return list(dict.fromkeys([find(name, names, "column") for name in single if name] + inputs))


def read(
    table: Table, options: Reading, account: Account, stretches: Array | None = None
) -> pd.DataFrame:
    """Each row's values, or NaN. A column is keyed by the field of `Spins` and by its own name."""
    found: dict[tuple[str, str], object] = {}
    missing = cells.missing(options.na) - {"na"}  # NA may be a name
    for role, asked in (("parts", options.by), ("clusters", options.cluster)):
        if asked:
            found[role, table.find(asked)] = _levels(table, table.find(asked), missing)
    if options.weights:
        name = table.find(options.weights)
        weights = table.numbers(name, options.na).astype(float)
        table.refuse(name, weights < 0, "is a negative weight; correct it")
        found["weights", name] = _as_meant(weights, name, options)
    if options.inputs and not options.input_file:
        for name, column in inputs(table, options, account, stretches).items():
            found["inputs", name] = column
    return pd.DataFrame(found, index=pd.RangeIndex(len(table)))


def complete(described: pd.DataFrame, usable: Array, account: Account) -> Array:
    """Which of the usable rows have a value in each column that describes them."""
    lacking = described.isna().to_numpy(bool) & usable[:, None]
    lost = lacking.any(axis=1)
    names = listed(name for _, name in described.columns[lacking.any(axis=0)])
    if lost.sum() == usable.sum():
        raise ValueError(f"no usable row has a value in {names}; name another column")
    account.lose(lost.sum(), "row", f"no value in {names}")
    return np.asarray(usable & ~lost)


def fields(described: pd.DataFrame) -> dict[str, Any]:
    """The columns that `read` gave, as the fields of `Spins`."""
    found: dict[str, Any] = {}
    for (role, _), column in described.items():
        if role == "inputs":
            found[role] = described[role].reset_index(drop=True)
        elif role == "clusters":
            found[role] = column.cat.codes.to_numpy(np.int64)
        else:
            found[role] = column.values
    return found


def _as_meant(weights: Array, name: str, options: Reading) -> Array:
    """The fits take whole weights for counts, and others for sampling weights.

    A survey's weights may be whole too. Taken for counts, they would make any noise significant.
    """
    known = weights[weights > 0]
    whole = not (known % 1).any()
    if options.weights_are == "counts" and not whole:
        raise ValueError(f"column {name!r} holds fractions, so no counts; leave out --weights-are")
    if not whole or (known == 1).all() or options.weights_are == "counts":
        return weights
    if options.weights_are == "sampling":
        return weights / known.sum()
    if options.sizes or _COUNTS & set(cells.words(name)):
        return weights
    raise ValueError(
        f"the weights in {name!r} are whole numbers. Add --weights-are counts if a row was seen "
        "that many times, or --weights-are sampling if they are a survey's weights"
    )


def inputs(
    table: Table, options: Reading, account: Account, stretches: Array | None
) -> dict[str, Any]:
    """Numbers as they are, yes and no as 1 and 0, and other words as levels.

    For steps in time, the levels become a column of 0/1 for each but the first.
    """
    found: dict[str, Any] = {}
    for name, taken_as in _input_columns(table.names, options):
        if taken_as == "change":
            changes = np.diff(table.numbers(name, options.na), prepend=np.nan)
            if stretches is not None:
                changes[1:][np.diff(stretches) != 0] = np.nan
            found[f"change({name})"] = changes
            continue
        missing = cells.missing(options.na)
        first = map(table.variable(name).name, table.unique(name)[: cells.SEEN])
        seen = set(map(cells.code, first)) - missing
        # Among numbers, a few words are faults.
        is_numeric = 2 * sum(map(cells.is_amount, seen)) >= len(seen)
        if is_numeric and taken_as != "levels" and name.casefold() not in _SEASONS:
            found[name] = values = table.numbers(name, options.na).astype(float)
            distinct = np.unique(values[np.isfinite(values)])
            if not options.in_time and len(distinct) > 2 and not (distinct % 1).any():
                cure = flag("inputs", f"levels({name})")
                account.hints.append(
                    f"{name} is taken as an amount; for codes of sites, use {cure}"
                )
            continue
        levels = _levels(table, name, missing)
        if seen <= cells.UP | cells.DOWN:
            ups = [cells.code(level) in cells.UP for level in levels.categories]
            found[name] = np.r_[ups, np.nan][levels.codes]
        elif options.in_time:
            found |= _indicators(name, levels, account)
        else:
            found[name] = levels
            account.coded.append(f"{name}: {counted(len(levels.categories), 'level')}")
    account.coded.append(f"inputs: {listed(found)}")
    return found


def _levels(table: Table, name: str, missing: frozenset[str]) -> pd.Categorical:
    labels = table.labels(name)
    return labels.set_categories([x for x in labels.categories if cells.code(x) not in missing])


def _indicators(name: str, levels: pd.Categorical, account: Account) -> dict[str, Array]:
    first, *others = levels.categories
    if len(others) >= _MOST_LEVELS:
        raise ValueError(
            f"input {name!r} holds over {_MOST_LEVELS} different words; give an input of "
            "numbers, or of a few words"
        )
    account.coded.append(f"{name}: each value against {first}")
    return {
        f"{name}={level}": np.where(levels.isna(), np.nan, levels == level)
        for level in others or [first]
    }


def _input_columns(names: list[str], options: Reading) -> list[tuple[str, str | None]]:
    """Each input's column, and whether it was asked for as `change(COLUMN)` or `levels(COLUMN)`."""
    columns = []
    for text in options.inputs or ():
        call = None if text in names else re.fullmatch(r"(change|levels)\((.+)\)", text)
        chosen = select([call[2] if call else text], names, "column")
        columns += [(name, call[1] if call else None) for name in names if name in chosen]
    return columns
