"""Find the column that tells the time, and read it."""

import calendar
import re
import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.data import cells
from spinfer.data.table import Table
from spinfer.data.times import periods
from spinfer.data.wording import flag

TIME_WORDS = {"date", "datetime", "time", "timestamp", "t", "step", "bin", "frame", "beep"}
CALENDAR = ("year", "quarter", "month", "day", "hour", "minute", "second")
CLOCK_TIME = r"\d+:\d\d"
_OFFSET = r"(?<=\d\d:\d\d)([:.\d]*) ?(?:Z|UTC|[-+]\d\d:?\d\d)$"


class Clock(NamedTuple):
    columns: list[str]
    times: Array  # NaN where a row has none
    dated: bool = False  # by the calendar, and not a mere count
    weekdays: bool = False  # the times are in working days

    @property
    def name(self) -> str:
        return ", ".join(self.columns)

    @property
    def disorder(self) -> tuple[int, float]:
        """How many steps fail to run the main way, and then the longest step."""
        steps = np.nan_to_num(np.diff(self.times))
        return int(min((steps <= 0).sum(), (steps >= 0).sum())), np.abs(steps).max(initial=0)


def find(table: Table, names: list[str], ignored: set[str]) -> Clock | None:
    """The most orderly clock among these columns.

    Year, month and day make one clock, even if some of them (but not all) are `ignored`.
    """
    parts = [name for name in names if name.casefold() in CALENDAR]
    timed = [name for name in names if parts == [name] or _looks_timed(table, name)]
    clocks = [*(of_column(table, name) for name in timed), _of_calendar(table, parts)]
    if parts and ignored:
        clocks.append(_of_calendar(table, [n for n in table.names if n in parts or n in ignored]))
    if not any(clocks) and any(len(table.unique(name)) == len(table) for name in timed):
        raise ValueError(
            f"column {timed[0]!r} cannot be read as times, so the order of the rows is unknown; "
            f"write dates as 2019-12-31, or add {flag('exclude', timed[0])} if the oldest is first"
        )
    return min(filter(None, clocks), key=lambda clock: clock.disorder, default=None)


def _looks_timed(table: Table, name: str) -> bool:
    is_period = periods.numbered(pd.Index([table.first(name)])) is not None
    return is_period or is_dated(table, name) or bool(TIME_WORDS & set(cells.words(name)))


def is_dated(table: Table, name: str) -> bool:
    """Whether the column starts with a date or a clock time."""
    return cells.kind(table.first(name)) == "date"


def _of_calendar(table: Table, names: list[str]) -> Clock | None:
    """From a year with a month and a day, or with a month or a quarter alone."""
    columns = [name for name in names if name.casefold() in CALENDAR]
    parts = {name.casefold(): table.frame[name].astype(str).str.strip() for name in columns}
    if parts.keys() >= {"year", "month", "day"}:
        months = {month: str(i) for i, month in enumerate(periods.MONTHS, 1)}
        parts["month"] = parts["month"].str[:3].str.casefold().replace(months)
        parts.pop("quarter", None)
        numbers = pd.DataFrame(parts).apply(pd.to_numeric, errors="coerce")
        return _of_dates(columns, pd.DatetimeIndex(pd.to_datetime(numbers, errors="coerce")))
    period = "month" if "month" in parts else "quarter"
    if not parts.keys() >= {"year", period}:
        return None
    lettered = parts[period].str.replace(r"^(\d+)$", period[0] + r"\1", regex=True)  # m12 or q4
    times = periods.numbered(pd.Index(parts["year"] + " " + lettered))
    return None if times is None else Clock(columns, times, dated=True)


def of_column(table: Table, name: str) -> Clock | None:
    """The column's periods, dates or numbers, if it has them."""
    positions, texts = _texts(table, name)
    if (numbers := periods.numbered(texts)) is not None:
        return Clock([name], numbers[positions], dated=True)
    if (dates := dates_of(table, name)) is not None:
        return _of_dates([name], dates)
    try:
        return Clock([name], table.numbers(name).astype(float))
    except ValueError:
        return None


def dates_of(table: Table, name: str) -> pd.DatetimeIndex | None:
    """The column's dates. Of day or month first, and local time or UTC, the most orderly wins."""
    if (dates := serial_dates(table, name)) is not None:
        return dates
    positions, texts = _texts(table, name)
    given = texts[texts != ""]
    if given.empty:
        return None
    compact = given.str.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d").all()
    if not compact and cells.kind(given[0]) != "date":
        return None
    readings = _readings(texts)
    if re.search(_OFFSET, given[0]):
        readings = _readings(texts.str.replace(_OFFSET, r"\1", regex=True)) + readings
    best = min(readings, key=lambda dates: _of_dates([name], dates).disorder, default=None)
    return None if best is None else best[positions]


def serial_dates(table: Table, name: str) -> pd.DatetimeIndex | None:
    """A spreadsheet's counts of days, in a column named as dates, if they lie in 1927 to 2119."""
    if not {"date", "datetime"} & set(cells.words(name)):
        return None
    try:
        days = table.numbers(name).astype(float)
    except ValueError:
        return None
    if np.isnan(days).all() or (days < 10_000).any() or (days > 80_000).any():
        return None
    return pd.to_datetime(days, unit="D", origin="1899-12-30").round("ms")


def _readings(texts: pd.Index) -> list[pd.DatetimeIndex]:
    """The dates in universal time: as ISO writes them, or else with the month and the day first."""
    if texts.str.contains("[A-Za-z]{3}").any():
        # pandas takes the format from the first date, and May could be a short name or a long one.
        for short, month in zip(periods.MONTHS, calendar.month_name[1:], strict=True):
            texts = texts.str.replace(rf"(?i){short}[a-z]*\.?", month, regex=True)

    def reading(**how: object) -> list[pd.DatetimeIndex]:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            dates = pd.to_datetime(texts, errors="coerce", utc=True, **how)
        return [dates.tz_localize(None)] if (dates.notna() | (texts == "")).all() else []

    return reading(format="ISO8601") or reading(dayfirst=False) + reading(dayfirst=True)


def seconds(
    table: Table, name: str, na: Iterable[str] | None, origin: pd.Timestamp | None = None
) -> tuple[Array, pd.Timestamp | None] | None:
    """A column of dates or clock times, as seconds since `origin` or the first day's midnight.

    Events need not be in order, so nothing tells the day from the month unless the dates do.
    """
    if not any(cells.kind(cell) == "date" for cell in table.frame[name].iloc[:100].dropna()):
        return None
    positions, texts = _texts(table, name, na)
    given = texts[texts != ""]
    if given.str.fullmatch(r"\d+:\d\d:\d\d(\.\d*)?").all():
        times = (pd.to_timedelta(texts) / pd.Timedelta("1s")).to_numpy()[positions]
        if (np.diff(times) < -12 * 3600).any():
            raise ValueError(f"the times in {name!r} may pass midnight; add the date to each")
        return times, None
    if re.match(CLOCK_TIME, given[0]) or not (readings := _readings(texts)):
        raise ValueError(
            f"column {name!r} cannot be read as times; write them all like 2024-03-01 14:05:09"
        )
    origins = [origin or dates.min().normalize() for dates in readings]
    first, *others = (
        ((dates - start) / pd.Timedelta("1s")).to_numpy()
        for dates, start in zip(readings, origins, strict=True)
    )
    if others and not np.array_equal(first, others[0], equal_nan=True):
        raise ValueError(
            f"the dates in {name!r}, such as {given[0]!r}, may have the day or the month first; "
            "write them like 2024-03-01 14:05:09"
        )
    return first[positions], origins[0]


def _texts(table: Table, name: str, na: Iterable[str] | None = None) -> tuple[Array, pd.Index]:
    """As `Table.distinct`, with the cells as text, which is empty for a missing value."""
    positions, found = table.distinct(name)
    texts = found.astype("string").fillna("").str.strip()
    return positions, texts.where(~texts.str.casefold().isin(cells.missing(na)), "")


def _of_dates(columns: list[str], dates: pd.DatetimeIndex) -> Clock:
    """Days since 1970, or working days if no date falls on a weekend, as with prices."""
    days = (dates.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    # Weeks start on Monday or on Sunday, and 1970 began 3 or 4 days later.
    for weekend, offset in (((5, 6), 3), ((4, 5), 4)):
        if not dates.day_of_week.isin(weekend).any():
            weekends = np.floor((days + offset) / 7)
            return Clock(columns, days - 2 * weekends, dated=True, weekdays=True)
    return Clock(columns, days, dated=True)
