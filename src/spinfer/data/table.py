"""A table as the file had it, and its columns read as labels or as numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from spinfer.core.arrays import listed
from spinfer.data import cells
from spinfer.data.wording import flag
from spinfer.progress import track

_CHUNK = 2**20  # cells
_TOP = 100  # rows


class Variable(NamedTuple):
    """What a survey's file says of a column: each code's label, and what was taken as missing."""

    labels: dict[str, str]
    missing: set[str]

    def describe(self, code: str) -> str:
        return f"{code} ({self.labels[code]})" if code in self.labels else code

    def name(self, cell: object) -> str:
        """The cell's label or, if it has none, the cell itself."""
        return (self.labels and self.labels.get(cells.code(cell))) or label(cell)

    def spellings(self, cell: object) -> set[str]:
        """The codes by which an option may name the cell."""
        return {cells.code(label(cell)), cells.code(self.name(cell))}


@dataclass(frozen=True)
class Table:
    """Named columns. The frame's index tells where each row is in the file, as a `place`."""

    frame: pd.DataFrame
    place: str = "row"
    decimal: str | None = None  # if unknown, a point, and no marks for thousands
    notes: tuple[str, ...] = ()  # what was left out of the file
    about: Mapping[str, Variable] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    def __len__(self) -> int:
        return len(self.frame)

    def at(self, name: str, row: int) -> str:
        return f"{name!r} at {self.place} {self.frame.index[row]}"

    def refuse(self, name: str, faulty: np.ndarray, fault: str) -> None:
        """Stop at the first faulty cell of a column, if there is one."""
        if faulty.any():
            raise ValueError(f"{self.at(name, int(faulty.argmax()))} {fault}")

    def first(self, name: str) -> str:
        """The first of the column's top cells that is not missing."""
        texts = (str(cell).strip() for cell in self.frame[name].array[:_TOP] if pd.notna(cell))
        return next((text for text in texts if cells.kind(text) != "missing"), "")

    def take(self, rows: np.ndarray | slice) -> Self:
        if isinstance(rows, np.ndarray) and rows.dtype == bool and rows.all():
            return self  # and no copy of a large table
        return replace(self, frame=self.frame.iloc[rows])

    def only(self, names: list[str]) -> Self:
        return replace(self, frame=self.frame[list(dict.fromkeys(names))])

    def find(self, name: str) -> str:
        """The column of this name, in any letter case."""
        return find(name, self.names, "column")

    def variable(self, name: str) -> Variable:
        return self.about.get(name) or Variable({}, set())

    def unique(self, name: str) -> Any:
        """The column's distinct cells, in order of appearance."""
        return self.frame[name].unique()

    def distinct(self, name: str) -> tuple[np.ndarray, pd.Index]:
        """Each row's position among the column's distinct cells, and those cells."""
        positions, found = pd.factorize(self.frame[name], use_na_sentinel=False)
        if isinstance(found, pd.CategoricalIndex):
            found = pd.Index(np.asarray(found))
        return positions.astype(np.int32), found

    def blank(self, name: str) -> np.ndarray:
        column = self.frame[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            spaces = column.cat.categories.astype(str).str.strip() == ""
            return np.r_[spaces, True][column.cat.codes]
        blank = column.isna()
        if not pd.api.types.is_numeric_dtype(column):
            blank |= column.astype("string").str.strip() == ""
        return blank.to_numpy(bool)

    def labels(self, name: str) -> pd.Categorical:
        """The column as names in any letter case, each as it was first spelled. `NA` is a name."""
        positions, found = self.distinct(name)
        spellings: dict[str, str] = {}
        texts = map(self.variable(name).name, found)
        merged = [spellings.setdefault(text.casefold(), text) for text in texts]
        return pd.Categorical(merged, list(spellings.values()))[positions]

    def complete_labels(self, name: str) -> pd.Categorical:
        labels = self.labels(name)
        self.refuse(name, labels == "", "is empty; fill it in or delete the row")
        return labels

    def check_constant(self, name: str, sets: np.ndarray, noun: str) -> None:
        fault = f"differs from other lines of its {noun}"
        cure = f"name a column that has one value for each {noun}"
        self.refuse(name, differs(self.labels(name), sets), f"{fault}; {cure}")

    def known_numbers(self, name: str) -> np.ndarray | None:
        """The numbers that are not missing, or None if the column holds anything else."""
        try:
            numbers = self.numbers(name)
        except ValueError:
            return None
        return numbers[~np.isnan(numbers)]

    def numbers(self, name: str, na: Iterable[str] | None = None) -> np.ndarray:
        """The column as floats, with NaN for a missing value."""
        column = self.frame[name]
        missing = cells.missing(na)
        if pd.api.types.is_numeric_dtype(column):
            # Widened, a float32 0.7 would fall below the 0.7 that the user means.
            dtype = np.float32 if column.dtype == np.float32 else np.float64
            numbers = column.to_numpy(dtype, na_value=np.nan, copy=True)
        elif isinstance(column.dtype, pd.CategoricalDtype):
            positions, found = self.distinct(name)
            numbers = self._parse(name, found, missing)[positions]
        else:
            numbers = np.empty(len(column))
            for start in track(range(0, len(column), _CHUNK), "Reading numbers"):
                part = slice(start, start + _CHUNK)
                numbers[part] = self._parse(name, column.iloc[part], missing)
        coded = [float(code) for code in missing if re.fullmatch(cells.NUMBER, code)]
        numbers[np.isin(numbers, np.array(coded, numbers.dtype))] = np.nan
        self.refuse(name, np.isinf(numbers), "is infinite; correct it or leave it empty")
        return numbers

    def _parse(self, name: str, found: pd.Index | pd.Series, missing: frozenset[str]) -> np.ndarray:
        texts = pa.array(found.astype("string").fillna(""), pa.string())
        if self.decimal != "comma":
            with suppress(pa.ArrowInvalid):  # plain numbers need none of what follows
                return np.asarray(texts.cast(pa.float64()))
        texts = pc.replace_substring(pc.utf8_trim_whitespace(texts), "−", "-")
        mark, other = cells.MARKS[self.decimal or "point"]
        if self.decimal:
            grouped = rf"^[-+]?[1-9]\d?\d?([{other} \x{{a0}}\x{{202f}}]\d{{3}})+([{mark}]\d*)?$"
            bare = pc.replace_substring_regex(texts, rf"[^-+\d{mark}]", "")
            texts = pc.if_else(pc.match_substring_regex(texts, grouped), bare, texts)
        pattern = "^" + cells.NUMBER.replace(r"\.", f"[{mark}]") + "$"
        valid = pc.match_substring_regex(texts, pattern)
        for cell in texts.filter(pc.invert(valid)).unique():
            if cells.code(cell.as_py()) not in missing:
                typed = found.array[pc.index(texts, cell).as_py()]
                row = int(np.argmax((self.frame[name] == typed).to_numpy(bool, na_value=False)))
                raise ValueError(f"{self.at(name, row)} {_not_a_number(cell.as_py())}")
        texts = pc.if_else(valid, pc.replace_substring(texts, mark, "."), "nan")
        return np.asarray(texts.cast(pa.float64()))


def differs(labels: pd.Categorical, sets: np.ndarray) -> np.ndarray:
    """Which rows have another label than the last row with the same number in `sets`."""
    last = np.empty(sets.max() + 1, labels.codes.dtype)
    last[sets] = labels.codes
    return np.asarray(last[sets] != labels.codes)


def _not_a_number(cell: str) -> str:
    if re.fullmatch(r"[-+]?\d+([.,\s]\d+)+", cell):
        cure = "say which mark is the decimal one, with --decimal point or --decimal comma"
    else:
        cure = f"correct it, or add {flag('na', cell)} if it means missing"
    return f"is {cell!r}, which is not a plain number; {cure}"


def label(cell: object) -> str:
    """A cell as a name, on one line; the number 3.0 is the name 3."""
    if pd.isna(cell) or cell == cells.DECLARED:
        return ""
    text = " ".join(unicodedata.normalize("NFC", str(cell)).split())
    if re.fullmatch(r"-?\d\.\d+e[-+]\d\d", text):  # as NumPy writes numbers
        return cells.code(text)
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def column_names(header: Iterable[object]) -> list[str]:
    """The names in a header, with `column 3` for a third that has none."""
    names = [label(cell) or f"column {i}" for i, cell in enumerate(header, 1)]
    if repeated := [repr(name) for name, count in Counter(names).items() if count > 1]:
        raise ValueError(
            f"more than one column is named {listed(repeated)}; rename them, or add --header no "
            "if these are data, or --skip-rows if the names are further down"
        )
    return names


def matching(pattern: str, names: Sequence[str]) -> list[str]:
    """The name itself or, failing that, those that fit it in any case, with wildcards * and ?."""
    if pattern in names:
        return [pattern]
    expression = re.escape(label(pattern)).replace(r"\*", ".*").replace(r"\?", ".")
    return [name for name in names if re.fullmatch(expression, name, re.IGNORECASE)]


def select(patterns: Iterable[str], names: Sequence[str], noun: str) -> set[str]:
    """The names that fit the patterns, each of which must fit one."""
    selected: set[str] = set()
    for pattern in patterns:
        if not (found := matching(pattern, names)):
            close = get_close_matches(pattern, names, 1)
            cure = f"did you mean {close[0]!r}?" if close else f"there are {listed(names, 12)}"
            raise ValueError(f"no {noun} is named {pattern!r}; {cure}")
        selected.update(found)
    return selected


def find(name: str, names: Sequence[str], noun: str) -> str:
    found, *others = sorted(select([name], names, noun))
    if others:
        raise ValueError(f"{name!r} fits more than one {noun}: {listed([found, *others])}")
    return found
