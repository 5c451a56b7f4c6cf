"""The variable that holds the spikes, among those of a MATLAB or .npz file."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells
from spinfer.data.files.frames import of_array
from spinfer.data.options import Reading
from spinfer.data.spikes import matlab
from spinfer.data.spikes.sorting import Sorting
from spinfer.data.table import Table
from spinfer.data.wording import Account, flag

type Readings = dict[tuple[str, ...], Callable[[], Table | Sorting]]  # by their variables

_PICKLED = object()
_LAYOUTS = "a list of trains, a vector for each unit, or vectors of times and of their units"


def read(options: Reading, account: Account) -> Table | Sorting:
    load = _npz if options.file.suffix.lower() == ".npz" else matlab.load
    variables = dict(sorted(_flat("", load(options.file)), key=lambda v: cells.natural_order(v[0])))
    readings = _readings(variables, options)
    if wanted := options.variable or (options.spikes and options.spikes[1]):
        named = {
            names: reading
            for names, reading in readings.items()
            if any(wanted in (name, *name.rsplit(".", 1)) for name in names)
        }
        if options.variable and not named:
            raise ValueError(f"no spikes are in {wanted!r}; the file has {listed(variables, 20)}")
        readings = named or readings
    if not readings:
        found = listed(variables, 20) or "none"
        raise ValueError(f"no variable holds spikes (there are {found}); save {_LAYOUTS}")
    if len(readings) > 1:
        choices = (
            flag("variable", names[0]) + (f" (with {listed(names[1:], 4)})" if names[1:] else "")
            for names in readings
        )
        raise ValueError(f"several variables could hold the spikes; add {' or '.join(choices)}")
    [(names, reading)] = readings.items()
    account.read.append(listed(names))
    account.leave_out((name for name in variables if name not in names), "other variables")
    return reading()


def _npz(path: Path) -> dict[str, Any]:
    variables: dict[str, Any] = {}
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        for name in archive:
            try:
                variables[name] = archive[name]
            except ValueError:
                variables[name] = _PICKLED
    return variables


def _flat(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A structure's fields are variables, with names like `spikes.times`."""
    if fields := getattr(getattr(value, "dtype", None), "names", None):
        value = {field: value[field][()] for field in fields}
    if isinstance(value, dict):
        for field, inner in value.items():
            yield from _flat(f"{name}.{field}" if name else field, inner)
    else:
        yield name, value if value is _PICKLED else np.squeeze(value)


def _readings(variables: dict[str, Any], options: Reading) -> Readings:
    """Each way in which the variables could be spikes."""
    readings: Readings = {}
    vectors: dict[str, dict[str, Array]] = defaultdict(dict)  # by their structure
    for name, value in variables.items():
        if value is _PICKLED:
            readings[name,] = partial(_refuse, f"{name} is pickled, and loading it could run code")
        elif value.dtype == object and _holds_trains(value):
            readings[name,] = partial(_listed, name, value)
        elif value.ndim == 2 and value.dtype.kind in "iuf" and value.size:
            readings[name,] = partial(of_array, value, options)
        elif value.ndim == 1 and (value.dtype.kind in "iufUS" or _holds_scalars(value)):
            vectors[name.rpartition(".")[0]][name] = value
    for members in vectors.values():
        trains = {name: value for name, value in members.items() if _is_train(value)}
        if len(set(map(len, trains.values()))) > 1 and not options.spikes:
            table = pd.DataFrame(index=list(map(_field, trains)))
            readings[tuple(trains)] = partial(Sorting.of_trains, list(trains.values()), table)
        for length in sorted(set(map(len, members.values())) - {0}):
            columns = {name: value for name, value in members.items() if len(value) == length}
            among_trains = tuple(trains) in readings and columns.keys() <= trains.keys()
            if len(columns) > 1 and not among_trains:
                # A message offers the first name to --variable, so it must not be a train's too.
                names = sorted(columns, key=lambda name: name in trains)
                readings[tuple(names)] = partial(_table, columns)
    return readings


def _field(name: str) -> str:
    return name.rpartition(".")[2]


def _is_train(value: Array) -> bool:
    """Rising, with few ties. Labels in order rise too, but mostly repeat."""
    if value.dtype.kind not in "iuf":
        return False
    rises, falls = (value[1:] > value[:-1]).sum(), (value[1:] < value[:-1]).sum()
    return bool(not falls and 2 * rises >= len(value) - 1)


def _holds_trains(value: Array) -> bool:
    items = [np.squeeze(item) for item in value.flat]
    numeric = all(item.ndim < 2 and item.dtype.kind in "iuf" for item in items)
    return numeric and any(item.size > 1 for item in items)


def _holds_scalars(value: Array) -> bool:
    return value.dtype == object and all(np.isscalar(item) for item in value)


def _listed(name: str, value: Array) -> Sorting:
    """The units are numbered from 1, as in MATLAB."""
    if value.ndim > 1:
        _refuse(f"{name} has {' × '.join(map(str, value.shape))} cells, and any side may be trials")
    trains = [np.ravel(item) for item in value.flat]
    return Sorting.of_trains(trains, pd.DataFrame(index=range(1, len(trains) + 1)))


def _table(columns: dict[str, Array]) -> Table:
    frame = pd.DataFrame(
        {_field(name): v.astype(str) if v.dtype.kind == "S" else v for name, v in columns.items()},
        copy=False,
    )
    frame.index += 1
    return Table(frame.infer_objects(), "element")


def _refuse(reason: str) -> NoReturn:
    raise ValueError(f"{reason}; save a vector for each unit, or vectors of time, unit and trial")
