"""FV's claims about two symmetric states (§2.1.2), and about a metastable one (§2.1.3)."""

import numpy as np
import pandas as pd
from pandas import DataFrame

from spinfer.replication.claims.bias import (
    RECOVERS,
    REMEDIES,
    bias,
    bias_table,
    both_remedies,
    from_size,
    missed,
    recovered,
    worst,
    worst_of_both,
)
from spinfer.replication.claims.claim import Clause, Finding, claim, select
from spinfer.replication.claims.timing import TIMES_CANNOT_JUDGE, time_ratios
from spinfer.replication.claims.wording import number, percent, renamed, span, swept, wide

_VISIBLE = 1e-3  # the weight from which a sample of M = 1000 tends to meet a peak


@claim(
    "fv-symmetric-fails",
    where="§2.1.2, Fig. 4",
    says="With two symmetric states the mean magnetization is zero, and Eqs. 11-12 fail.",
    rule="At every point of the sweep the exact mean of m is zero, and J is off by more than 5%.",
    experiments="symmetric",
    tables="studies/sweeps",
    figures="fig04",
    worded_for="consistent",
)
def symmetric_fails(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="symmetric", parameter="J")
    returns = f"Eq. 11 returns {span(rows['exact'], 2)}"
    return Finding(
        f"The mean of m is zero, and {returns} whatever the true J.",
        [
            Clause("The mean of m is within 1e-9 of zero.", rows["m"].abs() < 1e-9),
            Clause(f"{returns}, for {swept(rows, 'J')}.", missed(rows)),
        ],
        {"J by Eq. 11": wide(rows, ["J"], "N", "exact", "N = {}")},
        f"Fig. 4 has J = 1.5. We tried {swept(rows, 'J', 'N')}.",
    )


@claim(
    "fv-symmetric",
    where="§2.1.2, Fig. 5",
    says="With two symmetric states, sign flip and clustering both recover J and h.",
    rule=f"For both methods and at every N of the paper's range, {RECOVERS}.",
    experiments="symmetric",
    tables="exact/symmetric",
    figures="fig05",
    worded_for="partly",
)
def symmetric(exact: DataFrame) -> Finding:
    rows = exact[exact["method"].isin(REMEDIES)]
    smallest = select(rows, method="sign-flip", N=rows["N"].min())
    return Finding(
        "With two symmetric states, sign flip and clustering both recover J and h"
        f" {from_size(recovered(rows))}. At {swept(smallest, 'N')}, where the paper's range starts,"
        f" the bias of sign flip reaches {worst_of_both(smallest)}.",
        both_remedies(rows),
        {"Bias": bias_table(rows, "method", "N")},
    )


@claim(
    "fv-flip-cheaper",
    where="§2.1.2",
    says="Sign flip costs less than clustering.",
    rule=TIMES_CANNOT_JUDGE,
    experiments="remedy_cost",
    tables="timings/remedy_cost",
    worded_for="not judged",
)
def flip_cheaper(times: DataFrame) -> Finding:
    table = time_ratios(times, "clustering", "sign-flip")
    text = f"Here clustering takes {span(table['ratio'], 2)} times as long as sign flip"
    return Finding(
        f"{text}, but a time belongs to a program and a machine, so it cannot test the paper.",
        [Clause(f"{text}, on {times['hardware'].iloc[0]}.")],
        {"The time of a fit": table},
    )


@claim(
    "fv-metastable-peak",
    where="§2.1.3, Figs. 6-7",
    says="The metastable peak is an effect of finite size.",
    rule="In both figures there is a metastable peak at every N, whose weight falls as N grows."
    " Over the sweep, so does the weight of negative m, until it vanishes.",
    experiments="disjoint overlap",
    tables="peaks/disjoint peaks/overlap studies/sweeps",
    figures="fig06 fig07",
    worded_for="consistent",
)
def metastable_peak(disjoint: DataFrame, overlap: DataFrame, sweeps: DataFrame) -> Finding:
    parts, falls, tables = [], [], []
    for peaks in (disjoint, overlap.query("N >= 1000")):  # where Fig. 7 starts
        minor = select(peaks, stability="metastable")
        weight = minor.set_index("N")["weight"].reindex(np.unique(peaks["N"]))
        falls.append(
            f"from {percent(weight.iloc[0])} at N = {number(weight.index[0])} to"
            f" {percent(weight.iloc[-1])} at N = {number(weight.index[-1])}"
        )
        text = f"At {swept(peaks, 'J', 'h')} its weight falls {falls[-1]}."
        parts.append(Clause(text, weight.diff().iloc[1:] < 0))
        tables.append(renamed(minor, J="J", h="h", N="N", weight="weight"))
    rows = select(sweeps, sweep="metastable", parameter="J").query("J > 1")
    weights = rows.pivot(index=["J", "h"], columns="N", values="negative")
    falling = ((weights.diff(axis=1) < 0) | (weights == 0)).iloc[:, 1:].all(axis=1)
    parts.append(
        Clause(f"It falls for {falling.sum()} of {len(falling)} pairs of J and h.", falling)
    )
    return Finding(
        f"Its weight falls with N wherever we tried it: in Fig. 6, {falls[0]}.",
        parts,
        {"The metastable peak": pd.concat(tables)},
        f"Fig. 6 has {swept(disjoint, 'J', 'h')}, and Fig. 7 {swept(overlap, 'J', 'h')}."
        f" We tried {swept(rows, 'J', 'h', 'N')}.",
    )


@claim(
    "fv-metastable-fails",
    where="§2.1.3, Fig. 8",
    says="With a metastable peak, Eqs. 11-12 get worse as J grows past 1.",
    rule="Read loosely, J and h are not recovered at the end of the sweep, wherever the minor peak"
    " holds over 0.1%. Read strictly, both errors grow at every step from J = 1, for every h"
    " and N.",
    experiments="metastable_sweep",
    tables="studies/sweeps",
    figures="fig08",
    worded_for="partly",
)
def metastable_fails(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="metastable")
    errors = rows.assign(error=(rows["exact"] - rows["true"]).abs())
    errors = errors.pivot(index=["h", "N", "parameter"], columns="J", values="error")
    steady = (errors.diff(axis=1).iloc[:, 1:] > 0).all(axis=1).groupby(["h", "N"]).all()
    end = rows.query("J == J.max()")
    two_peaks = end[end["negative"] > _VISIBLE]
    returns = f"at {swept(end, 'J')} Eq. 11 returns anything from"
    returns += f" {span(select(two_peaks, parameter='J')['exact'], 2)}, depending on hN"
    count = f"{steady.sum()} of {len(steady)} pairs of h and N"
    table = wide(
        end.assign(weight=end["negative"]), ["h", "N", "weight"], "parameter", "exact", "{} found"
    )
    table["errors grow at every step"] = steady.map({True: "yes", False: "no"}).to_numpy()
    return Finding(
        f"They fail wherever a sample meets both peaks: {returns}. The errors grow at every step"
        f" for only {count}, since the estimate can cross the truth and a large hN leaves"
        " one peak.",
        [
            Clause(f"Loosely: {returns}.", missed(two_peaks)),
            Clause(f"Strictly: both errors grow at every step for {count}.", steady),
        ],
        {f"At {swept(end, 'J')}": table.rename(columns={"weight": "weight of the minor peak"})},
        f"Fig. 8 has h = 0.001 and N = 2000. We tried {swept(rows, 'h', 'N')}.",
    )


@claim(
    "fv-metastable-error-bars",
    where="§2.1.3, Fig. 8",
    says="With a metastable peak, the error bars grow with J.",
    rule="For every h and N of the sweep, both error bars are longer at J = 1.5 than at J = 1.",
    experiments="metastable_sweep",
    tables="studies/sweeps",
    figures="fig08",
    worded_for="partly",
)
def metastable_error_bars(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="metastable spread")
    bars = rows.pivot(index=["h", "N", "parameter"], columns="J", values="std")
    growth = (bars.iloc[:, -1] / bars.iloc[:, 0]).rename("growth").reset_index()
    grows = growth["growth"] > 1
    tilt = growth["h"] * growth["N"]
    onset = number(tilt[tilt > tilt[~grows].to_numpy().max(initial=0)].min())
    return Finding(
        f"They grow wherever hN is at least {onset}. Below that the two peaks almost balance, and"
        " an error bar can shrink.",
        [Clause(f"{grows.sum()} of {len(grows)} error bars grow.", grows)],
        {
            f"The error bar of {name} at J = 1.5, over that at J = 1": wide(
                select(growth, parameter=name), ["h"], "N", "growth", "N = {}"
            )
            for name in "Jh"
        },
        f"Fig. 8 has h = 0.001 and N = 2000. We tried {swept(rows, 'h', 'N')}.",
    )


@claim(
    "fv-disjoint",
    where="§2.1.3, Fig. 6",
    says="When the two peaks are disjoint, both remedies work.",
    rule=f"For both methods and at every point of the sweep, {RECOVERS}.",
    experiments="disjoint",
    tables="studies/sweeps",
    figures="fig06",
    worded_for="partly",
)
def disjoint(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="disjoint")
    drawn = select(rows, J=1.5, h=0.001)
    largest = rows.assign(bias=bias(rows).abs(), method=rows["method"].replace(REMEDIES))
    largest = largest.groupby(["method", "N", "parameter"], as_index=False)["bias"].max()
    largest["bias"] *= np.where(largest["parameter"] == "J", 100, 1)
    table = wide(largest, ["method", "N"], "parameter", "bias", "size of bias in {}")
    return Finding(
        f"Both recover J and h {from_size(recovered(drawn))} in the case of Fig. 6, and"
        f" {from_size(recovered(rows))} over the whole sweep. Smaller systems have a bias of up to"
        f" {worst_of_both(rows)}.",
        both_remedies(rows),
        {
            "Bias in the case of Fig. 6": bias_table(drawn, "method", "N"),
            "The largest over J and h": table.rename(
                columns={"size of bias in J": "size of bias in J (%)"}
            ),
        },
        f"Fig. 6 has {swept(drawn, 'J', 'h')}. We tried {swept(rows, 'J', 'h', 'N')}.",
    )


@claim(
    "fv-overlap-fails",
    where="§2.1.3, Fig. 9",
    says="When the peaks overlap, the remedies do not reconstruct J and h properly.",
    rule="Read by the eye, the bias of sign flip exceeds its error bar, in J or in h. Read by our"
    " tolerance, it exceeds 5% in J or 0.05 in h, and so does that of clustering.",
    experiments="overlap",
    tables="exact/overlap studies/sweeps",
    figures="fig09",
    worded_for="partly",
)
def overlap_fails(exact: DataFrame, sweeps: DataFrame) -> Finding:
    exact, rows = exact[exact["method"].isin(REMEDIES)], select(sweeps, sweep="overlap spread")
    rows = rows.assign(bars=(rows["exact"] - rows["true"]) / rows["std"])
    farthest = rows["bars"].abs().groupby([rows["J"], rows["h"], rows["N"]]).max()
    visible = farthest > 1
    onset = from_size(recovered(exact))
    return Finding(
        f"The bias is plain to see, at up to {number(farthest.max(), 2)} error bars, and fades as"
        f" the peaks part. Yet in the case of Fig. 9 it is within our tolerance {onset}.",
        [
            Clause(
                f"By the eye: it is visible at {visible.sum()} of {len(visible)} points.", visible
            ),
            Clause(f"By our tolerance: both remedies are within it {onset}.", missed(exact)),
        ],
        {
            "Bias of sign flip, in error bars": wide(
                rows, ["parameter", "J", "h"], "N", "bars", "N = {}"
            ),
            "Bias in the case of Fig. 9": bias_table(exact, "method", "N"),
        },
        f"Fig. 9 has {swept(exact, 'J', 'h')}. We tried {swept(rows, 'J', 'h', 'N')}.",
    )


@claim(
    "fv-overlap",
    where="§2.1.3, Fig. 9",
    says="When the peaks overlap, the error in J is under 2%, and worst at N = 2000.",
    rule="None. The paper gives neither J nor h, and we chose ours to give these two numbers.",
    experiments="overlap",
    tables="exact/overlap studies/sweeps",
    figures="fig09",
    worded_for="not judged",
)
def overlap(exact: DataFrame, sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="overlap", parameter="J")
    rows = rows.assign(bias=100 * bias(rows))
    errors = rows.pivot(index=["J", "h"], columns="N", values="bias").abs()
    fitting = errors.index[(errors[2000] < 2) & (errors[2000] == errors.max(axis=1))]
    fits = swept(fitting.to_frame(), "J", "h") if len(fitting) else "none"
    flipped = select(exact, method="sign-flip")
    large, small = flipped[flipped["N"] >= rows["N"].min()], flipped.query("N == N.min()")
    return Finding(
        "We chose J and h to give these numbers, so agreement would be circular. If N starts at"
        f" {number(rows['N'].min())}, {len(fitting)} of the {len(errors)} pairs that we tried give"
        f" both numbers ({fits}).",
        [
            Clause(f"With {swept(large, 'N')}, the bias in Fig. 9 is at most {worst(large, 'J')}."),
            Clause(f"At {swept(small, 'N')} it reaches {worst(small, 'J')}."),
        ],
        {"Bias of J by sign flip (%)": wide(rows, ["h", "J"], "N", "bias", "N = {}")},
        f"Fig. 9 has {swept(exact, 'J', 'h')}. We tried {swept(rows, 'J', 'h')}.",
    )


@claim(
    "fv-field-sign",
    where="§2.1.3",
    says="Data from the minor peak alone can give an h whose sign is opposite to that of m.",
    rule="At every point of the sweep, Eq. 12 on the minor peak has the sign opposite to its m.",
    experiments="disjoint",
    tables="studies/sweeps",
    worded_for="consistent",
)
def field_sign(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="minor peak", parameter="h")
    text = f"The minor peak has m from {span(rows['m'], 2)}, yet Eq. 12 gives h from"
    text += f" {span(rows['exact'], 2)}"
    return Finding(
        f"{text}: the sign of the true field.",
        [
            Clause(f"{text}.", rows["exact"] * rows["m"] < 0),
            Clause(f"Part of that is bias, of up to {worst(rows, 'h')}, which has the same sign."),
        ],
        {"h by Eq. 12, from the minor peak": wide(rows, ["J", "h"], "N", "exact", "N = {}")},
        f"We tried {swept(rows, 'J', 'h', 'N')}.",
    )


CLAIMS = (
    symmetric_fails,
    symmetric,
    flip_cheaper,
    metastable_peak,
    metastable_fails,
    metastable_error_bars,
    disjoint,
    overlap_fails,
    overlap,
    field_sign,
)
