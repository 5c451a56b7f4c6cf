"""What a claim is made of, and the tests that several of them share."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

REMEDIES = ("sign-flip", "clustering")
RECOVERS = "the truth is within one standard deviation of the mean"


class Part(NamedTuple):
    """One testable part of a claim, with what was measured.

    `margin` is how far the measure is on the claim's side of the rule, in standard errors:
    negative if the part fails, and infinite if it is exact.
    """

    text: str
    margin: float


Check = Callable[..., Iterable[Part]]


class Claim(NamedTuple):
    id: str
    where: str
    says: str
    rule: str
    tables: tuple[str, ...]  # the check's arguments: experiments, or their `.peaks`
    figures: tuple[str, ...]
    check: Check


def claim(
    id: str, *, where: str, says: str, rule: str, tables: str, figures: str = ""
) -> Callable[[Check], Claim]:
    return lambda check: Claim(
        id, where, says, rule, tuple(tables.split()), tuple(figures.split()), check
    )


def exact(text: str, holds: object) -> Part:
    return Part(text, math.inf if holds else -math.inf)


def above(text: str, value: float, se: float, threshold: float = 0.0) -> Part:
    """That a measured value exceeds a threshold. With no error to go by, it counts as exact."""
    if not (se > 0 and np.isfinite(value)):
        return exact(text, value > threshold)
    return Part(text, (value - threshold) / se)


def weakest(parts: Iterable[Part]) -> Part:
    """That all of the parts hold, shown by the one nearest to failing."""
    return min(parts, key=lambda part: part.margin)


def plus_minus(value: float, error: float) -> str:
    """A value to the two leading digits of its error."""
    if not 0 < error < math.inf:
        return f"{value:.4g}".replace("-", "−")
    decimals = max(1 - math.floor(math.log10(error)), 0)
    return f"{value:.{decimals}f} ± {error:.{decimals}f}".replace("-", "−")


def se_of_mean(row: pd.Series) -> float:
    return float(row["std"] / math.sqrt(max(row["estimated"], 1)))


def se_of_log_std(row: pd.Series) -> float:
    return 1 / math.sqrt(2 * max(row["estimated"] - 1, 1))


def within_spread(text: str, offset: float, std: float, count: int) -> Part:
    """That a mean is within one standard deviation of the truth. Both are uncertain."""
    se = std * math.sqrt(1 / max(count, 1) + 1 / (2 * max(count - 1, 1)))
    return above(text, std - abs(offset), se)


def recovery(row: pd.Series) -> Part:
    text = (
        f"{row['parameter']} = {plus_minus(row['mean'], row['std'])} (mean ± s.d.) at"
        f" N = {row['N']}, true {row['true']:g}".replace("true -", "true −")
    )
    if row["estimated"] < row["repeats"]:
        return exact(f"{text}, and some repeats have no estimate", False)
    return within_spread(text, row["mean"] - row["true"], row["std"], row["estimated"])


def recovers(label: str, rows: pd.DataFrame) -> Part:
    """That the truth is within one plotted standard deviation of the mean, in every row."""
    parts = [recovery(row) for _, row in rows.iterrows()]
    worst, hits = weakest(parts), sum(part.margin > 0 for part in parts)
    return Part(f"{label}: {hits} of {len(parts)} recovered; worst, {worst.text}", worst.margin)


def fails(label: str, rows: pd.DataFrame) -> Part:
    """That at every N, some coupling is not recovered."""
    couplings = rows[rows["parameter"].str.startswith("J")].groupby("N")
    misses = [weakest(recovery(row) for _, row in at.iterrows()) for _, at in couplings]
    closest = max(misses, key=lambda part: part.margin)
    return Part(f"{label}: at best, {closest.text}", -closest.margin)


def select(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    return table[(table[list(values)] == pd.Series(values)).all(axis=1)]


def faster(times: pd.DataFrame, quick: str, slow: str) -> list[Part]:
    """For each N, that one method takes less time than another."""
    return [
        above(f"{slow} takes {plus_minus(ratio, se)} times as long at N = {N}", ratio, se, 1)
        for N, ratio, se in time_ratios(times, slow, quick)
    ]


def time_ratios(times: pd.DataFrame, over: str, under: str) -> list[tuple[int, float, float]]:
    a, b = (select(times, method=method).set_index("N") for method in (over, under))
    ratio = a["seconds"] / b["seconds"]
    # Repeated calls agree far better than two machines or builds do, so a tenth is added.
    se = ratio * np.hypot(np.hypot(a["se"] / a["seconds"], b["se"] / b["seconds"]).fillna(0), 0.1)
    return list(zip(ratio.index, ratio, se, strict=True))
