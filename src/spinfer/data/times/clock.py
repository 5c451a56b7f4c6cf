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
    name: str
    times: Array  # NaN where a row has none
    dated: bool = False  # by the calendar, and not a mere count
    weekdays: bool = False  # the times are in working days

    @property
    def disorder(self) -> tuple[int, float]:
        """How badly the times fail to run one way, and then how far they jump."""
        steps = np.nan_to_num(np.diff(self.times))
        return min((steps <= 0).sum(), (steps >= 0).sum()), np.abs(steps).max(initial=0)


def find(table: Table, names: list[str]) -> Clock | None:
    """The most orderly clock among these columns, of which year, month and day make one."""
    parts = {name.casefold(): name for name in names if name.casefold() in CALENDAR}
    timed = [
        name
        for name in names
        if TIME_WORDS & set(cells.words(name))
        or cells.kind(first := table.frame[name].iloc[0]) == "date"
        or periods.numbered(pd.Index([str(first).strip()])) is not None
        or list(parts.values()) == [name]
    ]
    clocks = [clock for name in timed if (clock := of_column(table, name))]
    if "year" in parts and len(parts) > 1:
        clocks += _of_calendar(table, parts)
    if not clocks and any(len(table.distinct(name)[1]) == len(table) for name in timed):
        raise ValueError(
            f"column {timed[0]!r} cannot be read as times, so the order of the rows is unknown; "
            f"write dates as 2019-12-31, or add {flag('exclude', timed[0])} if the oldest is first"
        )
    return min(clocks, key=lambda clock: clock.disorder, default=None)


def _of_calendar(table: Table, parts: dict[str, str]) -> list[Clock]:
    name, texts = ", ".join(parts.values()), table.frame[list(parts.values())].astype(str)
    texts.columns = pd.Index(parts)
    if parts.keys() >= {"month", "day"}:
        months = {month: str(i) for i, month in enumerate(periods.MONTHS, 1)}
        texts["month"] = texts["month"].str.strip().str[:3].str.casefold().replace(months)
        fields = texts.drop(columns="quarter", errors="ignore")
        numbers = fields.apply(pd.to_numeric, errors="coerce")
        return [_of_dates(name, pd.DatetimeIndex(pd.to_datetime(numbers, errors="coerce")))]
    for part in (part for part in ("month", "quarter") if part in parts):
        labels = texts[part].str.strip().str.replace(r"^(\d+)$", part[0] + r"\1", regex=True)
        numbers = periods.numbered(pd.Index(texts["year"].str.strip() + " " + labels))
        return [] if numbers is None else [Clock(name, numbers, dated=True)]
    return []


def of_column(table: Table, name: str) -> Clock | None:
    """The column's periods, dates or numbers, if it has them."""
    positions, texts = _texts(table, name)
    if (numbers := periods.numbered(texts)) is not None:
        return Clock(name, numbers[positions], dated=True)
    if (dates := dates_of(table, name)) is not None:
        return _of_dates(name, dates)
    try:
        return Clock(name, table.numbers(name).astype(float))
    except ValueError:
        return None


def dates_of(table: Table, name: str) -> pd.DatetimeIndex | None:
    """Day or month first, and local or universal time: whichever runs best."""
    positions, texts = _texts(table, name)
    blank = texts.str.casefold().isin(cells.MISSING)
    if blank.all():
        return None
    if {"date", "datetime"} & set(cells.words(name)):
        serial = pd.to_numeric(texts.to_numpy(), errors="coerce")  # as a spreadsheet counts days
        if (blank | ((serial >= 10_000) & (serial <= 80_000))).all():
            return pd.DatetimeIndex(pd.to_datetime(serial, unit="D", origin="1899-12-30"))[
                positions
            ]
    compact = texts[~blank].str.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d").all()
    if not compact and cells.kind(texts[~blank][0]) != "date":
        return None
    local = texts.str.replace(_OFFSET, r"\1", regex=True)
    zoned = local[~blank][0] != texts[~blank][0]
    readings = (_readings(local, blank) if zoned else []) + _readings(texts, blank)
    best = min(readings, key=lambda dates: _of_dates(name, dates).disorder, default=None)
    return None if best is None else best[positions]


def _readings(texts: pd.Index, blank: Array) -> list[pd.DatetimeIndex]:
    """The dates in universal time: as ISO writes them, or else with the month and the day first."""
    if texts.str.contains("[A-Za-z]{3}").any():
        # pandas takes the format from the first date, and May could be a short name or a long one.
        for short, month in zip(periods.MONTHS, calendar.month_name[1:], strict=True):
            texts = texts.str.replace(rf"(?i){short}[a-z]*\.?", month, regex=True)
    readings = []
    for how in ({"format": "ISO8601"}, {"dayfirst": False}, {"dayfirst": True}):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            dates = pd.to_datetime(texts, errors="coerce", utc=True, **how)
        if (dates.notna() | blank).all():
            readings.append(dates.tz_localize(None))
            if "format" in how:
                break
    return readings


def seconds(
    table: Table, name: str, na: Iterable[str], origin: pd.Timestamp | None = None
) -> tuple[Array, pd.Timestamp | None] | None:
    """A column of dates or clock times, as seconds since `origin` or the first day's midnight.

    Events need not be in order, so nothing tells the day from the month unless the dates do.
    """
    top = table.frame[name].iloc[:100].dropna()
    if not any(cells.kind(cell) == "date" for cell in top):
        return None
    positions, texts = _texts(table, name)
    blank = texts.str.casefold().isin(cells.missing(na))
    texts = texts.where(~blank, "")
    if texts[~blank].str.fullmatch(r"\d+:\d\d:\d\d(\.\d*)?").all():
        times = (pd.to_timedelta(texts) / pd.Timedelta("1s")).to_numpy()[positions]
        if (np.diff(times) < -43_200).any():
            raise ValueError(f"the times in {name!r} may pass midnight; add the date to each")
        return times, None
    readings = [] if re.match(CLOCK_TIME, texts[~blank][0]) else _readings(texts, blank)
    if not readings:
        raise ValueError(
            f"column {name!r} cannot be read as times; write them all like 2024-03-01 14:05:09"
        )
    origins = [dates.min().normalize() if origin is None else origin for dates in readings]
    first, *others = (
        ((dates - start) / pd.Timedelta("1s")).to_numpy()
        for dates, start in zip(readings, origins, strict=True)
    )
    if others and not np.array_equal(first, others[0], equal_nan=True):
        raise ValueError(
            f"the dates in {name!r}, such as {texts[~blank][0]!r}, may have the day or the month "
            "first; write them like 2024-03-01 14:05:09"
        )
    return first[positions], origins[0]


def _texts(table: Table, name: str) -> tuple[Array, pd.Index]:
    positions, found = table.distinct(name)
    return positions, found.astype("string").fillna("").str.strip()


def _of_dates(name: str, dates: pd.DatetimeIndex) -> Clock:
    """Days since 1970, or working days if no date falls on a weekend, as with prices."""
    days = (dates.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    for weekend, offset in (((5, 6), 3), ((4, 5), 4)):  # some weeks run from Sunday to Thursday
        if not dates.day_of_week.isin(weekend).any():
            return Clock(name, days - 2 * np.floor((days + offset) / 7), dated=True, weekdays=True)
    return Clock(name, days, dated=True)
