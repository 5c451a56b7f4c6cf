"""Rows of text, from a text file or a sheet, to a table."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from spinfer.data import layout
from spinfer.data.limits import MAX_UNITS, check_size
from spinfer.data.options import Reading
from spinfer.data.table import Table, column_names
from spinfer.data.wording import counted

NumberedRow = tuple[int, list[str]]
HEAD = 100  # the rows from which the layout is told
_BLOCK = 2**19  # the cells held as Python strings at one time


def tabulate(rows: Iterator[NumberedRow], options: Reading, place: str) -> Table:
    """Find the table among rows that each come with their number in the file."""
    head = list(islice(rows, HEAD))
    if not any(cell.strip() for _, row in head for cell in row):
        raise ValueError("the file is empty")
    titles = 0 if options.skip_rows is not None else layout.title_rows([row for _, row in head])
    notes = (f"{counted(titles, place)} above the table (a title)",) if titles else ()
    head = head[titles:]
    width = layout.usual_width([row for _, row in head])
    first = head[0][1]
    if len(head) == 1 and width > MAX_UNITS:
        raise ValueError(
            f"the file is a single line of {width:,} cells, so its line breaks are lost; save it "
            "again with one line a row or, for spike times, one line (unit, time) a spike"
        )
    first[0] = first[0].removeprefix("# ")  # as NumPy writes a header
    if len(first) == width - 1 and len({row[0] for _, row in head}) == len(head):
        first.insert(0, "")  # as R writes one, above row names

    numbers = array("q")
    even = _even(chain(head, rows), width, numbers, place)
    if options.transpose:
        columns = _rows_as_columns(even, width)
        places, place = np.arange(1, width + 1), "column"
    else:
        check_size(0, width, "if each row is a unit, add --transpose")
        columns = _columns(even, width)
        places = np.asarray(numbers)

    top = list(zip(*(column[:HEAD].to_pylist() for column in columns), strict=True))
    header = int(layout.has_header(top) if options.header is None else options.header)
    names = column_names(top[0] if header else [""] * len(columns))
    cells = (pd.arrays.ArrowExtensionArray(column[header:]) for column in columns)
    frame = pd.DataFrame(dict(zip(names, cells, strict=True)), places[header:], copy=False)
    decimal = options.decimal or layout.decimal_mark(top[header:])
    return Table(frame, place, decimal, notes)


def _even(
    rows: Iterable[NumberedRow], width: int, numbers: array, place: str
) -> Iterator[list[str]]:
    """The rows, all of one width, with their numbers added to `numbers`."""
    for number, row in rows:
        if len(row) != width:
            if row[0].startswith("#"):
                continue
            if any(cell.strip() for cell in (row[width:] or row)):
                raise ValueError(
                    f"{place} {number} has {counted(len(row), 'cell')} where most have {width}; "
                    "correct or delete it (--sep names the separator, --skip-rows skips a title)"
                )
            row = (row + [""] * width)[:width]
        numbers.append(number)
        yield row


def _columns(rows: Iterator[list[str]], width: int) -> list[pa.ChunkedArray]:
    height = max(_BLOCK // width, 256)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    total = 0
    while cells := list(chain.from_iterable(islice(rows, height))):
        total += len(cells) // width
        check_size(total, width)
        order = np.arange(len(cells)).reshape(-1, width).T.ravel()
        block, length = pa.array(cells, pa.string()).take(order), len(cells) // width
        for i, column in enumerate(chunks):
            column.append(block.slice(i * length, length))
    return [pa.chunked_array(column) for column in chunks]


def _rows_as_columns(rows: Iterator[list[str]], width: int) -> list[pa.ChunkedArray]:
    columns: list[pa.ChunkedArray] = []
    for row in rows:
        check_size(width, len(columns) + 1, "is --transpose right for this file?")
        columns.append(pa.chunked_array([row], pa.string()))
    return columns
