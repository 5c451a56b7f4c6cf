"""Rows of text, from a text file or a sheet, to a table."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa

from spinfer.core.arrays import listed
from spinfer.data.cells import kind
from spinfer.data.files import layout
from spinfer.data.limits import MAX_UNITS, check_size
from spinfer.data.options import Reading
from spinfer.data.table import Table, column_names, find
from spinfer.data.wording import counted

NumberedRow = tuple[int, list[str]]
HEAD = 100  # the rows from which the layout is told
_WORTH_PACKING = 1000  # rows


class Block(Protocol):
    """More of a file, as rows or, faster, as columns if it allows that."""

    def rows(self) -> Iterator[NumberedRow]: ...

    def columns(self, width: int) -> tuple[range, list[pa.Array]] | None: ...


def read_workbook(options: Reading) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        # Its notice is about merged cells, which are not used.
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
    table = tabulate(list(islice(rows, options.skip_rows, None)), iter(()), options, "row")
    others = [f"every sheet but {sheets[0].name}"] if len(names) > 1 else []
    return replace(table, notes=(*others, *table.notes))


def tabulate(rows: list[NumberedRow], rest: Iterator[Block], options: Reading, place: str) -> Table:
    """Find the table in the first rows, which come with their numbers, and add the rest to it."""
    if not any(cell.strip() for _, row in rows for cell in row):
        raise ValueError("the file is empty")
    if len(rows) == 1 and len(rows[0][1]) > MAX_UNITS and not options.transpose:
        rows = _folded(*rows[0])
    titles = layout.title_rows([row for _, row in rows[:HEAD]]) if options.skip_rows is None else 0
    notes = [f"{counted(titles, place)} above the table (a title)"] if titles else []
    rows = rows[titles:]
    width = layout.usual_width([row for _, row in rows[:HEAD]])
    first = rows[0][1]
    first[0] = first[0].removeprefix("# ")  # as NumPy writes a header
    ragged = options.holds_spikes  # trains of spikes differ in length
    labelled = len({row[0] for _, row in rows}) == len(rows)
    if len(first) == width - 1 and labelled and not (ragged and options.transpose):
        first.insert(0, "")  # as R writes one, above row names

    if options.transpose:
        every = chain(rows, chain.from_iterable(block.rows() for block in rest))
        columns, top = _turned(every if ragged else _even(every, width, place))
        place = "column"
    else:
        width = max(width, len(first)) if ragged else width
        check_size(0, width, "if each row is a unit, add --transpose")
        rows = list(_even(rows, width, place, ragged))
        top = [row for _, row in rows[:HEAD]]

    height = 0 if options.header is False else layout.header_rows(top)
    if options.header:
        height = max(height, 1)
    header, unused = layout.joined(top[:height]) if height else ([""] * len(top[0]), 0)
    if unused:
        notes.append(f"{counted(unused, place)} under the names (more of the header)")
    names = column_names(header)
    if options.transpose:
        cells = [pd.arrays.ArrowExtensionArray(column[height:]) for column in columns]
        index: pd.Index = pd.RangeIndex(height + 1, len(columns[0]) + 1)
    else:
        blocks = (
            block.columns(width) or _split(_even(block.rows(), width, place, ragged), width)
            for block in rest
        )
        cells, index = _stacked(chain([_split(rows[height:], width)], blocks), width)
    frame = pd.DataFrame(dict(zip(names, cells, strict=True)), index, copy=False)
    return Table(frame, place, options.decimal or layout.decimal_mark(top[height:]), tuple(notes))


def _folded(number: int, cells: list[str]) -> list[NumberedRow]:
    """The rows of a table whose line breaks are lost: the names tell how long a row is."""
    width = len(list(takewhile(lambda cell: kind(cell) == "text", cells)))
    if width and len(cells) % width == 1 and not cells[-1]:  # a separator ends the line
        cells = cells[:-1]
    if not width or len(cells) % width:
        raise ValueError(
            f"the file is a single line of {len(cells):,} cells, so its line breaks are lost; save "
            "it again with one line a row or, for spike times, one line (unit, time) a spike"
        )
    return [(number, cells[i : i + width]) for i in range(0, len(cells), width)]


def _even(
    rows: Iterable[NumberedRow], width: int, place: str, ragged: bool = False
) -> Iterator[NumberedRow]:
    """The rows, all of one width."""
    for number, row in rows:
        if len(row) != width:
            if row[0].startswith("#"):
                continue
            # Blank cells may be cut off, and a blank row or a short train padded.
            must_be_blank = row[width:] if ragged or len(row) > width else row
            if any(cell.strip() for cell in must_be_blank):
                raise ValueError(
                    f"{place} {number} has {counted(len(row), 'cell')} where most have {width}; "
                    "correct or delete it (--sep names the separator, --skip-rows skips a title)"
                )
            row = (row + [""] * width)[:width]
        yield number, row


def _split(rows: Iterable[NumberedRow], width: int) -> tuple[Sequence[int], list[pa.Array]]:
    numbers, cells = [], []
    for number, row in rows:
        numbers.append(number)
        cells += row
    return numbers, [pa.array(cells[i::width], pa.string()) for i in range(width)]


def _stacked(
    blocks: Iterable[tuple[Sequence[int], list[pa.Array]]], width: int
) -> tuple[list[Any], pd.Index]:
    """Whole columns. One with few distinct cells takes a byte or two a cell."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    places, packed, total = [], np.ones(width, bool), 0
    for numbers, columns in blocks:
        if not numbers:
            continue
        check_size(total := total + len(numbers), width)
        unbroken = numbers[-1] - numbers[0] == len(numbers) - 1
        places.append(pd.RangeIndex(numbers[0], numbers[-1] + 1) if unbroken else pd.Index(numbers))
        for i, column in enumerate(columns):
            if packed[i] and len(column) > _WORTH_PACKING:
                coded = column.dictionary_encode()
                if len(coded.dictionary) <= min(len(column) // 4, 2**15):
                    small = pa.int8() if len(coded.dictionary) <= 2**7 else pa.int16()
                    column = coded.cast(pa.dictionary(small, pa.string()))
                else:
                    packed[i] = False
            chunks[i].append(column)

    cells = []
    for i in range(width):
        parts, chunks[i] = chunks[i], []  # so that each column is freed in turn
        if packed[i] and total > _WORTH_PACKING:
            common = pa.dictionary(pa.int32(), pa.string())
            parts = [part.dictionary_encode().cast(common) for part in parts]
            cells.append(pa.chunked_array(parts).to_pandas().array)
        else:
            texts = pa.chunked_array([part.cast(pa.string()) for part in parts], pa.string())
            cells.append(pd.arrays.ArrowExtensionArray(texts))
    return cells, places[0].append(places[1:]) if places else pd.RangeIndex(0)


def _turned(rows: Iterable[NumberedRow]) -> tuple[list[pa.ChunkedArray], list[Sequence[str]]]:
    """Each row as a column, all padded to one length, and the first rows of that table."""
    columns: list[pa.Array] = []
    for _, row in rows:
        check_size(len(row), len(columns) + 1, "is --transpose right for this file?")
        columns.append(pa.array(row, pa.string()))
    length = max(map(len, columns))
    blanks = pa.repeat("", length)
    padded = [pa.chunked_array([column, blanks[len(column) :]]) for column in columns]
    return padded, list(zip(*(column[:HEAD].to_pylist() for column in padded), strict=True))
