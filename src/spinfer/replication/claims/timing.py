"""What the papers' two claims about speed share."""

from pandas import DataFrame

from spinfer.replication.claims.claim import Clause, Finding
from spinfer.replication.claims.wording import span

TIMES_CANNOT_JUDGE = (
    "None. We have neither the authors' program nor their machine, and the order of two close"
    " times changes from one machine to the next."
)


def compared(times: DataFrame, names: dict[str, str], remark: str) -> Finding:
    """The first method's time over the second's, at each N. `remark` ends the sentence."""
    first, second = names
    seconds = times.pivot(index="N", columns="method", values="seconds")[[first, second]]
    ratio = seconds[first] / seconds[second]
    text = f"Here {names[first]} takes {span(ratio, 2)} times as long as {names[second]}"
    table = seconds.add_suffix(" (s)").assign(ratio=ratio).reset_index()
    clause = Clause(f"{text}, on {times['hardware'].iloc[0]}.")
    return Finding(text + remark, [clause], {"The time of a fit": table})
