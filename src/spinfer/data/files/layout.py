"""Tell from the first rows of a table how it was laid out: separator, title, header, decimals."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise, zip_longest

from spinfer.data.cells import MARKS, code, kind

Row = Sequence[str]
_COLUMNS_SEEN = 200
_MOST_HEADERS = 4
_DATE_AND_TIME = r"\b\d{1,4}[-/.]\d\d?[-/.]\d{1,4} \d\d?:[\d:.]+(?: [AP]M)?"


def separator(lines: Sequence[str]) -> str:
    """The separator that splits the most lines into equally many cells."""
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    lines = [re.sub(_DATE_AND_TIME, "date", line) for line in lines]  # its spaces separate nothing

    def agreement(candidate: str) -> int:
        rows = csv.reader(lines, delimiter=candidate, skipinitialspace=True)
        try:
            return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        except csv.Error:  # a long line that this candidate does not split
            return 0

    # On a tie the comma loses, because it may be a decimal mark.
    best = max("\t;|,", key=agreement)
    return next((mark for mark in (best, " ") if agreement(mark) >= len(lines) / 2), ",")


def usual_width(rows: Sequence[Row]) -> int:
    # On a tie the later rows win: titles come first.
    return Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]


def title_rows(rows: Sequence[Row]) -> int:
    """How many rows come before the header, or before the data if there is none."""
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    wordy = [all(kind(cell) == "text" for cell in cells[:_COLUMNS_SEEN]) for cells in filled]
    most = max(map(len, filled[len(rows) // 2 :]))
    longest_above = 0
    for i, cells in enumerate(filled[:-1]):
        if cells and cells[0].startswith("#"):
            continue
        # The fullest row so far, of words that never recur, above values: surely the header.
        fullest = len(cells) > longest_above and len(cells) >= most - 1
        below = chain.from_iterable(filled[i + 1 :])
        if fullest and wordy[i] and not wordy[i + 1] and set(cells).isdisjoint(below):
            return i
        longest_above = max(longest_above, len(cells))
    top = next((i for i, row in enumerate(rows) if not _is_title(row, most)), len(rows) - 1)
    # A header may be mostly blank, as when a question with several columns is named once.
    above = filled[top - 1] if top and len(rows[top - 1]) == len(rows[top]) else []
    if len(above) > 1 and not above[0].startswith("#") and not header_rows(rows[top:]):
        return top - 1
    return top


def _is_title(row: Row, most: int) -> bool:
    """Whether a row is too empty for a table with `most` cells a row, and is not data with gaps."""
    cells = [cell for cell in row if cell.strip()]
    if not cells or (cells[0].startswith("#") and len(cells) < most):
        return True
    if len(cells) == most - 1 and not row[0].strip():  # a header with no name for the row labels
        return False
    return 2 * len(cells) <= most and kind(cells[-1]) in ("text", "date")


def header_rows(rows: Sequence[Row]) -> int:
    """How many rows at the top are a header: all that have words where the rest have values."""
    body = rows[min(_MOST_HEADERS, len(rows) - 1) :]
    columns = zip_longest(*(row[:_COLUMNS_SEEN] for row in body), fillvalue="")
    kinds = [set(map(kind, set(column))) - {"missing"} for column in columns]
    valued = [i for i, found in enumerate(kinds) if found and "text" not in found]
    height = 0
    for row in rows[: len(rows) - len(body)]:
        cells = [row[i] for i in valued if i < len(row) and kind(row[i]) != "missing"]
        # A word is a name; a lone mark such as ? or . is a missing value.
        if not cells or not all(kind(c) == "text" and any(map(str.isalpha, c)) for c in cells):
            break
        height += 1
    # Above a single column of values, a word may as well be a faulty cell.
    return height if height > 1 and len(valued) > 1 else int(_has_header(rows))


def joined(header: Sequence[Row]) -> tuple[list[str], int]:
    """The names, from as many rows as it takes to tell them apart, and the rows left unused."""
    names, *lower = ([cell.strip() for cell in row] for row in header)
    if lower and not any(lower[-1][1:]):  # as pandas names the column of row labels
        corner = lower.pop()[0]
        names, lower = [corner, *names[1:]], [["", *row[1:]] for row in lower]
    # Only the column of row labels may go without a name.
    while lower and len(set(names) - {""}) < len(names if names[0] else names[1:]):
        names = [f"{a} {b}".strip() for a, b in zip(names, lower.pop(0), strict=True)]
    return names, len(lower)


def _has_header(rows: Sequence[Row]) -> bool:
    """Whether the first row is unlike those below it."""
    first = rows[0][:_COLUMNS_SEEN]
    below = zip_longest(*(row[:_COLUMNS_SEEN] for row in rows[1:]), fillvalue="")
    columns = [{code(cell) for cell in column} for column in below]
    if not columns:
        return any(kind(cell) == "text" for cell in first)
    numbers, values = [], set()
    for cell, column in zip(first, columns, strict=False):
        kinds = {kind(entry) for entry in column} - {"missing"}
        if kind(cell) in ("text", "date") and kinds and not kinds & {kind(cell), "text"}:
            return True
        if kind(cell) == "value":
            numbers.append(code(cell))
            values |= {entry for entry in column if kind(entry) != "missing"}
    if not numbers:
        recurs = any(code(c) in column for c, column in zip(first, columns, strict=False) if c)
        return any(kind(cell) == "text" for cell in first) and not recurs
    return _are_names(numbers, values)


def _are_names(numbers: list[str], values: set[str]) -> bool:
    """Whether numbers name their columns: 0, 1, 2, ..., or unit numbers above binary data."""
    if len(set(numbers)) < len(numbers) or not all(map(str.isdecimal, numbers)):
        return False
    consecutive = all(int(b) == int(a) + 1 for a, b in pairwise(numbers))
    if consecutive and len(numbers) > 2:
        return True
    return len(numbers) > 1 and len(values) <= 3 and not set(numbers) <= values | {"0", "1"}


def decimal_mark(rows: Sequence[Row]) -> str | None:
    """`point` or `comma`, if the numbers allow only one. 1,234 and 1.234 allow both."""
    cells = {cell.strip() for row in rows for cell in row[:_COLUMNS_SEEN]}
    telling = [cell for cell in cells if not re.fullmatch(r"[-+]?[1-9]\d?\d?[.,]\d{3}", cell)]
    marks = []
    for name, (mark, other) in MARKS.items():
        fraction = re.compile(rf"[-+]?\d*([{other}\s]\d{{3}})*[{mark}]\d+([eE].\d+)?")
        if any(map(fraction.fullmatch, telling)):
            marks.append(name)
    return marks[0] if len(marks) == 1 else None
