"""What the papers' two claims about speed share."""

from pandas import DataFrame

from spinfer.replication.claims.claim import select
from spinfer.replication.claims.wording import wide

TIMES_CANNOT_JUDGE = (
    "None. We have neither the authors' program nor their machine, and the order of two close"
    " times changes from one machine to the next."
)


def time_ratios(times: DataFrame, over: str, under: str) -> DataFrame:
    """For each N, the seconds that two methods take, and their ratio."""
    a, b = (
        wide(select(times, method=m), ["N"], "method", "seconds", "{} (s)") for m in (over, under)
    )
    table = a.merge(b)
    return table.assign(ratio=table[f"{over} (s)"] / table[f"{under} (s)"])
