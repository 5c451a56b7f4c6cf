"""Where each unit lies, from a table of names and coordinates."""

from pathlib import Path

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.data.options import Reading
from spinfer.data.table import Table
from spinfer.data.tables import groups

_LONGITUDE, _LATITUDE = ("longitude", "long", "lon", "lng"), ("latitude", "lat")


def read(file: Path, names: list[str], options: Reading) -> dict[str, Array]:
    try:
        table, unit_column, units = groups.lines_of_units(file, names, options)
        points = _coordinates(table, [name for name in table.names if name != unit_column])
        places: dict[str, Array] = {}
        for row in np.flatnonzero(np.isfinite(points).all(axis=1)).tolist():
            if (places.setdefault(units[row], points[row]) != points[row]).any():
                raise ValueError(f"{table.at(unit_column, row)} has a second place; keep one line")
        if lacking := [name for name in names if name not in places]:
            raise ValueError(f"no place is given for {listed(lacking)}; add a line for each")
    except ValueError as error:
        raise ValueError(f"positions file {file}: {error}") from None
    return places


def _coordinates(table: Table, columns: list[str]) -> Array:
    """Degrees of longitude are shortened to their length at the mean latitude."""

    def named(*words: str) -> list[str]:
        return [
            name for name in columns if name.casefold().replace("_", " ").split(" ")[0] in words
        ]

    on_the_globe = named(*_LONGITUDE) + named(*_LATITUDE)
    for pair in (named("x") + named("y"), on_the_globe, columns):
        if len(pair) == 2:
            x, y = (table.numbers(name).astype(float) for name in pair)
            if pair is on_the_globe and np.isfinite(y).any():
                x = x * np.cos(np.radians(np.nanmean(y)))
            return np.column_stack([x, y])
    raise ValueError(
        f"beside the names, it has {listed(columns) or 'no column'}; call two of its columns x and"
        " y, or longitude and latitude"
    )
