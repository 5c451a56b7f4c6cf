"""Tell from the first rows of a table how it was laid out: separator, title, header, decimals."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from spinfer.data.cells import code, kind

Row = Sequence[str]
_COLUMNS_SEEN = 200


def separator(lines: Sequence[str]) -> str:
    """The separator that splits the most lines into equally many cells."""
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines

    def agreement(candidate: str) -> int:
        rows = csv.reader(lines, delimiter=candidate, skipinitialspace=True)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    # On a tie the comma loses, because it may be a decimal mark.
    best = max("\t;|,", key=agreement)
    if 2 * agreement(best) < len(lines) <= 2 * agreement(" "):
        return " "
    return best if 2 * agreement(best) >= len(lines) else ","


def usual_width(rows: Sequence[Row]) -> int:
    # On a tie the later rows win: titles come first.
    return Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]


def title_rows(rows: Sequence[Row]) -> int:
    """How many rows come before the header, or before the data if there is none."""
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    most = max(map(len, filled[len(rows) // 2 :]))
    for i, row in enumerate(rows[:-1]):
        cells, below = filled[i], filled[i + 1]
        if not cells:
            continue
        if cells[0].startswith("#") and (len(cells) < most or "".join(below[:1]).startswith("#")):
            continue
        names_follow = len(below) > len(cells) and all(kind(cell) == "text" for cell in below)
        # A header may lack a name for the row labels, and no more.
        corner = len(cells) == most - 1 and (not row[0].strip() or len(cells) > 1)
        sparse = 2 * len(cells) <= most or names_follow
        if corner or not sparse or kind(cells[-1]) in ("value", "missing"):
            return i
    return len(rows) - 1


def has_header(rows: Sequence[Row]) -> bool:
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
    counting = [int(number) - i for i, number in enumerate(numbers)]
    if len(numbers) > 2 and len(set(counting)) == 1:
        return True
    return len(numbers) > 1 and len(values) <= 3 and not set(numbers) <= values | {"0", "1"}


def decimal_mark(rows: Sequence[Row]) -> str:
    """`comma` if some number needs it and none has a point. 1,234 alone settles nothing."""
    cells = {cell.strip() for row in rows for cell in row[:_COLUMNS_SEEN]}
    commas = [cell for cell in cells if re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", cell)]
    certain = any(not re.fullmatch(r"[-+]?[1-9]\d?\d?,\d{3}", cell) for cell in commas)
    points = any(re.fullmatch(r"[-+]?\d*\.\d+", cell) for cell in cells)
    return "comma" if certain and not points else "point"
