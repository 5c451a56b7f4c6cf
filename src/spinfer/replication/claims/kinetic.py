"""The claims of Campajola, Lillo, Mazzarisi & Tantari."""

import math
from collections.abc import Iterator

import numpy as np
from pandas import DataFrame

from spinfer.replication.claims.claim import (
    Part,
    above,
    claim,
    exact,
    faster,
    plus_minus,
    select,
    time_ratios,
    weakest,
    within_spread,
)

_ROUNDING = 1e-9


def _vanishes(table: DataFrame, study: str, what: str) -> Part:
    rows = select(table, study=study)
    worst = rows.loc[rows["value"].abs().idxmax()]
    text = f"largest {what} {worst['value']:.3g}"
    if not (holds := abs(worst["value"]) < _ROUNDING):
        text += f", at N = {worst['N']}"
        text += f", ν = {worst['nu']:g}, χ = {worst['chi']:g}" * bool(np.isfinite(worst["nu"]))
    return exact(text, holds)


@claim(
    "clmt-one-spin",
    where="CLMT Eqs. 7a-b",
    says="For one spin, Eqs. 7a-b make the two models equal.",
    rule="Over a grid of ν and χ, the transition probabilities agree to 1e-9.",
    tables="equivalence",
    figures="map_gap",
)
def one_spin(table: DataFrame) -> Iterator[Part]:
    yield _vanishes(table, "one spin", "gap")


@claim(
    "clmt-determinant",
    where="CLMT Proposition 1",
    says="The matrix of Eq. 9 obeys det Mₙ = (−1)ⁿ 2 det Mₙ₋₁.",
    rule="The recursion holds to 1e-9, with no determinant zero, for n from 3 to 12.",
    tables="equivalence",
)
def determinant(table: DataFrame) -> Iterator[Part]:
    rows = select(table, study="determinant").sort_values("N")
    values, n = rows["value"].to_numpy(), rows["N"].to_numpy() + 1
    holds = values.all() and np.allclose(values[1:], (-1) ** n[1:] * 2 * values[:-1], _ROUNDING, 0)
    listed = ", ".join(f"{value:.0f}" for value in values).replace("-", "−")
    yield exact(f"determinants {listed}", holds)


@claim(
    "clmt-invertible",
    where="CLMT Proposition 2 and Eq. 14",
    says="The map is one-to-one between VDAR's parameters and couplings J ≥ 0.",
    rule="Random models of either kind, with ν and χ inside (0, 1), map there and back to within"
    " 1e-9, and no VDAR maps to a negative coupling.",
    tables="equivalence",
)
def invertible(table: DataFrame) -> Iterator[Part]:
    yield _vanishes(table, "round trip", "error")
    least = select(table, study="least coupling")["value"].min()
    yield exact(f"least coupling {least:.2g}", least >= 0)


@claim(
    "clmt-theorem",
    where="CLMT Theorem 1",
    says="Under the map, the two models have equal transition probabilities after every past.",
    rule="Over a grid of N, ν and χ they agree to 1e-9, and in two simulated chains the counted"
    " transitions agree within four standard errors.",
    tables="equivalence",
    figures="map_gap",
)
def theorem(table: DataFrame) -> Iterator[Part]:
    yield _vanishes(table, "gap", "gap")
    vdar, kim = (select(table, study="counts", model=m).set_index("past") for m in ("VDAR", "KIM"))
    distance = (vdar["value"] - kim["value"]).abs() / np.hypot(vdar["se"], kim["se"])
    past = distance.idxmax()
    counted = [plus_minus(*counts.loc[past, ["value", "se"]]) for counts in (vdar, kim)]
    text = f"after the past ({past}), counted {counted[0]} for VDAR and {counted[1]} for the KIM"
    yield Part(text, 4 - distance.max())


@claim(
    "clmt-max-entropy",
    where="CLMT §1 and §4",
    says="VDAR(1), like the KIM, has the largest entropy for its means and lagged correlations.",
    rule="From VDAR's stationary pasts, no transition rule with the same means and lagged"
    " correlations has more entropy, to 1e-9 nats a step, for N up to 3.",
    tables="equivalence",
)
def max_entropy(table: DataFrame) -> Iterator[Part]:
    yield _vanishes(table, "entropy shortfall", "shortfall in nats")


@claim(
    "clmt-time",
    where="CLMT §3, Fig. 1",
    says="Yule-Walker is faster for small N, and the two methods are alike for large N.",
    rule="Up to N = 100, Yule-Walker's median time is lower. From N = 3000, the two are within"
    " a factor 1.5. Times belong to an implementation, so their errors include 10% for that.",
    tables="kim_time",
    figures="mf_vs_yw",
)
def time(times: DataFrame) -> Iterator[Part]:
    yield weakest(faster(times[times["N"] <= 100], "yule-walker", "mean-field"))
    ratios = time_ratios(times[times["N"] >= 3000], "mean-field", "yule-walker")
    N, ratio, se = max(ratios, key=lambda each: abs(math.log(each[1])))
    text = f"mean-field takes {plus_minus(ratio, se)} times as long at N = {N}"
    yield above(text, math.log(1.5) - abs(math.log(ratio)), se / ratio)


@claim(
    "clmt-yule-walker",
    where="CLMT §3, Fig. 1",
    says="Yule-Walker has a positive bias, and a larger RMSE than mean field.",
    rule="Both hold for the mean over the simulations, with clipping and on the unclipped spins.",
    tables="kim_accuracy",
    figures="mf_vs_yw yw_readings",
)
def yule_walker(scores: DataFrame) -> Iterator[Part]:
    rival = select(scores, method="mean-field").set_index("simulation")["rmse"]
    for method, name in (("yule-walker", "clipped"), ("yule-walker-unclipped", "unclipped")):
        rows = select(scores, method=method).set_index("simulation")
        bias, rmse, excess = rows["bias"], rows["rmse"], rows["rmse"] - rival
        yield above(f"{name}: bias {plus_minus(bias.mean(), bias.sem())}", bias.mean(), bias.sem())
        both = [plus_minus(values.mean(), values.sem()) for values in (rmse, rival)]
        yield above(f"{name}: RMSE {both[0]} against {both[1]}", excess.mean(), excess.sem())


@claim(
    "clmt-mean-field",
    where="CLMT §3, Fig. 1",
    says="The bias of mean field is close to zero.",
    rule="Zero is within one standard deviation of the mean of the histogram of the bias.",
    tables="kim_accuracy",
    figures="mf_vs_yw yw_readings",
)
def mean_field(scores: DataFrame) -> Iterator[Part]:
    bias = select(scores, method="mean-field")["bias"]
    text = f"bias {plus_minus(bias.mean(), bias.std())} (mean ± s.d.) of the mean coupling"
    yield within_spread(text, bias.mean(), bias.std(), bias.count())


CLAIMS = (one_spin, determinant, invertible, theorem, max_entropy, time, yule_walker, mean_field)
