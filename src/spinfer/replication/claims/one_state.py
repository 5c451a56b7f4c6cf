"""FV's claims about the Curie-Weiss model with a single state (§2.1.1), and about M (§2.1)."""

import pandas as pd
from pandas import DataFrame

from spinfer.replication.claims.bias import (
    RECOVERS,
    bias_table,
    largest,
    recovered,
    recovery,
    worst,
)
from spinfer.replication.claims.claim import Clause, Finding, claim, rising, select
from spinfer.replication.claims.wording import number, percent, ranges, renamed, span, wide

_LEAST_N = 200  # of the range that FV state for this case


@claim(
    "fv-peak",
    where="§2.1.1, Fig. 1",
    says="The distribution of m peaks at 0.922, and narrows as N grows.",
    rule="At every N there is one peak, whose mode is within a lattice step and rounding of"
    " 0.922. Its width falls from each N to the next.",
    experiments="unique",
    tables="peaks/unique",
    figures="fig01",
    worded_for="reproduced",
)
def peak(peaks: DataFrame) -> Finding:
    peaks = peaks.sort_values("N")
    first, last = peaks.iloc[0], peaks.iloc[-1]
    centred = (peaks["mode1"] - 0.922).abs() <= 2 / peaks["N"] + 5e-4
    narrowing = (
        f"narrows from {number(first['width'], 2)} at N = {first['N']} to"
        f" {number(last['width'], 2)} at N = {last['N']}"
    )
    return Finding(
        f"Eq. 4 gives m = {last['state1']:.4f}, and the one peak around it {narrowing}.",
        [
            Clause(
                f"The mode runs from {span(peaks['mode1'], 4)}.", centred & peaks["N"].is_unique
            ),
            Clause(f"The peak {narrowing}.", peaks["width"].diff().iloc[1:] < 0),
        ],
        {"The peak": renamed(peaks, N="N", mode1="mode of m", width="standard deviation of m")},
    )


@claim(
    "fv-unique",
    where="§2.1.1, Fig. 2",
    says="With one state, Eqs. 11-12 recover J and h at every N, with error bars of like size.",
    rule=f"At every N, {RECOVERS}. The longest error bar is under twice the shortest.",
    experiments="unique",
    tables="studies/sweeps",
    figures="fig02",
    worded_for="reproduced",
)
def unique(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="unique")
    bars = rows.groupby("parameter")["std"]
    ratio = bars.max(skipna=False) / bars.min()
    text = f"The longest error bar is {number(ratio.max())} times the shortest."
    return Finding(
        f"With one state the standard formulas work. Their bias is at most {worst(rows)}, and the"
        f" error bar of J stays near {number(bars.median()['J'], 2)} at every N.",
        [recovery("Eqs. 11-12", rows), Clause(text, ratio < 2)],
        {"Bias": bias_table(rows)},
    )


@claim(
    "fv-sample-size",
    where="§2.1",
    says="M = 1000 samples suffice for acceptable estimates.",
    rule="For one group, in the cases whose J and h the paper states (Figs. 2, 5 and 10) and from"
    f" N = 200 up, at M = 1000 {RECOVERS}.",
    experiments="unique symmetric critical",
    tables="studies/sweeps",
    figures="fig02",
    worded_for="reproduced",
)
def sample_size(sweeps: DataFrame) -> Finding:
    cases = {
        "Fig. 2": select(sweeps, sweep="unique"),
        "Fig. 5": select(sweeps, sweep="symmetric remedies"),
        "Fig. 10": select(sweeps, sweep="critical", method="critical"),
    }
    cases = {name: rows[rows["N"] >= _LEAST_N] for name, rows in cases.items()}
    rows = pd.concat(cases.values())
    couplings = select(rows, parameter="J")
    scatter = percent((couplings["std"] / couplings["true"]).max())
    return Finding(
        f"They suffice on average: the bias in J and h is at most {largest(rows, 'Jh', 'mean')} at"
        f" M = 1000, against {largest(rows)} with infinitely many. But the J of one sample has an"
        f" error bar of up to {scatter}.",
        [
            Clause(
                f"In {name}, the bias in J and h is at most {largest(own, 'Jh', 'mean')}.",
                recovered(own, "mean"),
            )
            for name, own in cases.items()
        ],
        {"Bias": bias_table(rows)},
    )


@claim(
    "fv-strong-coupling",
    where="§2.1.1, Fig. 3",
    says="With one state, the reconstruction stays good for J > 1.",
    rule=f"At every point of the sweep with J > 1, {RECOVERS}. N covers the range of Fig. 2, and"
    " h is strong enough for Eq. 4 to have one solution.",
    experiments="unique_sweep",
    tables="studies/sweeps",
    figures="fig03",
    worded_for="consistent",
)
def strong_coupling(sweeps: DataFrame) -> Finding:
    strong = select(sweeps, sweep="one state").query("J > 1")
    rows, smaller = strong[strong["N"] >= _LEAST_N], strong[strong["N"] < _LEAST_N]
    return Finding(
        f"Up to J = {number(rows['J'].max())} the bias is at most {worst(rows)}.",
        [
            Clause(f"The bias is at most {worst(rows)}.", recovered(rows)),
            Clause(
                f"At {ranges(smaller, 'N')}, below that range, it reaches {worst(smaller, 'h')}."
            ),
        ],
        {"Bias at the strongest coupling": bias_table(strong.query("J == J.max()"))},
        f"h = 0.22 and N = 1000 in Fig. 3. We tried {ranges(rows, 'h', 'N')}.",
    )


@claim(
    "fv-error-growth",
    where="§2.1.1, Fig. 3",
    says="The error bars grow with J.",
    rule="For every h and N of the sweep, both error bars grow from each J to the next.",
    experiments="unique_sweep",
    tables="studies/sweeps",
    figures="fig03",
    worded_for="consistent",
)
def error_growth(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="one state")
    clauses, tables, factors = [], {}, {}
    for name in "Jh":
        own = select(rows, parameter=name)
        bars = own.pivot(index=["h", "N"], columns="J", values="std")
        factors[name] = span(bars.iloc[:, -1] / bars.iloc[:, 0], 1)
        text = f"The error bar of {name} grows {factors[name]} times."
        clauses.append(Clause(text, rising(bars)))
        tables[f"The error bar of {name}"] = wide(own, ["h", "N"], "J", "std", "J = {}")
    return Finding(
        f"From J = {span(rows['J'])}, the error bar of J grows {factors['J']} times, and that of h"
        f" {factors['h']} times.",
        clauses,
        tables,
        f"h = 0.22 and N = 1000 in Fig. 3. We tried {ranges(rows, 'h', 'N')}.",
    )
