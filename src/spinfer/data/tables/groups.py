"""The group of each unit, from a file or from patterns in the units' names."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from spinfer.core.arrays import listed
from spinfer.data import cells
from spinfer.data.files import opening
from spinfer.data.options import Reading
from spinfer.data.table import Table, label, select
from spinfer.data.wording import flag


def of_units(names: list[str], every: list[str], options: Reading) -> list[str] | None:
    """The groups of the units that are fitted. A pattern may also name others of `every`."""
    if options.group:
        groups = _from_patterns(every, options.group)
        return _for_all(names, groups, "group", "add a --group for them")
    if options.groups:
        read = partial(_groups_in, asked=options.group_column)
        return from_file(options.groups, names, options, "group", read)
    return None


def from_file(
    file: Path,
    names: list[str],
    options: Reading,
    noun: str,
    read: Callable[[Table, list[str]], Iterable[Any]],
) -> list[Any]:
    """A value for each unit, such as its group, from a table with a column of the units' names.

    `read` takes the lines and the other columns, and gives each line's value, which may be empty.
    """
    keys = {_key(name): name for name in names}

    def matches(texts: Iterable[str]) -> int:
        return len(keys.keys() & set(map(_key, texts)))

    try:
        reading = Reading(file=file, encoding=options.encoding, header=False)
        table = opening.read(reading)
        if not matches(map(label, table.frame.iloc[0])):  # no unit in the first line: a header
            with suppress(ValueError):  # unless its cells repeat, and so are no names
                table = opening.read(replace(reading, header=True))
        column = max(table.names, key=lambda name: matches(table.labels(name)))
        if not matches(table.labels(column)):
            raise ValueError(f"no column holds the units' names, which are {listed(names)}")
        table = table.take(np.array([_key(unit) in keys for unit in table.labels(column)]))
        units = [keys[_key(unit)] for unit in table.labels(column)]
        values = read(table, [name for name in table.names if name != column])
        found: dict[str, Any] = {}
        for row, (unit, value) in enumerate(zip(units, values, strict=True)):
            if value and found.setdefault(unit, value) != value:
                line = f"{table.place} {table.frame.index[row]}"
                raise ValueError(f"{line} gives {unit!r} a second {noun}; keep one line")
        return _for_all(names, found, noun, "add a line for each")
    except ValueError as error:
        raise ValueError(f"{noun}s file {file}: {error}") from None


def _key(name: str) -> str:
    """A name as it may be typed elsewhere. An unnamed column goes by its number."""
    return cells.code(name.removeprefix("column "))


def _from_patterns(names: list[str], patterns: tuple[str, ...]) -> dict[str, str]:
    groups: dict[str, str] = {}
    for entry in patterns:
        group, pattern = (part.strip() for part in entry.split("=", 1))
        for name in sorted(select([pattern], names, "unit")):
            if groups.setdefault(name, group) != group:
                raise ValueError(
                    f"{name!r} fits both group {groups[name]} and group {group}; narrow a pattern"
                )
    return groups


def _groups_in(table: Table, columns: list[str], asked: str | None) -> Iterable[str]:
    if asked:
        return table.labels(table.find(asked))
    filled = [name for name in columns if any(table.labels(name))]
    if not filled:
        raise ValueError("it needs two columns, a unit's name and its group")
    named = [name for name in filled if name.casefold() == "group"]
    dividing = [name for name in filled if 1 < len(set(table.labels(name))) < len(table)]
    for candidates in (filled, named, dividing):
        if len(candidates) == 1:
            return table.labels(candidates[0])
    raise ValueError(f"say which of {listed(filled)} holds the groups, with --group-column")


def _for_all(names: list[str], values: dict[str, Any], noun: str, cure: str) -> list[Any]:
    if lacking := [name for name in names if not values.get(name)]:
        raise ValueError(
            f"no {noun} is given for {listed(lacking)}; {cure}, or leave them out, as with "
            f"{flag('exclude', *lacking[:3])}"
        )
    return [values[name] for name in names]
