import itertools
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spinfer import equilibrium
from spinfer.app.cli import main
from spinfer.app.equilibrium import analyse
from spinfer.app.options import Options
from spinfer.data.dataset import Magnetizations, Spins
from tests.equilibrium.cases import in_runs, unit_model, with_gaps

DOCS = Path(__file__).parents[2] / "docs"
UNEQUAL = unit_model(0.7, 0, [8], spread=0.7)
TWO = unit_model([[2.5, -0.4], [-0.4, 2.2]], 0, [12, 8], spread=0.4)


def said(analysis):
    return "\n".join(analysis.lines + analysis.checks)


def options(**given):
    return Options.from_mapping({"model": "equilibrium", "file": "unread", **given})


def analyse_magnetizations(m, sizes, weights=None):
    data = Magnetizations(m, list("abcdef")[: len(sizes)], weights)
    return analyse(data, options(sizes=sizes))


def test_the_exact_distribution_is_matched_in_every_bin():
    J = [[1.2, 0.3, -0.4], [0.3, 0.8, 0.1], [-0.4, 0.1, 1.5]]
    model = equilibrium.Model(J, [0.1, -0.2, 0.05], [90, 3, 50])
    m, probability = model.distribution().support()
    tables = analyse_magnetizations(m, [90, 3, 50], probability).tables
    for table in (tables["distribution"], tables["joint"]):
        np.testing.assert_allclose(table["fitted"], table["observed"], atol=1e-6, equal_nan=False)
    assert tables["joint"].loc[0, ["group_x", "group_y"]].tolist() == ["a", "c"]
    assert tables["distribution"].query("group == 'b'")["m"].tolist() == pytest.approx(
        [-1, -1 / 3, 1 / 3, 1]
    )


def test_absent_units_mix_the_fitted_distribution():
    spins = np.random.default_rng(0).choice([-1, 1], (100, 3), p=[0.3, 0.7]).astype(np.int8)
    spins = np.ma.masked_array(spins, (np.arange(100) < 25)[:, None] & [True, False, False])
    data = Spins(spins, list("abc"), np.zeros(100), None)
    tables = analyse(data, options(missing="absent")).tables

    J, h = tables["parameters"]["estimate"]
    expected = np.zeros(4)
    for present, share in ((2, 0.25), (3, 0.75)):
        sums = np.array([sum(state) for state in itertools.product((-1, 1), repeat=present)])
        weight = np.exp(J * sums**2 / 6 + h * sums)
        expected += share * np.bincount((sums + 4) // 2, weight / weight.sum(), 4)
    np.testing.assert_allclose(tables["distribution"]["fitted"], expected, equal_nan=False)


def test_only_a_poor_model_is_called_poor():
    rng = np.random.default_rng(1)
    good = equilibrium.Model(0.8, 0.1, 100).sample(1000, rng=rng)
    flat = rng.integers(101, size=(1000, 1)) / 50 - 1
    for rows in (good, in_runs(good, 0.9, rng)):
        last = analyse_magnetizations(rows, [100]).checks[-1]
        assert re.fullmatch(
            r"Check: the model misplaces .* chance alone gives about [\d.]+%\.", last
        )
    assert "does not reproduce" in said(analyse_magnetizations(flat, [100]))


def test_groups_too_large_for_the_distribution_are_still_fitted():
    m = np.random.default_rng(2).binomial(1000, 0.5, (300, 3)) / 500 - 1
    result = analyse_magnetizations(m, [1000] * 3)
    assert "Check: none" in said(result)
    assert (result.tables["parameters"]["estimate"].abs() < 1).sum() == 12


def analyse_units(spins, weights=None, clusters=None, **given):
    names = [f"u{i}" for i in range(spins.shape[1])]
    data = Spins(spins, names, np.zeros(len(spins)), None, weights=weights, clusters=clusters)
    return analyse(data, options(**given))


def coupling(analysis):
    return analysis.tables["parameters"].loc[0, ["estimate", "se"]].tolist()


@pytest.mark.parametrize(
    ("model", "given", "fields", "note"),
    [
        (UNEQUAL, {}, 8, "so each unit has its own field"),
        (UNEQUAL, {"fields": "group"}, 0, "and one field a group takes that for a coupling"),
        (UNEQUAL, {"method": "standard"}, 0, "and one field a group takes that for a coupling"),
        (UNEQUAL, {"method": "likelihood"}, 0, "and one field a group takes that for a coupling"),
        (unit_model(0.7, 0, [8]), {}, 0, None),
        (unit_model(0.7, 0, [8]), {"fields": "unit"}, 8, None),
    ],
)
def test_units_get_their_own_fields_when_their_rates_differ(model, given, fields, note):
    result = analyse_units(model.sample(1000, rng=0), **given)
    assert (result.tables["parameters"]["parameter"] == "unit_field").sum() == fields
    notes = re.findall(r"Note: base rates differ .* up\), (.*?)(?:;|, so J)", said(result))
    assert notes == ([note] if note else [])


@pytest.mark.parametrize("given", [{"method": "clustering"}, {"sizes": [8]}])
def test_unit_fields_are_refused_where_they_cannot_be_had(given):
    with pytest.raises(ValueError, match="--fields unit needs a field for each unit"):
        analyse_units(UNEQUAL.sample(100, rng=0), fields="unit", **given)


def test_unknown_answers_give_the_truth_and_pass_the_check():
    spins = with_gaps(UNEQUAL.sample(20_000, rng=0), 0.3, np.random.default_rng(0))
    result = analyse_units(spins, missing="unknown")
    J, error = coupling(result)
    assert abs(J - 0.7) < 3 * error < 0.05
    table = result.tables["distribution"]
    np.testing.assert_allclose(table["fitted"], table["observed"], atol=0.01, equal_nan=False)


def test_counted_rows_give_the_fit_of_the_rows_themselves():
    spins = UNEQUAL.sample(1000, rng=0)
    patterns, counts = np.unique(spins, axis=0, return_counts=True)
    counted = analyse_units(patterns, weights=counts.astype(float), **{"find-groups": True})
    assert coupling(counted) == pytest.approx(coupling(analyse_units(spins)))


def test_named_clusters_set_the_errors():
    spins, rows = UNEQUAL.sample(300, rng=0), np.random.default_rng(0).permutation(1200) % 300
    copied = coupling(analyse_units(spins[rows], clusters=rows))
    assert copied == pytest.approx(coupling(analyse_units(spins)), rel=0.02)


def test_found_groups_order_the_pairwise_matrix_and_predict_as_well_as_it():
    order = np.random.default_rng(0).permutation(20)
    tables = analyse_units(TWO.sample(1500, rng=0)[:, order], **{"find-groups": True}).tables
    true = {f"u{i}": str(label + 1) for i, label in enumerate(TWO.labels[order])}
    assert dict(tables["groups"][["unit", "group"]].to_numpy()) == true
    assert tables["groups"]["group"].is_monotonic_increasing
    for model, tolerance in (("grouped", 0.01), ("pairwise", 0.07)):
        errors = tables["unit_couplings"][model].to_numpy() - TWO.pair_couplings().ravel()
        assert np.sqrt(np.mean(errors**2)) < tolerance
    scores = tables["scores"].set_index("model")["score"]
    assert scores["grouped"] > scores["pairwise"] > scores["independent"]


def test_the_worked_example_prints_what_the_page_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(DOCS / "examples", tmp_path / "examples"))
    page = (DOCS / "votes.md").read_text().split("\n## Groups")[1]
    commands = re.findall(r"^spinfer (.*)", page, re.MULTILINE)
    assert [main(shlex.split(command)) for command in commands] == [0, 0, 0]
    output, shown = capsys.readouterr().out, re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    assert [block in output for block in shown] == [True] * 4
    found = pd.read_csv("blocs/groups.csv").merge(
        pd.read_csv("parties.csv"), left_on="unit", right_on="member"
    )
    assert pd.crosstab(found["group"], found["party"]).to_numpy().tolist() == [[0, 14], [10, 0]]


def test_mirrored_groups_are_named_and_joined_on_request():
    answers = unit_model(1.5, 0, [8]).sample(800, rng=0) * np.tile([1, 1, 1, -1], 2).astype(np.int8)
    apart = analyse_units(answers, **{"find-groups": True})
    assert "Groups 1 and 2 mirror each other" in said(apart)
    joined = analyse_units(answers, **{"find-groups": True, "either-sign": True})
    assert joined.tables["groups"].query("reversed")["unit"].tolist() == ["u3", "u7"]
    assert coupling(joined)[0] == pytest.approx(1.5, abs=0.1)
