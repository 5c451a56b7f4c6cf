"""The group of each unit, from a file or from patterns in the units' names."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from spinfer.core.arrays import listed
from spinfer.data import cells
from spinfer.data.files import opening
from spinfer.data.options import Reading
from spinfer.data.table import Table, select
from spinfer.data.wording import flag


def of_units(names: list[str], every: list[str], options: Reading) -> list[str] | None:
    """The groups of the units that are fitted. A pattern may also name others of `every`."""
    if options.group:
        return _from_patterns(names, every, options.group)
    if not options.groups:
        return None
    try:
        return _from_file(names, options)
    except ValueError as error:
        raise ValueError(f"groups file {options.groups}: {error}") from None


def _from_patterns(names: list[str], every: list[str], patterns: tuple[str, ...]) -> list[str]:
    groups: dict[str, str] = {}
    for entry in patterns:
        group, pattern = (part.strip() for part in entry.split("=", 1))
        for name in sorted(select([pattern], every, "unit")):
            if groups.setdefault(name, group) != group:
                raise ValueError(
                    f"{name!r} fits both group {groups[name]} and group {group}; narrow a pattern"
                )
    return _for_all(names, groups, "add a --group for them")


def lines_of_units(file: Path, names: list[str], options: Reading) -> tuple[Table, str, list[str]]:
    """A table's lines about these units, its column of names, and each line's unit."""
    keys = {_key(name): name for name in names}
    reading = Reading(file=file, encoding=options.encoding, header=True)
    try:
        table = opening.read(reading)
    except ValueError:  # a first row of data need not be fit for a header
        table = opening.read(replace(reading, header=False))
    if keys.keys() & set(map(_key, table.names)):
        table = opening.read(replace(reading, header=False))

    def matches(column: str) -> int:
        return len(keys.keys() & set(map(_key, table.labels(column)[1])))

    unit_column = max(table.names, key=matches)
    if not matches(unit_column):
        raise ValueError(f"no column holds the units' names, which are {listed(names)}")
    units = [keys.get(_key(unit)) for unit in _cells(table, unit_column)]
    rows = np.flatnonzero([unit is not None for unit in units])
    return table.take(rows), unit_column, [unit for unit in units if unit is not None]


def _from_file(names: list[str], options: Reading) -> list[str]:
    assert options.groups is not None
    table, unit_column, units = lines_of_units(options.groups, names, options)
    column = _group_column(table, unit_column, options.group_column)
    found: dict[str, str] = {}
    for row, (unit, label) in enumerate(zip(units, _cells(table, column), strict=True)):
        if label and found.setdefault(unit, label) != label:
            raise ValueError(
                f"{table.at(column, row)} gives {unit!r} a second group; keep one line"
            )
    return _for_all(names, found, "add a line for each")


def _key(name: str) -> str:
    """A name as it may be typed elsewhere. An unnamed column goes by its number."""
    return cells.code(name.removeprefix("column "))


def _cells(table: Table, column: str) -> list[str]:
    positions, labels = table.labels(column)
    return [labels[position] for position in positions]


def _group_column(table: Table, unit_column: str, asked: str | None) -> str:
    if asked:
        return table.find(asked)
    others = [name for name in table.names if name != unit_column and any(table.labels(name)[1])]
    if not others:
        raise ValueError("it needs two columns, a unit's name and its group")
    named = [name for name in others if name.casefold() == "group"]
    dividing = [name for name in others if 1 < len(table.labels(name)[1]) < len(table)]
    for candidates in (others, named, dividing):
        if len(candidates) == 1:
            return candidates[0]
    raise ValueError(f"say which of {listed(others)} holds the groups, with --group-column")


def _for_all(names: list[str], groups: dict[str, str], cure: str) -> list[str]:
    if lacking := [name for name in names if not groups.get(name)]:
        raise ValueError(
            f"no group is given for {listed(lacking)}; {cure}, or leave them out, as with "
            f"{flag('exclude', *lacking[:3])}"
        )
    return [groups[name] for name in names]
