import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.stats import chisquare
from statsmodels.stats.contingency_tables import cochrans_q

from spinfer.core.result import Z95
from spinfer.equilibrium import Model, UnitModel, fit, fit_table, fit_units, magnetizations
from spinfer.equilibrium.units import base_rates
from tests.equilibrium.cases import (
    needs_data,
    slow,
    supreme_court,
    unit_model,
    united_nations,
    with_gaps,
)
from tests.reference import all_states, spin_regression

TWO = unit_model([[2.5, -0.4], [-0.4, 2.0]], 0.05, [8, 12], spread=0.4)
SMALL = UnitModel([[1.5, -1], [-1, 2]], [0.5, -0.3, 0.1, -0.8, 0.2], list("abbab"))


def enumerated(model):
    states = all_states(len(model.labels))
    energy = ((states @ model.pair_couplings()) * states).sum(axis=1) / 2
    weights = np.exp(energy + states @ model.unit_fields)
    return states, weights / weights.sum()


def test_samples_follow_the_law_of_single_units():
    counts = np.unique(SMALL.sample(50_000, rng=1), axis=0, return_counts=True)[1]
    assert chisquare(counts, 50_000 * enumerated(SMALL)[1]).pvalue > 1e-3


@pytest.mark.parametrize("present", [[1, 1, 1, 1, 1], [1, 0, 1, 1, 0], [0, 1, 1, 0, 1]])
def test_the_law_of_the_answers_seen_is_the_sum_over_the_others(present):
    (states, probability), seen = enumerated(SMALL), np.array(present, bool)
    ups = tuple((states[:, seen & (SMALL.labels == group)] > 0).sum(axis=1) for group in (0, 1))
    expected = np.zeros([up.max() + 1 for up in ups])
    np.add.at(expected, ups, probability)
    assert_allclose(SMALL.distribution(seen, "unknown").probability, expected)


def test_equal_fields_give_the_group_model_with_absent_units():
    J, h = [[1.2, -0.6], [-0.6, 0.5]], [0.1, -0.2]
    found = unit_model(J, h, [3, 5]).distribution([1, 0, 1, 1, 1, 0, 0, 1]).probability
    assert_allclose(found, Model(J, h, [3, 5]).distribution([2, 3]).probability, equal_nan=False)


def test_an_infinite_sample_gives_the_truth_whatever_the_order_of_the_columns():
    states, probability = enumerated(SMALL)
    result = fit_units(states, list("abbab"), weights=probability)
    assert_allclose(result.J, SMALL.J, atol=1e-7)
    assert_allclose(result.unit_fields, SMALL.unit_fields, atol=1e-7)
    assert_allclose(result.h, [-0.15, 0], atol=1e-7)


@pytest.mark.parametrize("share", [0, 0.2])
def test_it_is_the_regression_of_single_spins_with_a_column_for_each_unit(share):
    answers = with_gaps(TWO.sample(300, rng=1), share, np.random.default_rng(2))
    spins = answers.filled(0)
    inputs, outcomes = spin_regression(spins, TWO.sizes)
    inputs = np.hstack([inputs[:, :3], np.eye(20)[np.nonzero(spins)[1]]])
    expected = sm.Logit(outcomes, inputs).fit(disp=0).params / 2
    result = fit_units(answers, TWO.labels, missing="absent")
    assert_allclose(np.r_[result.J[np.triu_indices(2)], result.unit_fields], expected, atol=1e-7)


@pytest.mark.parametrize("share", [slow(0), 0.1])
def test_intervals_cover_with_answers_missing_at_random(share):
    tables = with_gaps(TWO.sample(60_000, rng=1), share, np.random.default_rng(2))
    fits = [fit_units(table, TWO.labels) for table in np.split(tables, 150)]
    couplings = [np.abs(f.J - TWO.J) < Z95 * f.J_se for f in fits]
    fields = [np.abs(f.unit_fields - TWO.unit_fields) < Z95 * f.unit_fields_se for f in fits]
    assert 0.92 <= np.mean(couplings) <= 0.985
    assert 0.92 <= np.mean(fields) <= 0.98


def test_unknown_answers_leave_no_bias_where_absent_ones_would():
    model = unit_model(1.5, 0, [30], spread=0.4)
    answers = with_gaps(model.sample(10_000, rng=1), 0.2, np.random.default_rng(2))
    assert fit_units(answers).J.item() == pytest.approx(1.5, abs=0.015)
    assert fit_units(answers, missing="absent").J.item() > 1.7


def test_unequal_base_rates_are_no_coupling():
    tables = np.random.default_rng(0).random((400, 400, 9)) < np.linspace(0.2, 0.8, 9)
    fits = [fit_units(table) for table in tables]
    assert 0.025 < np.mean([abs(f.J.item()) > Z95 * f.J_se.item() for f in fits]) < 0.08
    with pytest.warns(UserWarning, match=r"base rates differ .* use fit_units\(\)") as warned:
        one_field = fit(*magnetizations(tables[0]))
    assert warned[0].filename == __file__
    assert one_field.J.item() < -Z95 * one_field.J_se.item()


@needs_data
def test_the_supreme_court():
    result = fit_units(supreme_court())
    assert [result.J.item(), result.J_se.item()] == pytest.approx([0.96, 0.07], abs=0.005)


@needs_data
@pytest.mark.slow
def test_the_supreme_court_has_no_coupling_once_shuffled():
    votes, rng = supreme_court(), np.random.default_rng(0)
    fits = [fit_units(rng.permuted(votes.to_numpy(), axis=0)) for _ in range(400)]
    assert 0.025 < np.mean([abs(f.J.item()) > Z95 * f.J_se.item() for f in fits]) < 0.08


@needs_data
def test_a_bloc_that_abstains_together_does_not_stop_the_fit():
    votes = united_nations()
    result = fit_units(votes, votes.corrwith(votes["France"]) > 0.8)
    assert (result.J.diagonal() > Z95 * result.J_se.diagonal()).all()


def test_the_test_of_base_rates_is_cochrans_and_keeps_its_level_under_coupling_and_gaps():
    spins, labels = unit_model(1.5, 0, [9]).sample(60_000, rng=0), np.zeros(9, int)
    expected = cochrans_q(spins[:200] > 0).pvalue
    assert base_rates.p_value(spins[:200], labels, np.ones(200)) == pytest.approx(expected)
    spins = with_gaps(spins, 0.2, np.random.default_rng(0)).filled(0)
    p = np.array([base_rates.p_value(part, labels, np.ones(100)) for part in np.split(spins, 600)])
    assert 0.025 < (p < 0.05).mean() < 0.08


def test_a_constant_unit_has_no_field_and_no_say():
    spins = TWO.sample(300, rng=0)
    result = fit_units(np.c_[spins, np.ones(300)], [*TWO.labels, 0])
    assert_allclose(result.J / 21, fit_units(spins, TWO.labels).J / 20, equal_nan=False)
    assert np.isnan(result.unit_fields).tolist() == [False] * 20 + [True]
    assert result.notes == ("no field for 20: the answer never varies",)
    assert result.model.sample(100, rng=0)[:, -1].tolist() == [1] * 100


def test_two_units_in_lockstep_leave_the_other_couplings_alone():
    spins = unit_model(0.5, 0, [8], spread=0.5).sample(2000, rng=0)
    result = fit_units(np.c_[spins, spins[:, 0]], [0] + [1] * 7 + [0])
    assert result.J[1, 1] == pytest.approx(0.5 * 9 / 8, abs=3 * result.J_se[1, 1])
    assert "a coupling would be infinite" in result.notes[-1]


def test_the_frame_names_the_units():
    answers = pd.DataFrame(SMALL.sample(200, rng=0), columns=list("vwxyz"))
    result = fit_units(answers, dict(zip("zyxwv", "babba", strict=True)))
    rows = result.to_frame().query("parameter == 'unit_field'").set_index("target")
    assert rows.loc["y", ["estimate", "se"]].tolist() == [
        result.unit_fields[3],
        result.unit_fields_se[3],
    ]
    assert (result.names, result.states, result.criticality) == (("a", "b"), [], None)


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        (np.full((9, 3), np.nan), {}, "every answer is missing"),
        (np.eye(9), {"missing": "drop"}, "missing must be 'unknown' or 'absent'"),
        (np.ones((9, 3)), {}, "group all is constant"),
        (np.tri(9), {"groups": "ab"}, "groups must hold 9 labels"),
        (np.tri(9), {"clusters": [0] * 4 + [1] * 5}, "in 2 cluster.* need at least 5"),
        (np.tri(9), {"clusters": range(8)}, "clusters must hold 9 labels"),
    ],
)
def test_bad_input_is_named(answers, options, message):
    with pytest.raises(ValueError, match=message):
        fit_units(answers, **options)


@pytest.mark.parametrize("spread", [0, 1])  # with one field a group, and with one a unit
@pytest.mark.parametrize(
    ("options", "message"),
    [({"width": 1}, "has no option 'width'"), ({"missing": "absnt"}, "missing must be")],
)
def test_a_table_is_refused_the_same_arguments_whichever_fit_it_gets(spread, options, message):
    with pytest.raises(ValueError, match=message):
        fit_table(unit_model(0.5, 0, [6], spread).sample(500, rng=0), **options)


def test_names_may_be_an_iterator():
    result = fit_table(SMALL.sample(200, rng=0), fields="unit", names=iter("vwxyz"))
    assert result.units == tuple("vwxyz")


def test_half_a_spin_cannot_be_present():
    with pytest.raises(ValueError, match="present must be one count a group"):
        Model(1, 0, 5).distribution(2.5)
