"""Open a file of any supported format as a table."""

import csv
import lzma
import warnings
import zipfile
import zlib
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from spinfer.core.arrays import listed
from spinfer.data.cells import kind
from spinfer.data.files import grid, text
from spinfer.data.limits import check_size
from spinfer.data.options import Reading
from spinfer.data.table import Table, column_names, find

_DAMAGED = (EOFError, csv.Error, lzma.LZMAError, zipfile.BadZipFile, zlib.error, pa.ArrowException)
_FORMATS = "CSV, TSV, Parquet, xlsx or npy"
_OTHER_FORMATS = ".h5 .hdf5 .rds .rda .rdata .sav .dta .pkl .json .feather .zst"


def read(options: Reading) -> Table:
    suffix = options.file.suffix.lower()
    if suffix in (".mat", ".npz", ".nwb") or options.phy_folder:
        raise ValueError(
            f"a {'folder' if options.phy_folder else f'{suffix} file'} cannot be read as a table; "
            f"add --bin WIDTH if it holds spike times, or save the table as {_FORMATS}"
        )
    if suffix in _OTHER_FORMATS.split():
        raise ValueError(f"{suffix} files cannot be read; save the table as {_FORMATS}")
    if {".tar", ".tgz", ".7z", ".rar"} & {suffix.lower() for suffix in options.file.suffixes[-2:]}:
        raise ValueError("this kind of archive cannot be read; unpack it, and fit the file inside")
    reader = _READERS.get(suffix, text.read)
    if options.sheet and reader is not _read_workbook:
        raise ValueError("this is no workbook, so leave out --sheet")
    try:
        options.file.open("rb").close()  # one wording for a missing file, whatever the format
        table = reader(options)
    except UnicodeError:
        raise ValueError(
            f"this is not {options.encoding or 'UTF-8'} text; name its encoding, as in --encoding "
            f"cp1252 or --encoding utf-16, or save it as UTF-8 {_FORMATS}"
        ) from None
    except (OSError, *_DAMAGED) as error:
        reason = getattr(error, "strerror", None) or f"{error}; save it again as {_FORMATS}"
        raise ValueError(f"cannot be read: {reason}") from None
    if table.frame.empty:
        raise ValueError("there are no rows of data")
    return table


def _read_workbook(options: Reading) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        # Its notice is about merged cells, which are not used, and older versions lack the switch.
        quiet = warnings.catch_warnings(action="ignore", category=DeprecationWarning)
        with quiet, CalamineWorkbook.from_path(options.file) as book:
            names = book.sheet_names
            wanted = [find(options.sheet, names, "sheet")] if options.sheet else names
            sheets = [book.get_sheet_by_name(name) for name in wanted]
    except CalamineError as error:
        raise OSError(error) from None
    # A sheet of notes has one column, or hardly a row.
    tables = [sheet for sheet in sheets if sheet.width > 1 and sheet.height > 2]
    sheets = tables or [sheet for sheet in sheets if sheet.height] or sheets[:1]
    if len(sheets) > 1:
        choices = listed(repr(sheet.name) for sheet in sheets)
        raise ValueError(f"the workbook has several sheets ({choices}); choose one with --sheet")
    cells = sheets[0].to_python(skip_empty_area=False)
    rows = ((i, [str(cell) for cell in row]) for i, row in enumerate(cells, 1))
    table = grid.tabulate(list(islice(rows, options.skip_rows, None)), iter(()), options, "row")
    others = [f"every sheet but {sheets[0].name}"] if len(names) > 1 else []
    return replace(table, notes=(*others, *table.notes))


def _read_parquet(options: Reading) -> Table:
    import pyarrow.parquet as pq

    with pq.ParquetFile(options.file) as file:
        shape = file.metadata.num_rows, file.metadata.num_columns
        check_size(*(shape[::-1] if options.transpose else shape))
        if nested := [field.name for field in file.schema_arrow if pa.types.is_nested(field.type)]:
            raise ValueError(f"column {nested[0]!r} holds lists; save one value in each cell")
        frame = file.read().to_pandas(split_blocks=True, self_destruct=True)
    if isinstance(frame.columns, pd.MultiIndex):
        frame.columns = pd.Index([" ".join(map(str, levels)) for levels in frame.columns])
    if frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    if options.transpose and not frame.empty:
        if kind(frame.iat[0, 0]) == "text":
            frame = frame.set_index(frame.columns[0])
        frame = frame.T
    return _numbered(frame, column_names(frame.columns), options)


def _read_array(options: Reading) -> Table:
    try:
        array: np.ndarray = np.lib.format.open_memmap(options.file, mode="r")
    except ValueError as error:
        raise OSError(error) from None
    return of_array(array, options)


def of_array(array: np.ndarray, options: Reading) -> Table:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufU":
        raise ValueError(
            f"the array has shape {array.shape} and dtype {array.dtype}; save numbers in two "
            "dimensions, one column a unit (stack trials, with a column for --trial)"
        )
    array = array[:, None] if array.ndim == 1 else array
    array = array.T if options.transpose else array
    check_size(len(array), array.shape[1], "if each row is a unit, add --transpose")
    dtype = np.float32 if array.dtype == np.float16 else array.dtype.newbyteorder("=")
    frame = pd.DataFrame(np.asarray(array, dtype), copy=False)
    return _numbered(frame, column_names([""] * array.shape[1]), options)


def _numbered(frame: pd.DataFrame, names: list[str], options: Reading) -> Table:
    frame.columns, frame.index = pd.Index(names), pd.RangeIndex(1, len(frame) + 1)
    place = "column" if options.transpose else "row"
    table = Table(frame, place, options.decimal)
    return table.take(slice(options.skip_rows, None))


_READERS = {
    ".npy": _read_array,
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _read_workbook),
}
