"""Open a file of any supported format as a table."""

import csv
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from spinfer.data.files import frames, grid, r, surveys, text
from spinfer.data.options import Reading
from spinfer.data.table import Table

_READERS = {
    ".npy": frames.read_npy,
    **dict.fromkeys((".parquet", ".pq"), frames.read_parquet),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), grid.read_workbook),
    **dict.fromkeys((".rds", ".rda", ".rdata"), r.read),
    **dict.fromkeys(surveys.FORMATS, surveys.read),
}
_DAMAGED = (EOFError, csv.Error, lzma.LZMAError, zipfile.BadZipFile, zlib.error, pa.ArrowException)
_SAVE = "save the table as CSV, Parquet or xlsx"
_UNREADABLE = {
    (".mat", ".npz", ".nwb"): f"add --bin WIDTH if it holds spike times, or {_SAVE}",
    (".h5", ".hdf5", ".pkl", ".json", ".feather", ".zst"): _SAVE,
    (".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".7z", ".rar"): "unpack it first",
    (".sas7bcat",): "it holds only labels, so name the .sas7bdat file beside it",
}


def read(options: Reading) -> Table:
    if options.phy_folder:
        raise ValueError("a folder cannot be read as a table; add --bin WIDTH if it holds spikes")
    for suffixes, cure in _UNREADABLE.items():
        if options.file.name.lower().endswith(suffixes):
            raise ValueError(f"this kind of file cannot be read as a table; {cure}")
    reader = _READERS.get(options.file.suffix.lower(), text.read)
    if options.sheet and reader not in (grid.read_workbook, r.read):
        raise ValueError("this is no workbook or R file, so leave out --sheet")
    with explained(options.file):
        table = reader(options)
    if table.frame.empty:
        raise ValueError("there are no rows of data")
    return table


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """One wording for a file that is piped, missing or damaged, whatever its format."""
    try:
        # Readers go back in a file or open it twice, which a pipe does not allow.
        if str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
            raise ValueError("piped input cannot be read; save it as a file, and name the file")
        path.stat()
        yield
    except MemoryError:  # Arrow's is also one of its errors for a damaged file
        raise
    except UnicodeError:
        raise ValueError(
            "its text cannot be decoded; name the encoding, as in --encoding cp1252 or --encoding "
            "utf-16, or save it as UTF-8"
        ) from None
    except (OSError, *_DAMAGED) as error:
        reason = getattr(error, "strerror", None) or f"{error}; if it is damaged, save it again"
        raise ValueError(f"cannot be read: {reason}") from None
