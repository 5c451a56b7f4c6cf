"""Every check holds on tables made to fit its claim, and fails on tables made to break it."""

import numpy as np
import pandas as pd
import pytest

from spinfer.replication.claims import CLAIMS, judge
from spinfer.replication.claims.claim import plus_minus

SIZES = [200, 1000, 2000, 8000]
REMEDIES = ["sign-flip", "clustering"]


def grid(**axes):
    return pd.MultiIndex.from_product(axes.values(), names=list(axes)).to_frame(index=False)


def summary(methods, N=SIZES, J=(1.5,), **columns):
    table = grid(method=methods, N=N, J=J, parameter=["J", "h"])
    table["true"] = table["mean"] = table["J"].where(table["parameter"] == "J", 0.1)
    fixed = {
        "std": 0.01,
        "rmse": 0.01,
        "repeats": 20,
        "estimated": 20,
        "m_mean": 0.0,
        "m_std": 0.03,
    }
    return table.assign(**fixed).assign(**columns)


def peaks(count, **columns):
    table = grid(N=SIZES, stability=["stable", "metastable", "stable"][:count])
    return table.assign(J=1.5, width=lambda t: t["N"] ** -0.5, weight=0.3).assign(**columns)


def times(methods, N, seconds):
    return grid(method=methods, N=N).assign(seconds=seconds, se=0.001)


def scores():
    table = grid(
        method=["mean-field", "yule-walker", "yule-walker-unclipped"], simulation=range(50)
    )
    noise, theirs = (
        np.random.default_rng(0).normal(0, 0.03, (2, 150)),
        table["method"] != "mean-field",
    )
    return table.assign(bias=0.5 * theirs + noise[0], rmse=5 + theirs + noise[1])


def studies():
    exact = grid(
        study=["one spin", "gap", "round trip", "entropy shortfall", "least coupling"], N=[1, 2]
    )
    counts = grid(study=["counts"], model=["VDAR", "KIM"], past=["0, 0", "1, 0"], N=[2])
    determinants = pd.DataFrame(
        {"study": "determinant", "N": [1, 2, 3, 4], "value": [-2, 4, 8, -16]}
    )
    return pd.concat(
        [
            exact.assign(value=0.0, nu=0.5, chi=0.2),
            counts.assign(value=0.3, se=0.001),
            determinants,
        ],
        ignore_index=True,
    )


def as_the_papers_say():
    sweep = [0.8, 1.0, 1.2, 1.4]
    return {
        "unique.peaks": peaks(1, mode1=0.922),
        "unique": summary(["standard"]),
        "unique_sweep": summary(["standard"], [1000], sweep, std=lambda t: t["J"] ** 4 / 50),
        "symmetric_untreated": summary(["standard"], mean=1.0),
        "symmetric": summary(REMEDIES),
        "remedy_cost": times(REMEDIES, [200, 1000], [1, 1, 2, 2]),
        "disjoint.peaks": peaks(2, weight=lambda t: 50 / t["N"]),
        "overlap.peaks": peaks(2, weight=lambda t: 50 / t["N"]),
        "metastable_sweep": summary(["standard"], [2000], sweep, mean=lambda t: t["true"] + t["J"]),
        "disjoint": summary(REMEDIES),
        "overlap": summary(REMEDIES, mean=lambda t: t["true"] + 0.015 * (t["N"] == 2000)),
        "minor_peak": summary(["standard"], m_mean=-0.8),
        "critical": summary(
            ["standard", "critical"], mean=lambda t: t["true"] - 0.05 * (t["method"] == "standard")
        ),
        "near_critical": summary(["critical"], mean=lambda t: t["true"] + 0.02 + t["N"] / 1e5),
        "two_species.peaks": pd.DataFrame(
            {"state1": [-0.6436, 0.6489], "state2": [-0.6432, 0.6496]}
        ),
        "two_species": summary(REMEDIES),
        "three_states.peaks": peaks(3),
        "three_states": summary(REMEDIES, mean=lambda t: t["true"] + (t["method"] == "sign-flip")),
        "equivalence": studies(),
        "kim_time": times(["mean-field", "yule-walker"], [10, 10_000], [2, 30, 1, 31]),
        "kim_accuracy": scores(),
    }


def verdicts(tables, changes=(), assumed=()):
    settings = {name: dict(assumed).get(name, ["grid"]) for name in tables}
    return judge(tables, dict(changes), settings).set_index("id")


# A claim, the table that breaks it, the rows to change, and their new value.
BREAKS = [
    ("fv-peak", "unique.peaks", "N == 8000", "mode1", 0.92),
    ("fv-peak", "unique.peaks", "N == 8000", "width", 1),
    ("fv-unique", "unique", "N == 200 and parameter == 'h'", "mean", 0.12),
    ("fv-unique", "unique", "N == 200", "std", 0.03),
    ("fv-unique", "unique", "N == 200", "estimated", 19),
    ("fv-error-growth", "unique_sweep", "J == 0.8 and parameter == 'h'", "std", 1),
    ("fv-symmetric-fails", "symmetric_untreated", "N == 200", "m_mean", 0.5),
    ("fv-symmetric-fails", "symmetric_untreated", "N == 200", "mean", 1.5),
    ("fv-symmetric", "symmetric", "method == 'clustering' and N == 200", "mean", 2),
    ("fv-flip-cheaper", "remedy_cost", "method == 'sign-flip' and N == 1000", "seconds", 3),
    ("fv-metastable-peak", "overlap.peaks", "N == 8000", "weight", 0.4),
    ("fv-metastable-peak", "disjoint.peaks", "N == 8000", "stability", "stable"),
    ("fv-metastable-fails", "metastable_sweep", "J == 1.4 and parameter == 'J'", "mean", 1.4),
    ("fv-disjoint", "disjoint", "method == 'sign-flip' and N == 200", "mean", 2),
    ("fv-overlap", "overlap", "N == 2000 and parameter == 'J'", "mean", 1.54),
    ("fv-overlap", "overlap", "N == 8000 and parameter == 'J'", "mean", 1.529),
    ("fv-field-sign", "minor_peak", "N == 200", "mean", -0.1),
    ("fv-critical", "critical", "method == 'standard' and N == 8000", "mean", 1.6),
    ("fv-critical", "critical", "method == 'critical' and N == 200", "mean", 1.6),
    ("fv-near-critical", "near_critical", "N == 200", "mean", 1.4),
    ("fv-near-critical", "near_critical", "N == 200", "mean", 3),
    ("fv-two-maxima", "two_species.peaks", "state1 > 0", "state2", 0.6497),
    ("fv-two-species", "two_species", "N == 200 and parameter == 'h'", "mean", -0.06),
    ("fv-two-species", "two_species", "N == 2000 and parameter == 'h'", "mean", -0.06),
    ("fv-three-states", "three_states.peaks", "stability == 'metastable'", "weight", 0.001),
    ("fv-three-states", "three_states", "method == 'sign-flip' and N == 200", "mean", 1.5),
    ("fv-three-states", "three_states", "method == 'clustering' and N == 1000", "mean", 9),
    ("clmt-one-spin", "equivalence", "study == 'one spin'", "value", 1e-6),
    ("clmt-determinant", "equivalence", "study == 'determinant' and N == 4", "value", 16),
    ("clmt-determinant", "equivalence", "study == 'determinant'", "value", 0),
    ("clmt-invertible", "equivalence", "study == 'round trip'", "value", 1e-6),
    ("clmt-invertible", "equivalence", "study == 'least coupling'", "value", -0.1),
    ("clmt-theorem", "equivalence", "study == 'gap' and N == 2", "value", 0.1),
    ("clmt-theorem", "equivalence", "model == 'KIM' and past == '1, 0'", "value", 0.31),
    ("clmt-max-entropy", "equivalence", "study == 'entropy shortfall'", "value", 0.01),
    ("clmt-time", "kim_time", "method == 'yule-walker' and N == 10", "seconds", 3),
    ("clmt-time", "kim_time", "method == 'yule-walker' and N == 10000", "seconds", 10),
    ("clmt-yule-walker", "kim_accuracy", "method == 'yule-walker'", "bias", -0.1),
    ("clmt-yule-walker", "kim_accuracy", "method == 'yule-walker-unclipped'", "rmse", 4),
    ("clmt-mean-field", "kim_accuracy", "method == 'mean-field' and simulation > 3", "bias", 0.12),
]


def test_every_claim_can_hold_and_has_a_table_that_breaks_it():
    found = verdicts(as_the_papers_say())
    assert set(found["verdict"]) == {"reproduced"}
    assert not found["borderline"].any()
    assert {each[0] for each in BREAKS} == {claim.id for claim in CLAIMS}


@pytest.mark.parametrize(("claim", "name", "rows", "column", "value"), BREAKS)
def test_a_broken_table_fails_its_claim_alone(claim, name, rows, column, value):
    tables = as_the_papers_say()
    tables[name].loc[tables[name].eval(rows), column] = value
    found = verdicts(tables)
    assert found.index[found["verdict"] == "differs"].tolist() == [claim]
    assert "Fails" in found.loc[claim, "evidence"]


@pytest.mark.parametrize(("mean", "verdict"), [(1.509, "reproduced"), (1.511, "differs")])
def test_a_measure_near_its_threshold_is_borderline(mean, verdict):
    tables = as_the_papers_say()
    tables["unique"].loc[0, "mean"] = mean
    assert verdicts(tables).loc["fv-unique", ["verdict", "borderline"]].tolist() == [verdict, True]


def test_assumed_and_changed_experiments_alter_the_verdict():
    found = verdicts(as_the_papers_say(), {"unique": "it was changed"}, {"symmetric": ["N"]})
    assert found.loc["fv-symmetric", "verdict"] == "consistent"
    assert found.index[found["verdict"] == "not checked"].tolist() == ["fv-peak", "fv-unique"]
    assert found.loc["fv-peak", "evidence"] == "it was changed"


def test_values_are_rounded_to_their_errors():
    assert [plus_minus(-1.23456, 0.0123), plus_minus(1234.5, 250)] == [
        "−1.235 ± 0.012",
        "1234 ± 250",
    ]
