"""Files of SPSS, Stata and SAS, with their value labels and their declared missing values."""

import re
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import pandas as pd

from spinfer.data import cells
from spinfer.data.files import frames
from spinfer.data.options import Reading
from spinfer.data.table import Table, Variable, label

FORMATS = {  # each is read by the function of pyreadstat that is named after it
    **{".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta"},
    **{".sas7bdat": "sas7bdat", ".xpt": "xport"},
}
# Formats of dates in SPSS and SAS that pyreadstat would leave as numbers.
_DATES = "MOYR QYR WKYR MONYY YYMON YYMM MMYY YYQ YYQR WORDDATE WORDDATX JULIAN NLDATE"
_IN_A_YEAR = {"h": 2, "q": 4, "m": 12, "w": 52}  # Stata's periods


class Column(NamedTuple):
    values: pd.Series
    labels: Mapping[Any, str] = {}
    missing: Iterable[tuple[Any, Any]] = ()  # ranges, both ends included


def library(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError:
        raise ValueError(f"this kind of file needs a reader; run: pip install {name}") from None


def read(options: Reading) -> Table:
    readstat, form = library("pyreadstat"), FORMATS[options.file.suffix.lower()]
    settings: dict[str, Any] = {"extra_date_formats": _DATES.split()}
    if form != "por":
        settings["encoding"] = options.encoding
    if keeps_missing := form not in ("por", "xport"):
        settings["user_missing"] = True
    if form == "xport" and options.file.stat().st_size % 80:  # it has no count of rows to check
        raise OSError("it ends within a record")
    frame, meta = _apart(getattr(readstat, f"read_{form}"), options.file, **settings)
    formats = _catalogue(readstat, options)
    columns = {}
    for name, (_, values) in zip(meta.column_names, frame.items(), strict=True):
        shown_as = meta.original_variable_types[name] or ""
        labels = meta.variable_value_labels.get(name) or formats.get(_without_width(shown_as), {})
        missing = [(ends["lo"], ends["hi"]) for ends in meta.missing_ranges.get(name, ())]
        if letters := meta.missing_user_values.get(name):
            dotted = {letter: f".{letter}" for letter in letters}
            values = values.replace(dotted)
            labels = {dotted.get(value, value): text for value, text in labels.items()}
            missing += [(value, value) for value in dotted.values()]
        columns[name] = Column(_stata_dates(values, shown_as), labels, missing)
    return tabulate(columns, options, () if keeps_missing else ["any declared in the file"])


def _apart(read: Callable[..., Any], path: Path, **settings: Any) -> Any:
    """Read in a process of its own, since one damaged byte can crash the library's C code."""
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        try:
            return pool.submit(read, path, **settings).result()
        except BrokenExecutor:
            raise OSError("its reader crashed") from None
        except Exception as error:
            undecoded = isinstance(error, UnicodeError) or "encoding" in str(error)
            raise UnicodeError() if undecoded else OSError(str(error)) from None


def tabulate(columns: dict[str, Column], options: Reading, blanked: Iterable[str] = ()) -> Table:
    """`blanked` describes the missing values that the library has made empty cells already.

    The others become `cells.DECLARED`, so that they stay missing when an empty cell is down.
    """
    rows = max((len(column.values) for column in columns.values()), default=0)
    frames.check_shape(rows, len(columns), options)
    na, values, about = set(map(cells.code, options.na or ())), {}, {}
    for name, (column, given, ranges) in columns.items():
        labels = {cells.code(value): label(text) for value, text in given.items() if label(text)}
        about[name] = variable = Variable(labels, set(blanked))
        missing = [
            value
            for value in (column.dropna().unique() if labels or ranges else ())
            if any(_within(value, *ends) for ends in ranges) or na & variable.spellings(value)
        ]
        variable.missing.update(variable.describe(cells.code(value)) for value in missing)
        if missing:
            column = column.astype(object).mask(column.isin(missing), cells.DECLARED)
        values[name] = column.astype("category") if missing else column.infer_objects()
    return frames.of_frame(pd.DataFrame(values, copy=False), options, about)


def _within(value: Any, low: Any, high: Any) -> bool:
    return bool(value == low if isinstance(low, str) else low <= value <= high)


def _catalogue(readstat: ModuleType, options: Reading) -> dict[str, dict[Any, str]]:
    """The labels of each of SAS's formats. pyreadstat's own join misses a format with a width."""
    formats: dict[str, dict[Any, str]] = {}
    for path in options.catalogues():
        try:
            _, meta = _apart(readstat.read_sas7bcat, path, encoding=options.encoding)
        except OSError as error:
            raise ValueError(
                f"its labels in {path.name} cannot be read ({error}); move that file away to fit "
                "by the codes"
            ) from None
        formats |= meta.value_labels
    return {_without_width(name): labels for name, labels in formats.items()}


def _without_width(sas_format: str) -> str:
    return sas_format.rstrip("0123456789.").upper()


def _stata_dates(values: pd.Series, shown_as: str) -> pd.Series:
    """Stata counts from 1960. pyreadstat converts only its few commonest formats of dates."""
    if not (match := re.match(r"%-?(?:t([cCdhqmw])|d)", shown_as)):
        return values
    step = (match[1] or "d").lower()

    def date(count: Any) -> Any:
        if not isinstance(count, int | float):
            return count
        if step in _IN_A_YEAR:
            years, part = divmod(int(count), _IN_A_YEAR[step])
            return f"{1960 + years}{step}{part + 1}"
        return pd.Timestamp("1960") + pd.Timedelta(count, "D" if step == "d" else "ms")

    return values.astype(object).map(date, na_action="ignore")
