"""Parquet files, arrays and data frames, whose cells have types already, to a table."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from spinfer.core.arrays import Array
from spinfer.data.cells import kind
from spinfer.data.limits import check_size
from spinfer.data.options import Reading
from spinfer.data.table import Table, Variable, column_names


def read_parquet(options: Reading) -> Table:
    import pyarrow.parquet as pq

    with pq.ParquetFile(options.file) as file:
        check_shape(file.metadata.num_rows, file.metadata.num_columns, options)
        if nested := [field.name for field in file.schema_arrow if pa.types.is_nested(field.type)]:
            raise ValueError(f"column {nested[0]!r} holds lists; save one value in each cell")
        frame = file.read().to_pandas(split_blocks=True, self_destruct=True)
    if isinstance(frame.columns, pd.MultiIndex):
        frame.columns = pd.Index([" ".join(map(str, levels)) for levels in frame.columns])
    return of_frame(frame, options)


def read_npy(options: Reading) -> Table:
    return of_array(mapped(options.file), options)


def mapped(path: Path) -> Array:
    """A .npy file's array, which stays on disk until it is used."""
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise OSError(f"{path.name}: {error}") from None


def check_shape(rows: int, columns: int, options: Reading) -> None:
    units, samples = (rows, columns) if options.transpose else (columns, rows)
    check_size(samples, units, "if each row is a unit, add --transpose")


def of_array(array: Array, options: Reading) -> Table:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufU":
        raise ValueError(
            f"the array has shape {array.shape} and dtype {array.dtype}; save numbers in two "
            "dimensions, one column a unit (stack trials, with a column for --trial)"
        )
    array = array[:, None] if array.ndim == 1 else array
    check_shape(len(array), array.shape[1], options)
    array = array.T if options.transpose else array
    dtype = np.float32 if array.dtype == np.float16 else array.dtype.newbyteorder("=")
    frame = pd.DataFrame(np.asarray(array, dtype), columns=[""] * array.shape[1], copy=False)
    return _numbered(frame, options)


def of_frame(frame: pd.DataFrame, options: Reading, about: Mapping[str, Variable] = {}) -> Table:
    """An index that is more than the rows' numbers becomes a column."""
    if frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    if not options.transpose or frame.empty:
        return replace(_numbered(frame, options), about=about)
    if kind(frame.iat[0, 0]) == "text":
        frame = frame.set_index(frame.columns[0])
    table = _numbered(frame.T, options)
    shared = _shared([about[name] for name in frame.columns if name in about])
    return replace(table, about=dict.fromkeys(table.names, shared))


def _shared(variables: list[Variable]) -> Variable:
    """Once transposed, a unit has cells from all the file's columns, so their labels must agree."""
    labels: dict[str, str] = {}
    for code, label in (pair for variable in variables for pair in variable.labels.items()):
        if labels.setdefault(code, label) != label:
            raise ValueError(
                f"{code} is labelled both {labels[code]!r} and {label!r}, so --transpose would mix "
                "them; save the table with one column a unit"
            )
    return Variable(labels, {text for variable in variables for text in variable.missing})


def _numbered(frame: pd.DataFrame, options: Reading) -> Table:
    frame.columns = pd.Index(column_names(frame.columns))
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    table = Table(frame, "column" if options.transpose else "row", options.decimal)
    return table.take(slice(options.skip_rows, None))
