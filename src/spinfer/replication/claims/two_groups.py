"""FV's claims about the multi-species model (§3)."""

import numpy as np
from pandas import DataFrame

from spinfer.replication.claims.bias import (
    RECOVERS,
    REMEDIES,
    bias_table,
    both_remedies,
    from_size,
    missed,
    recovered,
    recovery,
    worst,
    worst_of_both,
)
from spinfer.replication.claims.claim import Clause, Finding, claim, select
from spinfer.replication.claims.wording import number, percent, renamed, swept

_PRINTED_MAXIMA = np.array([[-0.6436, -0.6432], [0.6489, 0.6496]])


@claim(
    "fv-two-maxima",
    where="§3.1.1, Fig. 12",
    says="For Eq. 26, the maxima are at (−0.6436, −0.6432) and (0.6489, 0.6496).",
    rule="Read as an optimizer's output, the printed values are within 0.1% of the solutions of"
    " Eq. 22. Read to the last digit, the solutions round to them.",
    experiments="two_species",
    tables="peaks/two_species",
    figures="fig12",
    worded_for="partly",
)
def two_maxima(peaks: DataFrame) -> Finding:
    states = peaks[["state1", "state2"]].to_numpy()
    found = np.array([states[np.abs(states - m).sum(axis=1).argmin()] for m in _PRINTED_MAXIMA])
    offsets = np.abs(found - _PRINTED_MAXIMA)
    relative = offsets / np.abs(found)
    places = " and ".join(f"({m1:.4f}, {m2:.4f})" for m1, m2 in found).replace("-", "−")
    heads = ["m₁, printed", "m₂, printed", "m₁, solved", "m₂, solved"]
    return Finding(
        f"Eq. 22 gives {places}. The printed values are within {percent(relative.max(), 1)} of"
        " these, so only their last digits are off, and nothing in the paper depends on them.",
        [
            Clause(
                f"As an optimizer's output: within {percent(relative.max(), 1)}.", relative < 1e-3
            ),
            Clause(f"To the last digit: up to {number(offsets.max(), 1)} away.", offsets <= 5e-5),
        ],
        {"The maxima": DataFrame(np.hstack([_PRINTED_MAXIMA, found]), columns=heads)},
    )


@claim(
    "fv-two-species",
    where="§3.1.1, Figs. 13-14",
    says="For Eq. 26 both remedies work, also below N = 1000.",
    rule=f"For both methods and at every N of the paper's range, {RECOVERS}.",
    experiments="two_species",
    tables="exact/two_species",
    figures="fig13 fig14",
    worded_for="partly",
)
def two_species(exact: DataFrame) -> Finding:
    rows = exact[exact["method"].isin(REMEDIES)]
    smallest = rows.query("N == N.min()")
    return Finding(
        f"With two groups and two states, both remedies work {from_size(recovered(rows))}. At"
        f" {swept(smallest, 'N')} the bias reaches {worst_of_both(smallest)}.",
        both_remedies(rows),
        {"Bias": bias_table(rows, "method", "N")},
    )


@claim(
    "fv-three-states",
    where="§3.1.1, Figs. 15-17",
    says="Eq. 27 has three peaks, so sign flip fails; clustering works above N = 400.",
    rule="At every N, three peaks each hold over 1%, and sign flip is beyond the tolerance. Above"
    f" N = 400, for clustering {RECOVERS}.",
    experiments="three_states",
    tables="peaks/three_states exact/three_states",
    figures="fig15 fig16 fig17",
    worded_for="reproduced",
)
def three_states(peaks: DataFrame, exact: DataFrame) -> Finding:
    counts = (peaks["weight"] > 0.01).groupby(peaks["N"]).sum()
    flipped, clustered = (select(exact, method=method) for method in REMEDIES)
    least = f"The least of the peaks holds {percent(peaks['weight'].min())}."
    heads = {"N": "N", "state1": "m₁", "state2": "m₂", "weight": "weight"}
    return Finding(
        "With three states sign flip fails, and clustering recovers every coupling and field"
        f" {from_size(recovered(clustered))}, which bears out the paper's threshold.",
        [
            Clause(least, counts == 3),
            Clause(f"Sign flip has a bias of up to {worst(flipped, 'J')}.", missed(flipped)),
            recovery("Clustering above N = 400", clustered[clustered["N"] > 400]),
        ],
        {
            "Bias": bias_table(exact[exact["method"].isin(REMEDIES)], "method", "N"),
            "The peaks": renamed(peaks[peaks["N"].isin([200, 1000, 2000])], **heads),
        },
    )


CLAIMS = (two_maxima, two_species, three_states)
