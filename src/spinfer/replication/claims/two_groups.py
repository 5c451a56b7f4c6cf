"""FV's claims about the multi-species model (§3)."""

import numpy as np
import pandas as pd
from pandas import DataFrame

from spinfer.replication.claims.bias import (
    RECOVERS,
    REMEDIES,
    bias,
    bias_table,
    both_remedies,
    estimates,
    from_size,
    missed,
    recovered,
    recovery,
    worst,
)
from spinfer.replication.claims.claim import Clause, Finding, claim, select
from spinfer.replication.claims.wording import number, percent, ranges, renamed, span

_PRINTED_MAXIMA = np.array([[-0.6436, -0.6432], [0.6489, 0.6496]])


@claim(
    "fv-two-maxima",
    where="§3.1.1, Fig. 12",
    says="For Eq. 26, the maxima are at (−0.6436, −0.6432) and (0.6489, 0.6496).",
    rule="The printed values are within 0.1% of the solutions of Eq. 22, which allows for an"
    " optimizer's tolerance.",
    experiments="two_species",
    tables="peaks/two_species",
    figures="fig12",
    worded_for="reproduced",
)
def two_maxima(peaks: DataFrame) -> Finding:
    states = peaks[["state1", "state2"]].to_numpy()
    found = np.array([states[np.abs(states - m).sum(axis=1).argmin()] for m in _PRINTED_MAXIMA])
    relative = np.abs(_PRINTED_MAXIMA / found - 1)
    places = " and ".join(f"({m1:.4f}, {m2:.4f})" for m1, m2 in found).replace("-", "−")
    near = f"The printed values are within {percent(relative.max(), 1)} of the solutions"
    heads = ["m₁, printed", "m₂, printed", "m₁, solved", "m₂, solved"]
    return Finding(
        f"{near}, which are {places}. Only their last digits are off.",
        [Clause(f"{near}.", relative < 1e-3)],
        {"The maxima": DataFrame(np.hstack([_PRINTED_MAXIMA, found]), columns=heads)},
    )


@claim(
    "fv-two-species-fails",
    where="§3",
    says="With several states, Eqs. 23-24 fail.",
    rule="For Eq. 26 and Eq. 27, and at every N of the paper's range, the bias exceeds 5% in some J"
    " or 0.05 in some h.",
    experiments="two_species three_states",
    tables="studies/sweeps",
    figures="fig12 fig15",
    worded_for="reproduced",
)
def two_species_fails(sweeps: DataFrame) -> Finding:
    cases = {case: select(sweeps, sweep=case, method="standard") for case in ("Eq. 26", "Eq. 27")}
    cross = select(pd.concat(cases), parameter="J12")
    exact, finite = (percent(bias(cross, each).abs().min()) for each in ("exact", "mean"))
    return Finding(
        f"In both of the paper's cases and at every N, J₁₂ is off by at least {exact} ({finite} at"
        " M = 1000).",
        [
            Clause(f"For {case} the bias reaches {worst(rows)}.", missed(rows))
            for case, rows in cases.items()
        ],
        {f"Bias for {case}": bias_table(rows) for case, rows in cases.items()},
    )


@claim(
    "fv-two-species",
    where="§3.1.1, Figs. 13-14",
    says="For Eq. 26 both remedies work, also below N = 1000.",
    rule=f"For both methods and at every N of the paper's range, {RECOVERS}. That is 25 to 50 times"
    " these fields, so we also ask whether clustering gives each h the right sign.",
    experiments="two_species",
    tables="studies/sweeps",
    figures="fig13 fig14",
    worded_for="partly",
)
def two_species(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="Eq. 26").query("method != 'standard'")
    smallest, fields = rows.query("N == N.min()"), rows[rows["parameter"].str.startswith("h")]
    flipped, clustered = (select(fields, method=method) for method in REMEDIES)
    right = clustered["exact"] * clustered["true"] > 0
    wrong = fields["exact"] * fields["true"] < 0
    where = "every N" if wrong.all() else f"{wrong.sum()} of {len(wrong)} points"
    return Finding(
        f"With two groups, both remedies recover J {from_size(recovered(rows))}; at"
        f" {ranges(smallest, 'N')} the bias reaches {worst(smallest, 'J')}. Neither finds the weak"
        f" fields: the exact h has the wrong sign at {where}, mostly within an error bar.",
        [
            *both_remedies(rows),
            Clause(f"By clustering, h is {estimates(clustered)}.", right),
            Clause(
                f"By sign flip, h is {estimates(flipped)}. The other flip would give the"
                " opposite sign."
            ),
        ],
        {"Bias": bias_table(rows)},
    )


@claim(
    "fv-three-states",
    where="§3.1.1, Figs. 15-17",
    says="Eq. 27 has three peaks, so sign flip fails; for clustering, N above 400 suffices.",
    rule="At every N, three peaks each hold over 1%, and sign flip is beyond the tolerance. Above"
    f" N = 400, for clustering {RECOVERS}.",
    experiments="three_states",
    tables="peaks/three_states studies/sweeps",
    figures="fig16 fig17 fig15",
    worded_for="reproduced",
)
def three_states(peaks: DataFrame, sweeps: DataFrame) -> Finding:
    counts = (peaks["weight"] > 0.01).groupby(peaks["N"]).sum()
    flipped, clustered = (select(sweeps, sweep="Eq. 27", method=method) for method in REMEDIES)
    ends = select(clustered, parameter="J11").sort_values("N").iloc[[0, -1]]
    exact = " to ".join(map(percent, bias(ends)))
    finite = " to ".join(percent(each, 1) for each in bias(ends, "mean"))  # the rest is noise
    least = f"The least of the peaks holds {percent(peaks['weight'].min())}."
    heads = {"N": "N", "state1": "m₁", "state2": "m₂", "weight": "weight"}
    return Finding(
        "With three states sign flip fails and clustering works, but the threshold in N shows only"
        f" with infinitely many samples. From N = {span(ends['N'])}, the exact bias of J₁₁ falls"
        f" from {exact}, while at the paper's M = 1000 it grows in size, from {finite}.",
        [
            Clause(least, counts == 3),
            Clause(f"Sign flip has a bias of up to {worst(flipped)}.", missed(flipped)),
            recovery("Clustering", clustered[clustered["N"] > 400]),
            Clause(
                f"Its exact bias is within the tolerance {from_size(recovered(clustered))}. At"
                f" M = 1000, the error bar of J₁₁ is about {number(ends['std'].mean(), 1)}."
            ),
        ],
        {
            "Bias": bias_table(pd.concat([clustered, flipped])),
            "The peaks": renamed(peaks[peaks["N"].isin([200, 1000, 2000])], **heads),
        },
    )
