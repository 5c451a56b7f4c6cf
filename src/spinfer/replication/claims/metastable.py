"""FV's claims about a metastable state (§2.1.3)."""

import numpy as np
import pandas as pd
from pandas import DataFrame

from spinfer.replication.claims.bias import (
    RECOVERS,
    REMEDIES,
    TOLERANCE,
    bias,
    bias_table,
    estimates,
    from_size,
    largest,
    onward,
    recovered,
    worst,
)
from spinfer.replication.claims.claim import Clause, Finding, claim, rising, select
from spinfer.replication.claims.wording import number, percent, ranges, renamed, span, wide

_VISIBLE = 1e-3  # the weight from which a sample of M = 1000 tends to meet a peak
_FIG_8 = "h = 0.001 and N = 2000 in Fig. 8"
_FIG_9 = "J = 1.05, h = 0.0001 and N from 1000 to 8000 in Fig. 9"


@claim(
    "fv-disjoint",
    where="§2.1.3, Fig. 6",
    says="When the two peaks are disjoint, both remedies work.",
    rule=f"For both methods and every J and h of the sweep, {RECOVERS} from some N up, and there"
    " the minor peak still holds over 0.1%. The text gives no N for this claim.",
    experiments="disjoint",
    tables="studies/sweeps",
    figures="fig06",
    worded_for="consistent",
)
def disjoint(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="disjoint")
    within = recovered(rows).unstack("N").apply(onward, axis=1)
    two_peaks = rows.pivot_table("negative", ["method", "J", "h"], "N") > _VISIBLE
    works = (within & two_peaks).any(axis=1)
    drawn, smallest = select(rows, J=1.5, h=0.001), rows.query("N == N.min()")
    return Finding(
        f"Both are within the tolerance {from_size(recovered(drawn))} in the case of Fig. 6, and"
        f" {from_size(recovered(rows))} over the whole sweep. At {ranges(smallest, 'N')} the bias"
        f" reaches {worst(smallest)}. Fields this weak are lost in the error bars.",
        [
            Clause(
                f"{label}: within the tolerance {from_size(recovered(rows)[method])}.",
                works[method],
            )
            for method, label in REMEDIES.items()
        ],
        {"Bias": bias_table(rows)},
        f"{ranges(drawn, 'J', 'h')} in Fig. 6. We tried {ranges(rows, 'J', 'h', 'N')}.",
    )


@claim(
    "fv-field-sign",
    where="§2.1.3 and §4",
    says="Data from the minor peak alone can give an h whose sign is opposite to that of m.",
    rule="For every field above our tolerance of 0.05, Eq. 12 has the sign opposite to m on the"
    " minor peak, and the sign of m on the major one, where a mere bias would oppose m too.",
    experiments="disjoint",
    tables="studies/sweeps",
    figures="fig06",
    worded_for="consistent",
)
def field_sign(sweeps: DataFrame) -> Finding:
    all_minor = select(sweeps, sweep="minor peak", parameter="h")
    all_major = select(sweeps, sweep="major peak", parameter="h")
    minor, major = (rows[rows["h"] > TOLERANCE] for rows in (all_minor, all_major))
    of_minor, of_major = (
        f"m is {span(rows['m'], 2)} and Eq. 12 gives {estimates(rows)}" for rows in (minor, major)
    )
    weak = select(all_major, J=1.5, h=0.001, N=200)["exact"].item()
    limit = "In a weak field the sign is only the bias: at J = 1.5, h = 0.001 and N = 200, even the"
    limit += f" major peak gives {number(weak, 2)}."
    return Finding(
        f"With {ranges(minor, 'h')}, on the minor peak {of_minor}. {limit}",
        [
            Clause(f"On the minor peak, {of_minor}.", minor["exact"] * minor["m"] < 0),
            Clause(f"On the major peak, {of_major}.", major["exact"] * major["m"] > 0),
            Clause(limit),
        ],
        {
            "Bias on the minor peak": bias_table(all_minor),
            "On the major peak": bias_table(all_major),
        },
        f"every value. We tried {ranges(all_minor, 'J', 'h', 'N')}.",
    )


@claim(
    "fv-metastable-peak",
    where="§2.1.3, Figs. 6-7",
    says="The metastable peak is an effect of finite size.",
    rule="In both figures there is a metastable peak at every N, whose weight falls as N grows."
    " Over the sweep, so does the weight of negative m, until it vanishes.",
    experiments="disjoint overlap",
    tables="peaks/disjoint peaks/overlap studies/sweeps",
    figures="fig07 fig06",
    worded_for="consistent",
)
def metastable_peak(disjoint: DataFrame, overlap: DataFrame, sweeps: DataFrame) -> Finding:
    clauses, falls, tables = [], [], []
    for peaks in (disjoint, overlap):
        minor = select(peaks, stability="metastable")
        weight = minor.set_index("N")["weight"].reindex(np.unique(peaks["N"]))
        falls.append(
            f"from {percent(weight.iloc[0])} at N = {number(weight.index[0])} to"
            f" {percent(weight.iloc[-1])} at N = {number(weight.index[-1])}"
        )
        text = f"At {ranges(peaks, 'J', 'h')} its weight falls {falls[-1]}."
        clauses.append(Clause(text, weight.diff().iloc[1:] < 0))
        tables.append(renamed(minor, J="J", h="h", N="N", weight="weight"))
    rows = select(sweeps, sweep="metastable", parameter="J").query("J > 1")
    weights = rows.pivot(index=["J", "h"], columns="N", values="negative")
    falling = ((weights.diff(axis=1) < 0) | (weights == 0)).iloc[:, 1:].all(axis=1)
    clauses.append(
        Clause(f"It falls for {falling.sum()} of {len(falling)} pairs of J and h.", falling)
    )
    return Finding(
        f"Its weight falls with N wherever we tried it: in Fig. 6, {falls[0]}.",
        clauses,
        {"The metastable peak": pd.concat(tables)},
        f"{ranges(disjoint, 'J', 'h')} in Fig. 6, and {ranges(overlap, 'J', 'h')} in Fig. 7."
        f" We tried {ranges(rows, 'J', 'h', 'N')}.",
    )


@claim(
    "fv-metastable-fails",
    where="§2.1.3, Fig. 8",
    says="With a metastable peak, as J grows from 1, Eq. 11 deviates from J and Eq. 12 gets ever"
    " worse.",
    rule="For every h and N at which the minor peak still holds over 0.1% at J = 1.5, the bias of J"
    " exceeds its error bar at some J > 1, and the bias of h grows from each J to the next.",
    experiments="metastable_sweep",
    tables="studies/sweeps",
    figures="fig08",
    worded_for="consistent",
)
def metastable_fails(sweeps: DataFrame) -> Finding:
    every = select(sweeps, sweep="metastable")
    rows = every[every.groupby(["h", "N"])["negative"].transform("min") > _VISIBLE]
    rows = rows.assign(error=(rows["exact"] - rows["true"]).abs())
    couplings = select(rows, parameter="J").query("J > 1")
    deviates = couplings.assign(seen=couplings["error"] > couplings["std"])
    deviates = deviates.groupby(["h", "N"])["seen"].any()
    errors = select(rows, parameter="h").pivot(index=["h", "N"], columns="J", values="error")
    worsens = rising(errors)
    end = couplings.query("J == J.max()")
    returns = f"At {ranges(end, 'J')}, Eq. 11 returns anything from {estimates(end)}"
    pairs = f"of the {len(worsens)} pairs of h and N that have a second peak"
    return Finding(
        f"{returns}, depending on hN. The bias of h grows at every step, for each {pairs}.",
        [
            Clause(f"J deviates for {deviates.sum()} {pairs}.", deviates),
            Clause(f"The bias of h grows at every step for {worsens.sum()} of them.", worsens),
        ],
        {
            "Bias in the case of Fig. 8": bias_table(select(rows, h=0.001, N=2000)),
            "Size of the exact bias of h": wide(
                select(rows, parameter="h"), ["h", "N"], "J", "error", "J = {}"
            ),
        },
        f"{_FIG_8}. We tried {ranges(every, 'h', 'N')}.",
    )


@claim(
    "fv-metastable-error-bars",
    where="§2.1.3, Fig. 8",
    says="With a metastable peak, the error bars grow with J.",
    rule="Both error bars are longer at J = 1.5 than at J = 1, for every h and N that could be"
    " those of Fig. 8: the text says that its h ends badly estimated, so off by more than 0.05.",
    experiments="metastable_sweep",
    tables="studies/sweeps",
    figures="fig08",
    worded_for="consistent",
)
def metastable_error_bars(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="metastable spread")
    start, end = (select(rows, J=J).set_index(["h", "N", "parameter"]) for J in (1, 1.5))
    growth = (end["std"] / start["std"]).unstack()
    bad = ~((end["exact"] - end["true"]).unstack()["h"].abs() <= TOLERANCE)
    shrinking = growth.index[(growth < 1).any(axis=1)]
    tilt = max((h * N for h, N in shrinking), default=0)
    least = number(growth[bad].min(axis=None), 1)
    text = f"Wherever h ends badly estimated, both grow at least {least} times."
    limit = f"An error bar shrinks for {len(shrinking)} of all {len(growth)} pairs of h and N"
    limit += f", where hN is at most {number(tilt)} and the two peaks almost balance."
    table = growth.add_prefix("error bar of ").assign(**{"h ends badly estimated": bad})
    return Finding(
        f"{text} {limit}",
        [Clause(text, growth[bad] > 1), Clause(limit)],
        {"Growth from J = 1 to 1.5, as a factor": table.reset_index()},
        f"{_FIG_8}. We tried {ranges(rows, 'h', 'N')}.",
    )


@claim(
    "fv-overlap-fails",
    where="§2.1.3, Fig. 9",
    says="When the peaks overlap, the remedies do not reconstruct J and h properly.",
    rule="For both methods and every J and h of the sweep, the bias of J exceeds its error bar at"
    " some N. Our 5% does not apply, since the paper itself puts these errors under 2%.",
    experiments="overlap",
    tables="studies/sweeps",
    figures="fig09",
    worded_for="consistent",
)
def overlap_fails(sweeps: DataFrame) -> Finding:
    every = select(sweeps, sweep="overlap spread")
    rows = select(every, parameter="J")
    cases = [rows["method"], rows["J"], rows["h"]]
    exact, finite = (
        ((rows[each] - rows["true"]).abs() / rows["std"]).groupby(cases).max()
        for each in ("exact", "mean")
    )
    last = rows.query("N == N.max()")
    return Finding(
        f"At its worst N, the bias of J is {span(exact, 1)} error bars ({span(finite, 1)} at"
        f" M = 1000). A large N cures it, as the paper says: at {ranges(last, 'N')} it is at most"
        f" {worst(last, 'J')}.",
        [
            Clause(f"{label}: it reaches {span(exact[method], 1)} error bars.", exact[method] > 1)
            for method, label in REMEDIES.items()
        ],
        {"Bias": bias_table(every)},
        f"{_FIG_9}. We tried {ranges(rows, 'J', 'h')}.",
    )


@claim(
    "fv-overlap",
    where="§2.1.3, Fig. 9",
    says="When the peaks overlap, the errors are under 2%, and worst at N = 2000.",
    rule="None. Neither J nor h is in the text that we have, and we chose ours to give these two"
    " numbers. We read the 2% as an error in J.",
    experiments="overlap",
    tables="studies/sweeps",
    figures="fig09",
    worded_for="not judged",
)
def overlap(sweeps: DataFrame) -> Finding:
    every = select(sweeps, sweep="overlap", parameter="J")
    rows = every.assign(bias=100 * bias(every)).query("N >= 1000")
    errors = rows.pivot(index=["J", "h"], columns="N", values="bias").abs()
    fitting = errors.index[(errors[2000] < 2) & (errors[2000] == errors.max(axis=1))]
    fits = ranges(fitting.to_frame(), "J", "h") if len(fitting) else "none"
    drawn = select(sweeps, sweep="overlap spread", J=1.05, h=0.0001)
    small = select(every, J=1.05, h=0.0001, N=100)
    return Finding(
        f"In Fig. 9 the bias is at most {worst(drawn, 'J')}, but we chose J, h and N to that end,"
        f" so agreement is circular. At N = 100 the exact bias would be {largest(small, 'J')}.",
        [Clause(f"{len(fitting)} of {len(errors)} pairs of J and h give both numbers: {fits}.")],
        {"Exact bias of J by sign flip (%)": wide(rows, ["h", "J"], "N", "bias", "N = {}")},
        f"{_FIG_9}. We tried {ranges(rows, 'J', 'h')}.",
    )
