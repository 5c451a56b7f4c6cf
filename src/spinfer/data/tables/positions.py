"""Where each unit lies, from a table of names and coordinates."""

import re
from pathlib import Path

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.data.options import Reading
from spinfer.data.table import Table
from spinfer.data.tables import groups

_LONGITUDE, _LATITUDE = ("longitude", "long", "lon", "lng"), ("latitude", "lat")


def read(file: Path, names: list[str], options: Reading) -> dict[str, Array]:
    positions = groups.from_file(file, names, options, "position", _coordinates)
    return dict(zip(names, np.array(positions), strict=True))


def _coordinates(table: Table, columns: list[str]) -> list[list[float]]:
    """Each line's x and y, if it has both. A degree of longitude shrinks with the mean latitude."""

    def named(*words: str) -> list[str]:
        return [name for name in columns if re.split("[ _]", name.casefold())[0] in words]

    on_the_globe = named(*_LONGITUDE) + named(*_LATITUDE)
    for pair in (named("x") + named("y"), on_the_globe, columns):
        if len(pair) == 2:
            x, y = (table.numbers(name).astype(float) for name in pair)
            if pair is on_the_globe and np.isfinite(y).any():
                x = x * np.cos(np.radians(np.nanmean(y)))
            return [[a, b] if np.isfinite(a + b) else [] for a, b in zip(x, y, strict=True)]
    raise ValueError(
        f"beside the names, it has {listed(columns) or 'no column'}; call two of its columns x and"
        " y, or longitude and latitude"
    )
