"""Judge an estimator by its bias: its error on the exact distribution."""

import pandas as pd
from pandas import DataFrame, Series

from spinfer.replication.claims.claim import Clause, select
from spinfer.replication.claims.wording import number, percent, symbol

REMEDIES = {"sign-flip": "Sign flip", "clustering": "Clustering"}
RECOVERS = "the bias is at most 5% in each J and 0.05 in each h"
_TOLERANCE = 0.05
_POINT = ["method", "J", "h", "N"]


def bias(rows: DataFrame) -> Series:
    """Relative for a coupling, and absolute for a field, whose true value may be zero."""
    scale = rows["true"].abs().where(rows["parameter"].str.startswith("J"), 1)
    return ((rows["exact"] - rows["true"]) / scale).round(12)  # the rest is rounding


def recovered(rows: DataFrame) -> Series:
    """For each method and point, whether every parameter is within the tolerance."""
    return _by_point(rows, bias(rows).abs() <= _TOLERANCE).all()


def missed(rows: DataFrame) -> Series:
    """For each method and point, whether some parameter has an estimate beyond the tolerance."""
    return _by_point(rows, bias(rows).abs() > _TOLERANCE).any()


def from_size(holds: Series) -> str:
    """The sizes from which something holds at every point. Its index has a level N."""
    by_size = holds.groupby("N").all().sort_index()
    onward = by_size[::-1].cummin()[::-1]
    if onward.all():
        return "at every N"
    return f"from N = {number(onward.idxmax())} up" if onward.any() else "at no large N"


def worst(rows: DataFrame, letter: str) -> str:
    """The size of the largest bias of the couplings, J, or of the fields, h."""
    biases = bias(rows).abs()[rows["parameter"].str.startswith(letter)]
    place = biases.fillna(float("inf")).idxmax()
    size = percent(biases[place]) if letter == "J" else number(biases[place], 2)
    return f"{size} in {symbol(rows.loc[place, 'parameter'])}"


def worst_of_both(rows: DataFrame) -> str:
    return f"{worst(rows, 'J')} and {worst(rows, 'h')}"


def recovery(label: str, rows: DataFrame) -> Clause:
    holds = recovered(rows)
    text = f"{label}: within the tolerance {from_size(holds)}"
    return Clause(f"{text}. The bias is at most {worst_of_both(rows)}.", holds)


def both_remedies(rows: DataFrame) -> list[Clause]:
    return [recovery(label, select(rows, method=method)) for method, label in REMEDIES.items()]


def bias_table(rows: DataFrame, *index: str) -> DataFrame:
    """A row for each value of the index, with every parameter's bias."""
    rows = rows.assign(bias=bias(rows), method=rows["method"].replace(REMEDIES))
    biases = rows.pivot(index=list(index), columns="parameter", values="bias")
    table = pd.DataFrame(index=biases.index)
    for name in biases:
        if name.startswith("J"):
            table[f"bias of {symbol(name)} (%)"] = 100 * biases[name]
        else:
            table[f"bias of {symbol(name)}"] = biases[name]
    within = (biases.abs() <= _TOLERANCE).all(axis=1)
    return table.assign(recovered=within.map({True: "yes", False: "no"})).reset_index()


def _by_point(rows: DataFrame, values: Series) -> "pd.api.typing.SeriesGroupBy":
    return values.groupby([rows[column] for column in _POINT], dropna=False)
