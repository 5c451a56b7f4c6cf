"""FV's claims about the critical point (§2.1.4 and the appendix)."""

import numpy as np
from pandas import DataFrame

from spinfer.replication.claims.bias import RECOVERS, bias, bias_table, recovery, worst
from spinfer.replication.claims.claim import Clause, Finding, claim, rising, select
from spinfer.replication.claims.wording import number, percent, renamed, span


def _ends(rows: DataFrame) -> str:
    """The size of both biases of J, at the least N and at the greatest."""
    ends = rows.sort_values("N").iloc[[0, -1]]
    exact, finite = ([percent(abs(b)) for b in bias(ends, each)] for each in ("exact", "mean"))
    least, greatest = map(number, ends["N"])
    return (
        f"{exact[0]} at N = {least} and {exact[1]} at N = {greatest}"
        f" ({finite[0]} and {finite[1]} at M = 1000)"
    )


def _too_low(case: DataFrame) -> Clause:
    rows = select(case, method="standard", parameter="J")
    return Clause(f"Eq. 11 is too low at every N, by {_ends(rows)}.", bias(rows) < 0)


@claim(
    "fv-critical",
    where="§2.1.4, Fig. 10",
    says="At the critical point, Eq. 11 is too low at every N, and Eq. 17 is right.",
    rule=f"At every N, Eq. 11 gives less than 1. For Eqs. 17-19, {RECOVERS}.",
    experiments="critical",
    tables="studies/sweeps",
    figures="fig10",
    worded_for="reproduced",
)
def critical(sweeps: DataFrame) -> Finding:
    case = select(sweeps, sweep="critical")
    rows = select(case, method="critical")
    return Finding(
        "At the critical point the standard formula underestimates J, by"
        f" {_ends(select(case, method='standard', parameter='J'))}. The paper's critical formula,"
        f" Eq. 17, has a bias of at most {worst(rows, 'J')}.",
        [_too_low(case), recovery("Eqs. 17-19", rows)],
        {"Bias": bias_table(case)},
    )


@claim(
    "fv-near-critical",
    where="§2.1.4, Fig. 11",
    says="Just off the critical point, Eq. 17 is too high, and more so as N grows.",
    rule="Its bias is positive at every N, has a positive slope against N, and is largest at the"
    " largest N.",
    experiments="near_critical",
    tables="studies/sweeps",
    figures="fig11",
    worded_for="reproduced",
)
def near_critical(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="near critical", method="critical", parameter="J").sort_values("N")
    errors = bias(rows).set_axis(rows["N"])
    least = errors.sort_values().index[0]  # idxmin would raise on NaN
    grows = np.cov(rows["N"], errors)[0, 1] > 0 and errors.iloc[-1] == errors.max()
    return Finding(
        f"Eq. 17 is too high at every N, by {_ends(rows)}.",
        [
            Clause(f"The bias runs from {span(100 * errors, 2)}%.", errors > 0),
            Clause(f"It is {_ends(rows)}.", grows),
            Clause(f"Its least is {percent(errors.min())}, at N = {number(least)}."),
        ],
        {"Bias": bias_table(rows)},
    )


@claim(
    "fv-near-critical-standard",
    where="§2.1.4, Fig. 11",
    says="Just off the critical point, Eq. 11 is still too low.",
    rule="Its bias is negative at every N.",
    experiments="near_critical",
    tables="studies/sweeps",
    figures="fig11",
    worded_for="reproduced",
)
def near_critical_standard(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="near critical", method="standard", parameter="J")
    clause = _too_low(rows)
    return Finding(clause.text, [clause], {"Bias": bias_table(rows)})


@claim(
    "fv-near-critical-field",
    where="§2.1.4, Fig. 11",
    says="Just off the critical point, the error of the field by Eq. 19 is large.",
    rule="At every N the bias exceeds the field itself. Our tolerance of 0.05 would be no fair"
    " measure for a field of 0.0001.",
    experiments="near_critical",
    tables="studies/sweeps",
    figures="fig11",
    worded_for="reproduced",
)
def near_critical_field(sweeps: DataFrame) -> Finding:
    fields = select(sweeps, sweep="near critical", parameter="h")
    rows, standard = (select(fields, method=method) for method in ("critical", "standard"))
    exact, finite = ((bias(rows, each) / rows["true"]).abs() for each in ("exact", "mean"))
    text = f"The bias of Eq. 19 is {span(exact, 2)} times h itself ({span(finite, 2)} at M = 1000)."
    closer = percent((bias(standard) / standard["true"]).abs().max())
    return Finding(
        f"{text} The exact bias of Eq. 12 is at most {closer} of h.",
        [Clause(text, exact > 1)],
        {"Bias": bias_table(fields)},
    )


@claim(
    "fv-criticality-test",
    where="§2.1.4 and §4",
    says="Eq. 17 can tell critical data from nearly critical ones.",
    rule="Reject criticality when Eq. 17 exceeds 95% of its values at the critical point. At every"
    " N, one sample of M = 1000 from the point of Fig. 11 is rejected more often than not.",
    experiments="near_critical",
    tables="studies/criticality",
    figures="fig11 fig10",
    worded_for="partly",
)
def criticality_test(power: DataFrame) -> Finding:
    share = power.set_index("N")["power"]
    small, medium, large = (f"{share[N]:.0%} at N = {number(N)}" for N in (200, 1000, 10_000))
    text = f"{small}, {medium} and {large}"
    table = power.assign(power=100 * power["power"])
    return Finding(
        "Eq. 17 tells the paper's nearly critical point from the critical one only in large"
        f" systems. As a 5% test on one sample, its power is about {text}.",
        [
            Clause(f"The power is {text}.", share > 0.5),
            Clause("Each power comes from 1000 repeats, and is uncertain by up to 3 points."),
        ],
        {"The test": renamed(table, N="N", threshold="threshold of J", power="power (%)")},
    )


@claim(
    "fv-limits",
    where="Appendix, Eqs. 29, 32 and 34",
    says="N Var(m) tends to χ. At the critical point, N^¼ m tends to the law exp(−x⁴/12), and its"
    " variance χ̂ to 1.1708.",
    rule="On the exact distribution, each gap to the limit shrinks from one N to the next, and is"
    " under 1% at N = 10,000. For Eq. 32 it is the largest gap between distribution functions.",
    experiments="critical",
    tables="studies/limits",
    figures="fig10",
    worded_for="reproduced",
)
def limits(table: DataFrame) -> Finding:
    scale = table["limit"].where(table["limit"] != 0, 1)
    table = table.assign(gap=(table["value"] - table["limit"]).abs() / scale).sort_values("N")
    clauses = []
    for equation in (29, 32, 34):
        gaps = select(table, equation=equation).pivot(index=["J", "h"], columns="N", values="gap")
        shrinks, last = rising(-gaps), gaps.iloc[:, -1]
        text = f"Eq. {equation}: a gap of {percent(last.max())} at N = {number(gaps.columns[-1])}."
        clauses.append(Clause(text, shrinks & (last < 0.01)))
    end = select(table, equation=34).iloc[-1]
    heads = {"equation": "Eq.", "J": "J", "h": "h", "N": "N", "value": "exact", "limit": "limit"}
    return Finding(
        f"All three limits hold. At N = {number(end['N'])} the exact χ̂ is {end['value']:.4f},"
        f" against {end['limit']:.4f}.",
        clauses,
        {"The approach to the limits": renamed(table.sort_index(), **heads)},
    )
