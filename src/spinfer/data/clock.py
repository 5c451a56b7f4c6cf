"""The order of the rows in time, and the places where one is not the step after another."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.data import cells, periods
from spinfer.data.table import Table
from spinfer.data.wording import Account, counted, flag

TIME_WORDS = frozenset({"date", "datetime", "time", "timestamp", "t", "step", "bin", "frame"})
CALENDAR = ("year", "quarter", "month", "day", "hour", "minute", "second")


class Clock(NamedTuple):
    name: str
    times: Array  # NaN where a row has none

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
        fields = texts.drop(columns="quarter", errors="ignore").apply(
            pd.to_numeric, errors="coerce"
        )
        return [Clock(name, _days(pd.DatetimeIndex(pd.to_datetime(fields, errors="coerce"))))]
    for part in (part for part in ("month", "quarter") if part in parts):
        labels = texts[part].str.strip().str.replace(r"^(\d+)$", part[0] + r"\1", regex=True)
        numbers = periods.numbered(pd.Index(texts["year"].str.strip() + " " + labels))
        return [] if numbers is None else [Clock(name, numbers)]
    return []


def of_column(table: Table, name: str) -> Clock | None:
    """The column's numbers or dates, if it has them. Day or month first, whichever runs better."""
    positions, found = table.distinct(name)
    texts = found.astype("string").fillna("").str.strip()
    if (numbers := periods.numbered(texts)) is not None:
        return Clock(name, numbers[positions])
    if not texts.str.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d").all():
        try:
            return Clock(name, _unless_serial(name, table.numbers(name).astype(float)))
        except ValueError:
            if cells.kind(texts[0]) != "date":
                return None
    blank = texts.str.casefold().isin(cells.MISSING)
    readings = []
    for how in ({"format": "ISO8601"}, {"dayfirst": False}, {"dayfirst": True}):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            dates = pd.to_datetime(texts, errors="coerce", utc=True, **how)
        if (dates.notna() | blank).all():
            readings.append(_days(dates))
            if "format" in how:
                break
    best = min(readings, key=lambda days: Clock(name, days).disorder, default=None)
    return None if best is None else Clock(name, best[positions])


def _unless_serial(name: str, numbers: Array) -> Array:
    """The numbers as they are, or as days if they are a spreadsheet's serial dates."""
    dated = {"date", "datetime"} & set(cells.words(name))
    if not dated or ((numbers < 10_000) | (numbers > 80_000)).any():
        return numbers
    return _days(pd.DatetimeIndex(pd.to_datetime(numbers, unit="D", origin="1899-12-30")))


def _days(dates: pd.DatetimeIndex) -> Array:
    """Days since 1970, or working days if no date falls on a weekend, as with prices."""
    naive = dates.tz_localize(None)
    days = (naive.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    if (naive.day_of_week >= 5).any():
        return days
    return days - 2 * np.floor((days + 3) / 7)


def stretches(
    clock: Clock | None, trials: Array, skips: Array, account: Account
) -> tuple[Array | slice, Array]:
    """The rows in order of time, and for each, in that order, its unbroken stretch of steps.

    `skips` marks the rows before which some were left out. A regular clock knows better.
    """
    order: Array | slice = slice(None)
    if 2 * np.count_nonzero(np.diff(trials)) > len(trials) > 2 * (trials.max() + 1):
        order = np.argsort(trials, kind="stable")  # the trials take turns
    same = np.diff(trials[order]) == 0
    broken = skips[order][1:]
    if clock is None:
        return order, np.r_[0, np.cumsum(~same | broken)]

    steps = np.diff(clock.times[order])
    if (steps[same] < 0).sum() > (steps[same] > 0).sum():
        order = np.arange(len(trials))[order][::-1]
        steps, same, broken = -steps[::-1], same[::-1], broken[::-1]
        account.read.append(f"from the last row to the first, as {clock.name} runs backwards")
    if (steps[same] < 0).sum() > same.sum() / 4:
        raise ValueError(
            f"the rows are not in order of {clock.name}; sort them, or name the column of "
            f"trials with --trial, or add {flag('exclude', *clock.name.split(', '))} to take "
            "them as they come"
        )
    usual = np.median(steps[same & (steps > 0)]) if (steps[same] > 0).any() else np.inf
    if (np.abs(steps[same] / usual - 1) < 0.25).sum() >= 0.6 * same.sum():
        broken = steps > 1.5 * usual
    jumps = same & (broken | (steps < 0))
    if jumps.any():
        account.left_out.append(
            f"{counted(jumps.sum(), 'transition')} (across a gap or a restart in {clock.name})"
        )
    return order, np.r_[0, np.cumsum(~same | jumps)]
