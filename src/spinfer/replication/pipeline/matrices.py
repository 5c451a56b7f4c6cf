"""A user's matrix of couplings, from a text file or NumPy's.

Snakemake reads it as it parses, to learn N. So this does without `spinfer.data`, and its pandas.
"""

import csv
import math
from functools import cache
from pathlib import Path


@cache
def read(name: str) -> list[list[float]]:
    """A square matrix. Labels above its columns and before its rows are left out."""
    path = Path(name)
    if not path.is_file():
        raise ValueError(f"there is no file {name}")
    rows = _saved_by_numpy(path) if path.suffix == ".npy" else _cells(path)
    above, before = [], []
    if rows and _fault(rows) and _are_labels(rows[0]):
        above, *rows = rows
    if rows and _fault(rows) and _are_labels([row[0] for row in rows]):
        before, rows = [row[0] for row in rows], [row[1:] for row in rows]
    if fault := _fault(rows):
        raise ValueError(f"{name} must hold a square matrix of finite numbers, but {fault}")
    above = above[-len(rows) :]  # less the corner
    if above != before and sorted(above) == sorted(before):
        raise ValueError(f"{name} has its rows and columns in different orders; sort them alike")
    return [list(map(_number, row)) for row in rows]


def _cells(path: Path) -> list[list[str]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as CSV, or as .npy") from None
    lines = [line.rstrip(" \t,;") for line in text.splitlines()]
    lines = [line for line in lines if line and line[0] != "#"]
    for mark in "\t;,":
        if lines and mark in lines[-1]:
            return list(csv.reader(lines, delimiter=mark))
    return [line.split() for line in lines]


def _saved_by_numpy(path: Path) -> list[list[str]]:
    import numpy as np

    try:
        matrix = np.load(path)
    except ValueError, EOFError:
        return []
    return matrix.astype(str).tolist() if matrix.ndim == 2 else []


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _fault(rows: list[list[str]]) -> str:
    """What keeps these rows from being a square matrix, if anything."""
    for place, row in enumerate(rows, 1):
        if bad := [cell for cell in row if not math.isfinite(_number(cell))]:
            return f"row {place} has {bad[0]!r}"
        if len(row) != len(rows):
            return f"row {place} of {len(rows)} has {len(row)} numbers"
    return "" if rows else "it has none"


def _are_labels(cells: list[str]) -> bool:
    """Names, or a count from 0 or 1."""
    numbers, n = list(map(_number, cells)), len(cells)
    return any(map(math.isnan, numbers)) or numbers in ([*range(n)], [*range(1, n + 1)])
