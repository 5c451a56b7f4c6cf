"""Find the column that tells the time, and read it."""

import calendar
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.data import cells, periods
from spinfer.data.table import Table
from spinfer.data.wording import flag

TIME_WORDS = {"date", "datetime", "time", "timestamp", "t", "step", "bin", "frame", "beep"}
CALENDAR = ("year", "quarter", "month", "day", "hour", "minute", "second")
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
    if texts.str.contains("[A-Za-z]{3}").any():
        # pandas takes the format from the first date, and May could be a short name or a long one.
        for short, month in zip(periods.MONTHS, calendar.month_name[1:], strict=True):
            texts = texts.str.replace(rf"(?i){short}[a-z]*\.?", month, regex=True)
    zoned = texts[~blank][:1].str.replace(_OFFSET, r"\1", regex=True)[0] != texts[~blank][0]
    readings = []
    for typed in [texts.str.replace(_OFFSET, r"\1", regex=True), texts] if zoned else [texts]:
        for how in ({"format": "ISO8601"}, {"dayfirst": False}, {"dayfirst": True}):
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                dates = pd.to_datetime(typed, errors="coerce", utc=True, **how)
            if (dates.notna() | blank).all():
                readings.append(dates.tz_localize(None))
                if "format" in how:
                    break
    best = min(readings, key=lambda dates: _of_dates(name, dates).disorder, default=None)
    return None if best is None else best[positions]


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
