"""Delimited text, plain or compressed, in blocks of whole rows."""

import bz2
import csv
import gzip
import io
import lzma
import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.csv

from spinfer.data import limits
from spinfer.data.files import grid, layout
from spinfer.data.options import Reading
from spinfer.data.table import Table
from spinfer.progress import track

_HEAD = _BLOCK = 2**23  # characters
_FEWEST_CHARACTERS = 2048  # of each column in a block, so that a wide table has few blocks


class Lines(NamedTuple):
    """Whole rows of text, which start at line `first` of the file."""

    first: int
    text: str
    separator: str
    single: bool = False  # the table has one column, so a line of spaces is an empty cell

    def rows(self) -> Iterator[grid.NumberedRow]:
        """A blank line is no row. A row of empty cells is one, so no transition crosses it."""
        lines = io.StringIO(self.text)
        reader = csv.reader(
            map(str.strip, lines) if self.separator == " " else lines,
            delimiter=self.separator,
            skipinitialspace=True,
        )
        for row in reader:
            if row and (self.single or row != [""]):
                yield self.first + reader.line_num - 1, row

    def columns(self, width: int) -> tuple[range, list[pa.Array]] | None:
        """The same by Arrow's much faster parser, if each line is a full row."""
        # Arrow would keep the spaces that `rows` skips.
        padded = ("  ", " \n", "\n ") if self.separator == " " else (self.separator + ' "',)
        if not self.separator.isascii() or any(mark in self.text for mark in padded):
            return None
        data, names = self.text.encode(), list(map(str, range(width)))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, column_names=names
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        if len(table) != data.count(b"\n") + (not data.endswith(b"\n")):
            return None
        columns = [column.combine_chunks() for column in table.columns]
        return range(self.first, self.first + len(table)), columns


def read(options: Reading) -> Table:
    with _opened(options) as (file, raw):
        skipped = options.skip_rows or 0
        for _ in range(skipped):
            if not _line(file):
                break
        head: list[str] = []
        while len(head) < grid.HEAD and sum(map(len, head)) < _HEAD and (line := _line(file)):
            head.append(line)
        if any("\0" in line for line in head):  # as UTF-16 has, when read as UTF-8
            raise UnicodeError
        separator = options.sep or layout.separator(head)
        single = options.sep is None and not any(separator in line for line in head)
        top = Lines(skipped + 1, _with_quotes_closed("".join(head), file), separator, single)
        rows = list(top.rows())
        width = max((len(row) for _, row in rows), default=1)
        return grid.tabulate(rows, _after(top, width, file, raw, options), options, "line")


def _after(
    top: Lines, width: int, file: IO[str], raw: IO[bytes], options: Reading
) -> Iterator[Lines]:
    """The rest of the file. Progress goes by the position in it as stored, whose size is known."""
    size = max(_BLOCK, _FEWEST_CHARACTERS * min(width, limits.MAX_UNITS))
    first, stored = top.first + top.text.count("\n"), options.file.stat().st_size
    is_counted = False
    for percent in track(range(1, 101), "Reading"):
        goal = stored * percent / 100 if percent < 100 else math.inf
        while raw.tell() < goal and (text := file.read(size)):
            text = _with_quotes_closed(text + _line(file), file)
            yield top._replace(first=first, text=text)
            first += text.count("\n")
            expected_cells = first * width * stored / raw.tell()
            if expected_cells > limits.MAX_CELLS / 2 and not is_counted:
                _check_length(options, width)
                is_counted = True


def _line(file: IO[str]) -> str:
    line = file.readline(limits.MAX_LINE + 1)
    if len(line) > limits.MAX_LINE:
        raise ValueError(
            f"a line is longer than the limit of {limits.MAX_LINE:,} characters; save the table "
            "with one line a row"
        )
    return line


def _with_quotes_closed(text: str, file: IO[str]) -> str:
    """A quoted cell may hold line breaks."""
    quotes, more = text.count('"'), ""
    while quotes % 2 and len(more) < csv.field_size_limit() and (line := _line(file)):
        quotes, more = quotes + line.count('"'), more + line
    return text + more


def _check_length(options: Reading, width: int) -> None:
    """Count the lines of a file that may be past the limit, and keep none of them."""
    lines = 0
    with _opened(options) as (file, _):
        while data := file.buffer.read(2**20):
            lines += bytes(data).count(b"\n")
            if lines * width > limits.MAX_CELLS:
                raise ValueError(
                    f"the file holds more than the limit of {limits.MAX_CELLS:,} cells; fit a "
                    "part of the data"
                )


@contextmanager
def _opened(options: Reading) -> Iterator[tuple[io.TextIOWrapper, IO[bytes]]]:
    opener = _OPENERS.get(options.file.suffix.lower(), lambda raw: raw)
    encoding = options.encoding or "utf-8-sig"
    with options.file.open("rb") as raw, io.TextIOWrapper(opener(raw), encoding) as file:
        yield file, raw


def _open_zip(raw: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(raw)
    names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
    if len(names) != 1:
        raise ValueError(f"the archive holds {len(names)} files; unpack the one to fit")
    try:
        return archive.open(names[0])
    except RuntimeError:
        raise ValueError(
            "the archive is encrypted, or compressed in an unusual way; unpack it first"
        ) from None


_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}
