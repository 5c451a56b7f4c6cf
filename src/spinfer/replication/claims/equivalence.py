"""CLMT's claims about the map between the KIM and VDAR (§1 and §2)."""

import numpy as np
import pandas as pd
from pandas import DataFrame

from spinfer.replication.claims.claim import Clause, Finding, claim, select
from spinfer.replication.claims.wording import number, renamed, wide

_ROUNDING = 1e-9
_GREEK = {"nu": "ν", "chi": "χ"}
_POINT = ["N", "nu", "chi"]


def _vanishes(text: str, rows: DataFrame) -> Clause:
    """That the value is zero in every row. The text has braces for the largest."""
    values = rows["value"].abs()
    largest = rows.loc[values.fillna(np.inf).idxmax()]
    if holds := (values < _ROUNDING).all():
        return Clause(text.format("under 1e-9"), holds)
    place = [f"{_GREEK.get(key, key)} = {number(v)}" for key, v in largest[_POINT].dropna().items()]
    return Clause(text.format(f"{number(largest['value'], 2)}, at {', '.join(place)}"), holds)


def _largest(table: DataFrame, study: str, **values: object) -> str:
    return number(select(table, study=study, **values)["value"].max(), 2)


@claim(
    "clmt-theorem",
    where="Theorem 1",
    says="For J ≥ 0 the KIM and VDAR(1) are equivalent: they have the same transition"
    " probabilities after every past.",
    rule="The largest gap in a spin's probability is under 1e-9: by Eq. 9, on the paper's own"
    " benchmark, or for the nearest KIM, whatever the map.",
    experiments="equivalence",
    tables="map/equivalence",
    figures="map_gap",
    worded_for="differs",
)
def theorem(table: DataFrame) -> Finding:
    heads = {
        "gap": "largest gap by Eq. 9",
        "typical gap": "mean gap by Eq. 9",
        "nearest gap": "largest gap to the nearest KIM",
    }
    grid = table[table["study"].isin(heads)].pivot(index=_POINT, columns="study", values="value")
    grid = grid[list(heads)].reset_index()
    extreme = grid.sort_values("gap").iloc[-1]
    own = table[table["study"].str.startswith("benchmark")]
    own = wide(own, ["N"], "study", "value", "{}")
    typical = number(select(table, study="benchmark typical gap", N=100)["value"].item(), 1)
    example, by_hand = _counter_example(select(table, study="counts"))
    shown = grid[grid["N"].isin([2, 10, 100]) & grid["nu"].isin([0.1, 0.4, 0.9])]
    return Finding(
        "The KIM and VDAR are not equivalent in general: VDAR is linear in the past, the KIM is"
        " logistic, and Eq. 9 matches only N + 1 of the 2ᴺ pasts. They are often close. On the"
        f" paper's benchmark with 100 spins their probabilities differ by {typical} on average. The"
        f" worst gap on our grid is {number(extreme['gap'], 2)}, where the nearest KIM is within"
        f" {number(extreme['nearest gap'], 2)}.",
        [
            _vanishes("By Eq. 9, the largest gap is {}.", select(table, study="gap")),
            _vanishes("On the benchmark it is {}.", select(table, study="benchmark gap")),
            _vanishes("To the nearest KIM it is {}.", select(table, study="nearest gap")),
            Clause(f"Where Eq. 9 is worst, its mean gap is {number(extreme['typical gap'], 2)}."),
            Clause(
                "The map is exact for one spin, for two with χ = 1/2, and for a spin that copies"
                " from one source. Propositions 1 and 2 hold; the proof leaves the other pasts out."
            ),
        ],
        {
            "The counter-example": by_hand,
            "Every spin copies every spin equally": shown.rename(columns=heads | _GREEK),
            "On the paper's benchmark, by Eq. 9": own.set_axis(
                ["N", "largest gap", "mean gap"], axis=1
            ),
        },
        example=example,
    )


def _counter_example(counts: DataFrame) -> tuple[str, DataFrame]:
    exact = counts.pivot(index="past", columns="model", values="expected")
    p = exact["VDAR"]
    odds = np.log(p / (1 - p))
    alike, unlike = odds["0, 0"] + odds["1, 1"], odds["0, 1"] + odds["1, 0"]
    text = (
        "Take two spins with ν = 0.6, λ = (0.3, 0.7) and χ = 0.2. By Eq. 6, VDAR sets X₁ = 1 with"
        f" probability p = {number(p['0, 0'])} + {number(p['1, 0'] - p['0, 0'])} X₁ +"
        f" {number(p['0, 1'] - p['0, 0'])} X₂ after the past (X₁, X₂). In any KIM the log-odds are"
        " linear in the past, so those after (0, 0) and (1, 1) have the same sum as those after"
        f" (0, 1) and (1, 0). Here the sums are {number(alike)} and {number(unlike)}, so no KIM"
        " equals this VDAR. Eq. 8 matches three pasts, and misses the fourth."
    )
    heads = {"p in VDAR": p, "its log-odds": odds, "p in the KIM of Eq. 8": exact["KIM"]}
    return text, DataFrame(heads).round(3).rename(index="({})".format).reset_index()


@claim(
    "clmt-one-spin",
    where="Eqs. 7a-b",
    says="For one spin, Eqs. 7a-b make the two models equal.",
    rule="Over a grid of ν and χ, the transition probabilities agree to 1e-9.",
    experiments="equivalence",
    tables="map/equivalence",
    worded_for="reproduced",
)
def one_spin(table: DataFrame) -> Finding:
    rows = select(table, study="one spin")
    return Finding(
        "With Eqs. 7a-b as printed, the transition probabilities agree to rounding.",
        [_vanishes("The largest gap is {}.", rows)],
        {"The largest gap": wide(rows, ["nu"], "chi", "value", "χ = {}").rename(columns=_GREEK)},
    )


@claim(
    "clmt-determinant",
    where="Proposition 1",
    says="The matrix of Eq. 9 obeys det Mₙ = (−1)ⁿ 2 det Mₙ₋₁.",
    rule="The recursion holds to 1e-9, with no determinant zero, for n from 3 to 12.",
    experiments="equivalence",
    tables="map/equivalence",
    worded_for="reproduced",
)
def determinant(table: DataFrame) -> Finding:
    rows = select(table, study="determinant").sort_values("N")
    values, n = rows["value"].to_numpy(), rows["N"].to_numpy() + 1
    expected = (-1) ** n[1:] * 2 * values[:-1]
    holds = np.isclose(values[1:], expected, rtol=_ROUNDING, atol=0) & (values[1:] != 0)
    text = f"The determinants are {', '.join(map(number, values[:6]))} and so on"
    return Finding(
        f"{text}, so Eq. 9 has one solution.",
        [Clause(f"{text}, up to n = {n[-1]}.", holds)],
        {"The determinants": DataFrame({"n": n, "det Mₙ": values})},
    )


@claim(
    "clmt-invertible",
    where="Proposition 2 and Eq. 14",
    says="The map is one-to-one between VDAR's parameters and couplings J ≥ 0.",
    rule="Random models of either kind, with ν and χ inside (0, 1), map there and back to within"
    " 1e-9, and no VDAR maps to a negative coupling.",
    experiments="equivalence",
    tables="map/equivalence",
    worded_for="reproduced",
)
def invertible(table: DataFrame) -> Finding:
    trips, least = select(table, study="round trip"), select(table, study="least coupling")
    return Finding(
        "The map between the two sets of parameters is one-to-one, as proved: random models of up"
        f" to {number(trips['N'].max())} spins go there and back unchanged, always with J ≥ 0.",
        [
            _vanishes("The largest error of a round trip is {}.", trips),
            Clause(
                f"The least coupling is {number(least['value'].min(), 1)}.", least["value"] >= 0
            ),
        ],
        {
            "Twenty random models of each size": pd.merge(
                renamed(trips, N="N", value="largest error"), renamed(least, N="N", value="least J")
            )
        },
    )


def _shortfalls(table: DataFrame, model: str) -> tuple[list[Clause], dict[str, DataFrame]]:
    path, step = (select(table, study=f"{s} shortfall", model=model) for s in ("path", "step"))
    clauses = [
        _vanishes("For the entropy of the path, the largest shortfall is {}.", path),
        _vanishes("With the law of the past held fixed, it is {}.", step),
    ]
    both = pd.merge(
        renamed(path, N="N", **_GREEK, value="of the path"),
        renamed(step, N="N", **_GREEK, value="with the past's law fixed"),
    )
    return clauses, {"The shortfall of entropy, in nats a step": both}


_ENTROPY_RULE = (
    "For N up to 3, nothing with the same means and lagged correlations has more entropy, to 1e-9"
    " nats a step. We read this as the paper writes it, for the entropy of the whole path, and also"
    " for one step from a fixed law of the past."
)


@claim(
    "clmt-max-entropy",
    where="§1 and §4",
    says="VDAR(1), like the KIM, has the largest entropy for its means and lagged correlations.",
    rule=_ENTROPY_RULE,
    experiments="equivalence",
    tables="map/equivalence",
    worded_for="differs",
)
def max_entropy(table: DataFrame) -> Finding:
    path, step = (_largest(table, f"{each} shortfall", model="VDAR") for each in ("path", "step"))
    return Finding(
        "VDAR is not in general the maximum-entropy model, a claim that rests on the theorem. With"
        f" up to three spins it falls short by as much as {path} nats a step, or {step} if the"
        " law of the past is held fixed.",
        *_shortfalls(table, "VDAR"),
    )


@claim(
    "clmt-kim-entropy",
    where="§1, Eq. 4",
    says="The KIM has the largest entropy for its means and lagged correlations.",
    rule=_ENTROPY_RULE,
    experiments="equivalence",
    tables="map/equivalence",
    worded_for="partly",
)
def kim_entropy(table: DataFrame) -> Finding:
    return Finding(
        "It has, for one step from a fixed law of the past. Over the whole path it falls short by"
        f" up to {_largest(table, 'path shortfall', model='KIM')} nats a step, since its"
        " normalization depends on the past.",
        *_shortfalls(table, "KIM"),
    )
