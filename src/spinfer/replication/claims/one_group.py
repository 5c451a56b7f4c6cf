"""Fedele & Vernia's claims about the Curie-Weiss model."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from pandas import DataFrame

from spinfer.replication.claims.claim import (
    RECOVERS,
    REMEDIES,
    Part,
    above,
    claim,
    exact,
    fails,
    faster,
    plus_minus,
    recovers,
    se_of_log_std,
    se_of_mean,
    select,
    weakest,
    within_spread,
)


@claim(
    "fv-peak",
    where="FV §2.1.1, Fig. 1",
    says="The distribution peaks at m = 0.922 and narrows as N grows.",
    rule="At every N there is one peak, whose mode is within a lattice step and rounding of"
    " 0.922. Its width falls from each N to the next.",
    tables="unique.peaks",
    figures="fig01",
)
def peak(peaks: DataFrame) -> Iterator[Part]:
    modes, widths = peaks["mode1"], peaks.sort_values("N")["width"]
    centred = ((modes - 0.922).abs() <= 2 / peaks["N"] + 5e-4).all() and peaks["N"].is_unique
    yield exact(f"modes from {modes.min():.4f} to {modes.max():.4f}", centred)
    yield exact(f"width {widths.iloc[0]:.4f} to {widths.iloc[-1]:.4f}", widths.diff().max() < 0)


@claim(
    "fv-unique",
    where="FV §2.1.1, Fig. 2",
    says="With one state, Eqs. 11-12 recover J and h at every N, with error bars of like size.",
    rule=f"At every N, {RECOVERS}, and each error bar is within a factor 2 of their median.",
    tables="unique",
    figures="fig02",
)
def unique(table: DataFrame) -> Iterator[Part]:
    table = select(table, method="standard")
    yield recovers("Eqs. 11-12", table)
    offsets = np.log(table["std"] / table.groupby("parameter")["std"].transform("median")).abs()
    factor, se = math.exp(offsets.max()), se_of_log_std(table.iloc[0])
    text = f"error bars within a factor {plus_minus(factor, factor * se)} of their median"
    yield above(text, math.log(2 / factor), se)


@claim(
    "fv-error-growth",
    where="FV §2.1.1, Fig. 3",
    says="The error bars grow with J.",
    rule="For J and for h, the logarithm of the error bar has a positive slope against J.",
    tables="unique_sweep",
    figures="fig03",
)
def error_growth(table: DataFrame) -> Iterator[Part]:
    for parameter, rows in select(table, method="standard").groupby("parameter"):
        x = rows["J"] - rows["J"].mean()
        slope = x @ np.log(rows["std"]) / (x @ x)
        se = se_of_log_std(rows.iloc[0]) / math.sqrt(x @ x)
        yield above(f"slope {plus_minus(slope, se)} for {parameter}", slope, se)


@claim(
    "fv-symmetric-fails",
    where="FV §2.1.2",
    says="With two symmetric states the mean magnetization is zero, and Eqs. 11-12 fail.",
    rule="At every N, zero is within one standard deviation of the mean magnetization, and the"
    " true J is not within one of its estimate.",
    tables="symmetric_untreated",
    figures="fig04",
)
def symmetric_fails(table: DataFrame) -> Iterator[Part]:
    table = select(table, method="standard")
    yield weakest(
        within_spread(
            f"mean m = {plus_minus(row['m_mean'], row['m_std'])} (s.d.) at N = {row['N']}",
            row["m_mean"],
            row["m_std"],
            row["repeats"],
        )
        for _, row in table.iterrows()
    )
    yield fails("Eqs. 11-12", table)


def _both_remedies(table: DataFrame) -> list[Part]:
    return [recovers(method, select(table, method=method)) for method in REMEDIES]


symmetric = claim(
    "fv-symmetric",
    where="FV §2.1.2, Fig. 5",
    says="With two symmetric states, sign flip and clustering both recover J and h.",
    rule=f"For both methods and at every N, {RECOVERS}.",
    tables="symmetric",
    figures="fig05",
)(_both_remedies)


@claim(
    "fv-flip-cheaper",
    where="FV §2.1.2",
    says="Sign flip costs less than clustering.",
    rule="At every N, the median time of a fit is lower for sign flip.",
    tables="remedy_cost",
    figures="fig05",
)
def flip_cheaper(times: DataFrame) -> Iterator[Part]:
    yield weakest(faster(times, *REMEDIES))


@claim(
    "fv-metastable-peak",
    where="FV §2.1.3, Figs. 6-7",
    says="The metastable peak is an effect of finite size.",
    rule="In both cases there is a metastable peak at every N, and its weight falls as N grows.",
    tables="disjoint.peaks overlap.peaks",
    figures="fig06 fig07",
)
def metastable_peak(*cases: DataFrame) -> Iterator[Part]:
    for peaks in cases:
        weight = select(peaks, stability="metastable").set_index("N")["weight"]
        weight = weight.reindex(sorted(set(peaks["N"])), fill_value=0)
        text = (
            f"J = {peaks['J'].iloc[0]:g}: weight {weight.iloc[0]:.3f} at N = {weight.index[0]},"
            f" {weight.iloc[-1]:.3f} at N = {weight.index[-1]}"
        )
        yield exact(text, weight.min() > 0 and weight.diff().max() < 0)


@claim(
    "fv-metastable-fails",
    where="FV §2.1.3, Fig. 8",
    says="Eqs. 11-12 get worse as J grows past 1.",
    rule="From J = 1 on, the errors of the mean J and h grow at every step of the sweep.",
    tables="metastable_sweep",
    figures="fig08",
)
def metastable_fails(table: DataFrame) -> Iterator[Part]:
    table = select(table, method="standard")
    for parameter, rows in table[table["J"] >= 1].sort_values("J").groupby("parameter"):
        errors = [(abs(r["mean"] - r["true"]), se_of_mean(r)) for _, r in rows.iterrows()]
        text = (
            f"error of {parameter} from {plus_minus(*errors[0])} at J = {rows['J'].min():g} to"
            f" {plus_minus(*errors[-1])} at J = {rows['J'].max():g}"
        )
        yield weakest(above(text, b[0] - a[0], math.hypot(a[1], b[1])) for a, b in pairwise(errors))


disjoint = claim(
    "fv-disjoint",
    where="FV §2.1.3",
    says="When the two peaks are disjoint, both remedies work.",
    rule=f"For both methods and at every N, {RECOVERS}.",
    tables="disjoint",
    figures="fig06",
)(_both_remedies)


@claim(
    "fv-overlap",
    where="FV §2.1.3, Fig. 9",
    says="When the peaks overlap, the error in J is under 2%, and worst at N = 2000.",
    rule="For both methods, the mean J is within 2% at every N, and no N is worse than 2000 by"
    " three standard errors.",
    tables="overlap",
    figures="fig09",
)
def overlap(table: DataFrame) -> Iterator[Part]:
    for method in REMEDIES:
        errors = {
            row["N"]: (
                100 * abs(row["mean"] / row["true"] - 1),
                100 * se_of_mean(row) / row["true"],
            )
            for _, row in select(table, method=method, parameter="J").iterrows()
        }
        texts = {N: f"{plus_minus(*error)}% at N = {N}" for N, error in errors.items()}
        yield weakest(
            above(f"{method}: error {texts[N]}", 2 - error, se) for N, (error, se) in errors.items()
        )
        worst, worst_se = errors.pop(2000)
        yield weakest(
            above(
                f"{method}: {texts[2000]}, against {texts[N]}",
                worst - error,
                math.hypot(se, worst_se),
                -3 * math.hypot(se, worst_se),
            )
            for N, (error, se) in errors.items()
        )


@claim(
    "fv-field-sign",
    where="FV §2.1.3",
    says="Data from the minor peak alone give an h whose sign is opposite to that of m.",
    rule="At every N, the mean estimate of h and the mean magnetization have opposite signs.",
    tables="minor_peak",
)
def field_sign(table: DataFrame) -> Iterator[Part]:
    yield weakest(
        above(
            f"h = {plus_minus(row['mean'], se_of_mean(row))} with"
            f" m = {plus_minus(row['m_mean'], row['m_std'])} (s.d.) at N = {row['N']}",
            -row["mean"] * np.sign(row["m_mean"]),
            se_of_mean(row),
        )
        for _, row in select(table, method="standard", parameter="h").iterrows()
    )


def _always_off(label: str, rows: DataFrame, sign: int) -> Part:
    return weakest(
        above(
            f"{label} gives J = {plus_minus(row['mean'], se_of_mean(row))} at N = {row['N']}",
            sign * (row["mean"] - row["true"]),
            se_of_mean(row),
        )
        for _, row in rows.iterrows()
    )


@claim(
    "fv-critical",
    where="FV §2.1.4, Fig. 10",
    says="At the critical point, Eq. 11 is too low at every N, and Eq. 17 is right.",
    rule=f"At every N, Eq. 11's mean J is below 1, and for Eq. 17 {RECOVERS}.",
    tables="critical",
    figures="fig10",
)
def critical(table: DataFrame) -> Iterator[Part]:
    yield _always_off("Eq. 11", select(table, method="standard", parameter="J"), -1)
    yield recovers("Eq. 17", select(table, method="critical", parameter="J"))


@claim(
    "fv-near-critical",
    where="FV §2.1.4, Fig. 11",
    says="Near the critical point, Eq. 17 is too high, and more so as N grows.",
    rule="Eq. 17's mean J is above the truth at every N, and has a positive slope against N.",
    tables="near_critical",
    figures="fig11",
)
def near_critical(table: DataFrame) -> Iterator[Part]:
    rows = select(table, method="critical", parameter="J")
    yield _always_off("Eq. 17", rows, +1)
    x = (rows["N"] - rows["N"].mean()) / 10_000
    slope = x @ rows["mean"] / (x @ x)
    se = np.linalg.norm(x * rows.apply(se_of_mean, axis=1)) / (x @ x)
    yield above(f"J rises by {plus_minus(slope, se)} for 10,000 spins", slope, se)


CLAIMS = (
    peak,
    unique,
    error_growth,
    symmetric_fails,
    symmetric,
    flip_cheaper,
    metastable_peak,
    metastable_fails,
    disjoint,
    overlap,
    field_sign,
    critical,
    near_critical,
)
