"""Numbers and tables as a reader of the papers would write them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits, or to a whole number."""
    if abs(value) >= 10 ** (digits - 1):
        text = f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"
    elif 0 < abs(value) < 1e-6:
        text = f"{value:.0e}"
    else:
        text = np.format_float_positional(value, digits, fractional=False, trim="-")
    return text.replace("-", "−")


def percent(share: float, digits: int = 2) -> str:
    return f"{number(100 * share, digits)}%"


def span(values: Iterable[float], digits: int = 3) -> str:
    """From the least to the greatest."""
    array = np.array(list(values), float)
    low, high = number(array.min(), digits), number(array.max(), digits)
    return low if low == high else f"{low} to {high}"


def ranges(rows: pd.DataFrame, *columns: str) -> str:
    """The range that each of these columns covers."""
    spans = {column: span(rows[column]) for column in columns}
    *others, last = (
        f"{column} from {text}" if " to " in text else f"{column} = {text}"
        for column, text in spans.items()
    )
    return f"{', '.join(others)} and {last}" if others else last


def symbol(parameter: str) -> str:
    """J12 as J₁₂."""
    return parameter.translate(_SUBSCRIPTS)


def wide(rows: pd.DataFrame, index: list[str], across: str, value: str, head: str) -> pd.DataFrame:
    """A column for each value of `across`, which fills the braces of its `head`."""
    table = rows.pivot(index=index, columns=across, values=value)
    heads = [head.format(each if isinstance(each, str) else number(each)) for each in table]
    return table.set_axis(heads, axis=1).reset_index()


def renamed(rows: pd.DataFrame, **heads: str) -> pd.DataFrame:
    """These columns alone, under these heads."""
    return rows[list(heads)].rename(columns=heads)
