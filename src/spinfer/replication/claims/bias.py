"""Judge an estimator by its bias on the exact distribution, and give that at M = 1000 beside it.

A sweep's column `exact` holds the first estimate, and `mean` the second.
"""

import pandas as pd
from pandas import DataFrame, Series

from spinfer.replication.claims.claim import Clause, select
from spinfer.replication.claims.wording import number, percent, ranges, span, symbol

REMEDIES = {"sign-flip": "Sign flip", "clustering": "Clustering"}
RECOVERS = "the bias is at most 5% in each J and 0.05 in each h"
TOLERANCE = 0.05
_METHODS = REMEDIES | {"standard": "Standard inversion", "critical": "Critical inversion"}
_POINT = ["method", "J", "h", "N"]


def bias(rows: DataFrame, estimate: str = "exact") -> Series:
    """Relative for a coupling, and absolute for a field, whose true value may be zero."""
    scale = rows["true"].abs().where(rows["parameter"].str.startswith("J"), 1)
    return ((rows[estimate] - rows["true"]) / scale).round(12)  # the rest is rounding


def recovered(rows: DataFrame, estimate: str = "exact") -> Series:
    """For each method and point, whether every parameter is within the tolerance."""
    return _by_point(rows, bias(rows, estimate).abs() <= TOLERANCE).all()


def missed(rows: DataFrame) -> Series:
    """For each method and point, whether some parameter has an estimate beyond the tolerance."""
    return _by_point(rows, bias(rows).abs() > TOLERANCE).any()


def from_size(holds: Series) -> str:
    """The sizes from which something holds at every point. Its index has a level N."""
    lasting = onward(holds.groupby("N").all().sort_index())
    if lasting.all():
        return "at every N"
    return f"from N = {number(lasting.idxmax())} up" if lasting.any() else "at no large N"


def onward(holds: Series) -> Series:
    """For sizes in rising order, whether it holds at each and at all larger ones."""
    return holds[::-1].cummin()[::-1]


def largest(rows: DataFrame, letters: str = "Jh", estimate: str = "exact") -> str:
    """The size of the largest bias among the couplings, J, and among the fields, h."""
    sizes, biases = [], bias(rows, estimate).abs().round(5)
    for letter in letters:
        size = biases[rows["parameter"].str.startswith(letter)].max(skipna=False)
        sizes.append(percent(size) if letter == "J" else number(size, 2))
    return " and ".join(sizes)


def estimates(rows: DataFrame) -> str:
    """The range of both estimates."""
    return f"{span(rows['exact'], 2)} ({span(rows['mean'], 2)} at M = 1000)"


def worst(rows: DataFrame, letters: str = "Jh") -> str:
    """Both biases at their largest."""
    exact = " and ".join(f"{largest(rows, letter)} in {letter}" for letter in letters)
    return f"{exact} ({largest(rows, letters, 'mean')} at M = 1000)"


def recovery(label: str, rows: DataFrame) -> Clause:
    holds = recovered(rows)
    text = f"{label}, with {ranges(rows, 'N')}: within the tolerance {from_size(holds)}"
    return Clause(f"{text}. The bias is at most {worst(rows)}.", holds)


def both_remedies(rows: DataFrame) -> list[Clause]:
    return [recovery(label, select(rows, method=method)) for method, label in REMEDIES.items()]


def bias_table(rows: DataFrame) -> DataFrame:
    """Both biases of each parameter at each point, in the parameter's own units."""
    varying = rows[[column for column in _POINT if rows[column].nunique() > 1]].replace(_METHODS)
    return varying.assign(
        **{
            "parameter": rows["parameter"].map(symbol),
            "true value": rows["true"],
            "exact bias": rows["exact"] - rows["true"],
            "bias at M = 1000": rows["mean"] - rows["true"],
            "error bar": rows["std"],
        }
    )


def _by_point(rows: DataFrame, values: Series) -> pd.api.typing.SeriesGroupBy:
    return values.groupby([rows[column] for column in _POINT], dropna=False)
