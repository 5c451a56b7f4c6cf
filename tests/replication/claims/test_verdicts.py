"""The verdicts on the real studies: they are the manual's, and each can be overturned."""

import re
from collections import Counter
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from spinfer.replication.claims import CLAIMS, judge
from spinfer.replication.claims.bias import from_size
from spinfer.replication.claims.claim import Clause, Finding
from spinfer.replication.claims.wording import number
from spinfer.replication.pipeline import experiments, protocol
from spinfer.replication.studies import sweeps

ROOT = Path(__file__).parents[3]
BY_ID = {claim.id: claim for claim in CLAIMS}
NAMES = sorted({name for claim in CLAIMS for name in claim.tables})
RANK = {"differs": 0, "partly": 1, "consistent": 2, "reproduced": 2}
SWEEPS = "studies/sweeps"
# Most of the sweeps' time goes on these, which fit their repeats one by one.
SHORTENED = {
    name: sweeps.SWEEPS[name]._replace(repeats=20)
    for name in ("symmetric remedies", "disjoint", "overlap spread", "Eq. 26")
}


def staged(stage, **spec):
    """The table that a stage writes."""
    written = []
    task = SimpleNamespace(spec=spec, write=written.append)
    import_module(f"spinfer.replication.stages.{stage}").main(task)
    return written[0]


def made(name, seed):
    """A table as the workflow makes it, but for the timings, which are made up."""
    folder, _, own = name.partition("/")
    fixed, named = protocol.load().get(own), {"seed": seed, "experiment": own}
    if name == "studies/exactness":
        return staged("study_exactness")
    if folder == "studies":
        return staged("study_equilibrium", **named)
    if folder == "map":
        return staged("study_map", **fixed | named | {"T": 10_000})
    if folder == "scaling":
        return staged("study_scaling", **named, repeats=fixed["repeats"])
    if folder == "timings":
        index = pd.MultiIndex.from_product([fixed["methods"], fixed["N"]], names=["method", "N"])
        seconds = np.random.default_rng(seed).lognormal(size=len(index))
        return index.to_frame(index=False).assign(seconds=seconds, hardware="a machine")
    return staged("find_peaks", points=experiments.models(fixed))


def all_tables(seed):
    tables = {name: made(name, seed) for name in NAMES if not name.startswith("summaries")}
    # Fewer simulations than the figure's, at the same point, so only noisier.
    return tables | {
        "summaries/kim_accuracy": tables["scaling/kim_accuracy"].query("T == 10 * N == 1000")
    }


@pytest.fixture(scope="module", params=["shortened", pytest.param("whole", marks=pytest.mark.slow)])
def tables(request):
    with patch.dict(sweeps.SWEEPS, SHORTENED if request.param == "shortened" else {}):
        return all_tables(seed=2017)


@pytest.fixture(scope="module")
def verdicts(tables):
    return judge(tables, {}).set_index("id")


def check(claim, tables):
    return claim.check(*(tables[name] for name in claim.tables))


pytestmark = pytest.mark.xdist_group("verdicts")


def test_each_sentence_was_written_for_the_verdict_found(verdicts):
    assert verdicts["verdict"].to_dict() == {claim.id: claim.worded_for for claim in CLAIMS}


def test_the_manual_has_these_verdicts(verdicts):
    page = (ROOT / "docs/replication.md").read_text()
    stated = re.findall(r'<a id="([\w-]+)"></a>\*\*.*?\*\* \*([\w ]+)\.\*', page)
    assert {id: verdict.lower() for id, verdict in stated} == verdicts["verdict"].to_dict()


def test_the_manual_links_to_every_file_of_evidence():
    linked = re.findall(r"\(evidence/(.*?)\)", (ROOT / "docs/replication.md").read_text())
    assert sorted(linked) == sorted(path.name for path in ROOT.glob("docs/evidence/*"))


def test_the_readme_has_these_verdicts_and_their_numbers(verdicts):
    section = (ROOT / "README.md").read_text().split("## Do the papers hold?")[1].split("\n## ")[0]
    section = " ".join(section.split())
    counts = re.findall(
        r"(\d+) (?:are |hold )?\*([\w ]+)\*", section.replace("differ*", "differs*")
    )
    assert {verdict: int(count) for count, verdict in counts} == Counter(verdicts["verdict"])
    assert f"{len(verdicts)} claims" in section
    cited = re.findall(r"- (.*?) \(\[([\w ]+)\]\(docs/replication.md#([\w-]+)\)\)", section)
    assert len(cited) >= 3
    for text, verdict, id in cited:
        assert verdict == verdicts.loc[id, "verdict"]
        for stated in re.findall(r"(?<![\w.])\d+(?:\.\d+)?(?!\w)", text):
            digits = len(stated.lstrip("0.").replace(".", ""))
            found = re.findall(r"\d+(?:\.\d+)?", verdicts.loc[id, "finding"])
            assert stated in [number(float(each), digits) for each in found], text


def test_every_verdict_has_a_table_with_numbers_in_it(tables):
    for claim in CLAIMS:
        evidence = check(claim, tables).tables
        assert evidence, claim.id
        for table in evidence.values():
            assert 0 < len(table) <= 100, claim.id
            assert table.select_dtypes("number").notna().any(axis=None), claim.id


@pytest.mark.parametrize(
    ("id", "words"),
    [
        ("fv-symmetric", "2.4% in J and 0.042 in h"),
        ("fv-symmetric", "5.9% in J and 0.098 in h"),
        ("fv-metastable-fails", "each of the 21 pairs"),
        ("fv-overlap", "at most 1.4% in J"),
        ("fv-field-sign", "major peak gives −0.041"),
        ("fv-two-maxima", "within 0.08%"),
        ("fv-two-species", "from N = 400 up"),
        ("fv-two-species", "wrong sign at every N"),
        ("fv-three-states", "falls from 6.2% to 0.41%"),
        ("fv-three-states", "to −4%"),
        ("clmt-theorem", "0.008 on average. The worst gap on our grid is 0.38, where"),
        ("clmt-max-entropy", "0.059 nats"),
        ("clmt-kim-entropy", "0.039 nats"),
    ],
)
def test_findings_give_the_known_numbers(verdicts, id, words):
    assert words in verdicts.loc[id, "finding"]


def test_the_counter_example_can_be_checked_by_hand(verdicts):
    example = verdicts.loc["clmt-theorem", "example"]
    assert "p = 0.08 + 0.18 X₁ + 0.42 X₂" in example  # 0.4 × 0.2, 0.6 × 0.3 and 0.6 × 0.7
    assert "−1.69 and −1.05" in example  # log(8/92 × 68/32) and log(50/50 × 26/74)


def test_what_the_findings_say_of_the_benchmark_without_numbers(tables):
    means = tables["scaling/kim_accuracy"].groupby(["N", "T", "method"]).mean()
    bias, rmse = (means[score].unstack() for score in ("bias", "rmse"))
    assert (rmse["yule-walker-psi"] < rmse["mean-field"]).all()
    short, long = bias.loc[100, 1000], bias.loc[100, 10_000]
    assert short["likelihood"] == pytest.approx(short["mean-field"], rel=0.15)
    assert abs(long["mean-field"]) < 0.01
    assert long["yule-walker"] == pytest.approx(long["yule-walker-unclipped"], rel=1e-3)


# A claim, one of its tables, the rows to change, their column and its new value.
CHANGES = [
    ("fv-peak", "peaks/unique", "N == 8000", "mode1", 0.92),
    ("fv-peak", "peaks/unique", "N == 8000", "width", 1),
    ("fv-unique", SWEEPS, "N == 200 and parameter == 'h'", "exact", 0.169),
    ("fv-unique", SWEEPS, "N == 200 and parameter == 'J'", "exact", 1.576),
    ("fv-unique", SWEEPS, "N == 200", "std", 0.5),
    ("fv-strong-coupling", SWEEPS, "J == 1.3 and N == 8000", "exact", 1),
    ("fv-error-growth", SWEEPS, "J == 0.6 and parameter == 'h'", "std", 1),
    ("fv-symmetric-fails", SWEEPS, "N == 100", "m", 0.01),
    ("fv-symmetric-fails", SWEEPS, "N == 100", "exact", 1.5),
    ("fv-sample-size", SWEEPS, "N == 2000 and method == 'clustering'", "mean", 1.6),
    ("fv-symmetric", SWEEPS, "N == 200 and parameter == 'h'", "exact", -0.051),
    ("fv-metastable-peak", "peaks/overlap", "N == 8000", "weight", 0.49),
    ("fv-metastable-peak", "peaks/disjoint", "N == 2000", "stability", "stable"),
    ("fv-metastable-peak", SWEEPS, "N == 8000", "negative", 0.5),
    ("fv-metastable-fails", SWEEPS, "parameter == 'J'", "exact", "true"),
    ("fv-metastable-fails", SWEEPS, "parameter == 'h' and J == 1.3", "exact", "true"),
    ("fv-metastable-error-bars", SWEEPS, "J == 1 and N == 2000", "std", 1),
    ("fv-disjoint", SWEEPS, "N == 2000", "exact", 9),
    ("fv-disjoint", SWEEPS, "N <= 300", "exact", 9),  # right only once the second peak is gone
    ("fv-overlap-fails", SWEEPS, "method == 'clustering'", "exact", "true"),
    ("fv-field-sign", SWEEPS, "sweep == 'minor peak' and N == 200", "exact", -0.1),
    ("fv-field-sign", SWEEPS, "sweep == 'major peak' and N == 200", "exact", -0.1),
    ("fv-critical", SWEEPS, "method == 'standard' and N == 8000", "exact", 1.001),
    ("fv-critical", SWEEPS, "method == 'critical' and N == 200", "exact", 1.06),
    ("fv-near-critical", SWEEPS, "N == 200", "exact", 0.99),
    ("fv-near-critical", SWEEPS, "N == 200", "exact", 1.1),
    ("fv-near-critical-standard", SWEEPS, "N == 200", "exact", 1),
    ("fv-near-critical-field", SWEEPS, "N == 200", "exact", 0.00011),
    ("fv-criticality-test", "studies/criticality", "N > 0", "power", 0.6),
    ("fv-limits", "studies/limits", "equation == 29", "limit", 0.2),
    ("fv-limits", "studies/limits", "equation == 32 and N == 10000", "value", 0.004),
    ("fv-limits", "studies/limits", "equation == 34", "limit", 1.19),
    ("fv-two-maxima", "peaks/two_species", "N > 0", "state1 state2", 0.6),
    ("fv-two-species-fails", SWEEPS, "sweep == 'Eq. 26' and N == 200", "exact", "true"),
    ("fv-two-species", SWEEPS, "N > 0", "exact", "true"),
    ("fv-three-states", "peaks/three_states", "N == 200", "weight", 0.001),
    ("fv-three-states", SWEEPS, "N == 200", "exact", "true"),
    ("fv-three-states", SWEEPS, "N == 600", "exact", 9),
    ("clmt-theorem", "map/equivalence", "study == 'gap'", "value", 0),
    ("clmt-theorem", "map/equivalence", "study == 'nearest gap'", "value", 0),
    ("clmt-one-spin", "map/equivalence", "study == 'one spin' and nu == 0.9", "value", 1e-6),
    ("clmt-determinant", "map/equivalence", "study == 'determinant' and N == 4", "value", 16),
    ("clmt-determinant", "map/equivalence", "study == 'determinant'", "value", 0),
    ("clmt-invertible", "map/equivalence", "study == 'round trip'", "value", 1e-6),
    ("clmt-invertible", "map/equivalence", "study == 'least coupling'", "value", -0.1),
    ("clmt-max-entropy", "map/equivalence", "study == 'step shortfall'", "value", 0),
    ("clmt-kim-entropy", "map/equivalence", "study == 'path shortfall'", "value", 0),
    ("clmt-yule-walker", "scaling/kim_accuracy", "method == 'yule-walker'", "bias", -0.1),
    ("clmt-yule-walker", "scaling/kim_accuracy", "method == 'mean-field'", "rmse", 3),
    ("clmt-mean-field", "scaling/kim_accuracy", "method == 'mean-field'", "bias", 0.01),
    ("clmt-mean-field-exact", "studies/exactness", "N == 300", "value", 0.5),
]


def changed(tables, name, rows, columns, value):
    table = tables[name].copy()
    assert table.eval(rows).any()
    for column in columns.split():
        table.loc[table.eval(rows), column] = table["true"] if value == "true" else value
    return tables | {name: table}


def test_every_judged_claim_has_a_change_that_overturns_it():
    judged = {claim.id for claim in CLAIMS if claim.worded_for != "not judged"}
    assert {change[0] for change in CHANGES} == judged


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change[0])
def test_other_numbers_give_another_verdict(tables, change):
    claim = BY_ID[change[0]]
    assert RANK[check(claim, changed(tables, *change[1:])).verdict] != RANK[claim.worded_for]


def test_nothing_holds_on_missing_numbers(tables):
    measured = [
        "exact",
        "mean",
        "std",
        "value",
        "power",
        "bias",
        "rmse",
        "width",
        "weight",
        "state1",
    ]
    blank = {
        name: table.assign(**dict.fromkeys(table.columns.intersection(measured), np.nan))
        for name, table in tables.items()
    }
    assert set(judge(blank, {})["verdict"]) <= {"differs", "partly", "not judged"}


def test_a_sentence_for_another_verdict_gives_way_to_the_measurements(tables):
    found = judge(changed(tables, SWEEPS, "N == 200", "exact", 3), {}).set_index("id")
    assert found.loc["fv-unique", "verdict"] == "partly"
    assert found.loc["fv-unique", "finding"].startswith(
        "Partly: Eqs. 11-12, with N from 200 to 8000: within the tolerance from N = 500 up."
    )


def test_a_changed_experiment_leaves_its_claims_unchecked(tables):
    found = judge(tables, {"unique": "it was changed"}).set_index("id")
    assert found.index[found["verdict"] == "not checked"].tolist() == [
        "fv-peak",
        "fv-unique",
        "fv-sample-size",
    ]
    assert found.loc["fv-peak", "evidence"] == "it was changed"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3, 4, 5])
def test_no_verdict_moves_with_the_seed_or_the_timings(seed):
    with patch.dict(sweeps.SWEEPS, SHORTENED):  # which is only noisier
        found = judge(all_tables(seed), {})
    assert found["verdict"].tolist() == [claim.worded_for for claim in CLAIMS]


@pytest.mark.parametrize(
    ("holds", "assumed", "verdict"),
    [
        ([True, [True, True], None], "", "reproduced"),
        ([True], "N", "consistent"),
        ([[True, False]], "", "partly"),
        ([True, False], "N", "partly"),
        ([False, [False], None], "N", "differs"),
        ([None], "", "not judged"),
    ],
)
def test_how_parts_add_up(holds, assumed, verdict):
    assert Finding("", [Clause("", each) for each in holds], {}, assumed).verdict == verdict


def test_a_part_that_tests_no_row_is_an_error():
    with pytest.raises(ValueError, match="no row"):
        _ = Clause("It holds.", []).outcome


@pytest.mark.parametrize(
    ("holds", "words"),
    [([1, 1, 1], "at every N"), ([1, 0, 1], "from N = 10,000 up"), ([1, 1, 0], "at no large N")],
)
def test_the_size_from_which_a_claim_holds(holds, words):
    assert from_size(pd.Series(holds, pd.Index([10, 100, 10_000], name="N"), bool)) == words


def test_numbers_read_as_in_a_paper():
    values = [-0.09756, 0.0001, 1.5, 200, 10_000, 1e-16, 0]
    expected = ["−0.098", "0.0001", "1.5", "200", "10,000", "1e−16", "0"]
    assert [number(value, 2) for value in values] == expected
