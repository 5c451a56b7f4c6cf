"""The default fit: its plain reference, its power, covariates, gaps and impossible patterns."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from spinfer import pairwise
from spinfer.logistic import ridge
from spinfer.pairwise import pinning
from spinfer.pairwise.answers import checked
from spinfer.pairwise.design import design_of
from spinfer.pairwise.gaps import Gaps
from tests import reference
from tests.pairwise.cases import SHARED, dense_model, needs_shared, sparse_model, upper, with_gaps
from tests.pairwise.surveys import SURVEYS, at_rates, gibbs, network, survey


@pytest.mark.parametrize(
    ("name", "rows"), [*((name, None) for name in SURVEYS), ("N=40, M=200", 30)]
)
def test_it_equals_the_plain_reference(name, rows):
    answers = survey(name, np.random.default_rng(0))[0][:rows]
    fit, (J, errors, p, shrunken) = pairwise.fit(answers), reference.pairwise_default(answers)
    assert_allclose(upper(fit.J), J, atol=1e-3, equal_nan=False)
    assert_allclose(upper(fit.J_se), errors, rtol=1e-3, equal_nan=False)
    assert_allclose(np.log(fit.links()["p"]), np.log(p), atol=0.01, equal_nan=False)
    assert_allclose(upper(fit.model.J), shrunken, atol=1e-3, equal_nan=False)


def test_pinned_links_leave_the_fit_within_a_fiftieth_of_an_error(monkeypatch):
    rng = np.random.default_rng(0)
    answers = at_rates(network(50, 2, (0.8, 1.6), rng), rng.uniform(0.05, 0.5, 50), 2000, rng)
    options = {"clusters": np.arange(2000) // 4, "inputs": np.array(list("abcde") * 400)}
    fit = pairwise.fit(with_gaps(answers, 0.02), **options)
    monkeypatch.setattr(pinning, "of_each_unit", lambda design, kept: [None] * 50)
    whole = pairwise.fit(with_gaps(answers, 0.02), **options)
    for name in ("J", "J_se", "shrunken"):
        differences = upper(getattr(fit, name) - getattr(whole, name)) / upper(whole.J_se)
        assert 0 < np.abs(differences).max() < 0.02


def test_the_joint_start_is_each_units_own_solution():
    rng = np.random.default_rng(0)
    answers = with_gaps(survey("N=20, M=300", rng)[0], 0.1)
    inputs = pd.DataFrame({"age": rng.normal(size=300), "site": list("abc") * 100})
    data = checked(answers, rng.uniform(1, 3, 300), inputs=inputs)
    design = design_of(data).offset_by(dense_model(20, 0.1).J, data.unlinked_terms())
    ridges = np.exp(rng.uniform(0, 9, (20, 19 + 5)))
    exact = design.each(lambda unit, regression: ridge.fit(regression, ridges[unit]).weights)
    assert_allclose(design.modes(ridges, 0 * ridges), exact, atol=3e-4, equal_nan=False)


def test_the_gaps_pull_on_all_the_units_as_their_columns_do_on_each():
    model = dense_model(12, 0.3)
    spins = np.nan_to_num(with_gaps(model.sample(200, rng=0), 0.3)).astype(np.int8)
    gaps = Gaps(spins, model.J, model.h[None])
    by_unit = np.column_stack([model.J[i] @ gaps.columns(i) for i in range(12)])
    assert_allclose(spins @ model.J + gaps.pulls(), by_unit, atol=1e-5, equal_nan=False)


def test_a_short_wide_table_shows_half_its_links_and_beats_all_zeros():
    answers, J = survey("N=40, M=200", np.random.default_rng(0))
    fit = pairwise.fit(answers)
    found = fit.links()["q"] < 0.05
    assert found[upper(J) != 0].mean() > 0.45
    assert found[upper(J) == 0].sum() <= 3
    assert np.linalg.norm(fit.shrunken - J) < 0.6 * np.linalg.norm(J)


def test_a_link_of_the_size_that_the_summary_names_is_found_four_times_in_five():
    blank = pairwise.fit(np.random.default_rng(0).integers(2, size=(400, 6)))
    J = np.zeros((6, 6))
    J[0, 1] = J[1, 0] = float(str(blank).split("|J| is ")[1].split(",")[0])
    fits = [pairwise.fit(pairwise.Model(J).sample(400, rng=seed)) for seed in range(60)]
    assert 0.65 < np.mean([fit.links()["q"][0] < 0.05 for fit in fits]) < 0.92


def test_a_numeric_covariate_takes_away_its_links_and_has_the_weights_of_a_logit():
    rng = np.random.default_rng(0)
    age = rng.normal(50, 10, 4000)
    up = gibbs(np.zeros((5, 5)), np.outer(age - 55, np.full(5, 0.05)), rng, 1) > 0
    assert (pairwise.fit(up).links()["q"] < 0.05).all()
    fit = pairwise.fit(up, inputs=pd.Series(age, name="age"))
    assert (fit.links()["q"] > 0.05).all()
    peer = sm.Logit(up[:, 0], np.c_[age, np.ones(4000), 2 * up[:, 1:] - 1]).fit(disp=0)
    assert_allclose([fit.input_weights[0, 0], fit.h[0]], peer.params[:2] / 2, rtol=0.01)
    assert_allclose([fit.input_weights_se[0, 0], fit.h_se[0]], peer.bse[:2] / 2, rtol=0.03)
    assert fit.input_names == ("age",)
    assert pairwise.check(fit).failures == ()
    held_out = pairwise.hold_out(up, inputs=age)
    assert held_out.model == pytest.approx(held_out.independent, abs=1e-3)


@pytest.mark.parametrize(
    ("method", "size"), [("pseudo-likelihood", 4), ("pseudo-likelihood", 500), ("lasso", 500)]
)
def test_levels_take_away_the_links_of_shared_base_rates(method, size):
    rng, J, site = np.random.default_rng(0), sparse_model(8, 5).J, np.arange(6000) // size
    fields = rng.normal(0, 0.5, (6000, 1)) + rng.normal(0, 0.2, (6000, 8))
    answers, order = gibbs(J, fields[site], rng), rng.permutation(6000)
    assert np.median(upper(pairwise.fit(answers[order], method).J - J)) > 0.04
    fit = pairwise.fit(answers[order], method, inputs=pd.Categorical(site[order]))
    assert np.abs(fit.J - J).max() < 0.06
    assert (fit.J * J).sum() / (J * J).sum() == pytest.approx(1, abs=0.08)
    assert fit.input_weights.shape == (8, 6000 // size - 1)


def test_levels_have_the_weights_and_errors_of_their_indicators():
    rng = np.random.default_rng(0)
    site = rng.integers(3, size=2000)
    answers = gibbs(sparse_model(4, 3).J, rng.normal(0, 0.4, (3, 4))[site], rng)
    levels = pairwise.fit(answers, inputs=pd.Series(np.array(list("abc"))[site], name="site"))
    numbers = pairwise.fit(answers, inputs=np.eye(3)[site][:, 1:])
    assert levels.input_names == ("site=b", "site=c")
    for name in ("J", "h", "h_se", "input_weights", "input_weights_se"):
        assert_allclose(getattr(levels, name), getattr(numbers, name), atol=2e-3, equal_nan=False)


@pytest.mark.parametrize(
    ("inputs", "method", "message"),
    [
        (np.ones(50), "lasso", "input 0 is constant"),
        (np.arange(49), "lasso", "one row for each of 50"),
        (np.r_[np.nan, 1:50], "lasso", "input 0 must be finite"),
        (["a", None] * 25, "lasso", "no label at position 1"),
        (np.arange(50), "likelihood", "takes no inputs; use one of pseudo-likelihood"),
    ],
)
def test_bad_inputs_are_named(inputs, method, message):
    with pytest.raises(ValueError, match=message):
        pairwise.fit(sparse_model(3, 1).sample(50, rng=0), method, inputs=inputs)


def test_a_block_asked_of_few_does_not_spoil_the_links_of_the_rest():
    J = 0.1 * (1 - np.eye(12))
    J[5:, 5:] *= -1
    scores = []
    for seed in range(6):
        answers = pairwise.Model(J).sample(1500, rng=seed).astype(float)
        answers[np.arange(1500) % 8 > 0, 5:] = np.nan
        fit = pairwise.fit(np.random.default_rng(0).permutation(answers))
        scores.append(upper(fit.J[:5, :5] - J[:5, :5]) / upper(fit.J_se[:5, :5]))
    assert np.abs(scores).max() < 3.5


@pytest.mark.parametrize("method", ["pseudo-likelihood", "lasso", "likelihood"])
@pytest.mark.parametrize("choices", [2, 4])
def test_the_choices_of_one_question_are_refused_by_name(method, choices):
    rng = np.random.default_rng(0)
    table = np.c_[rng.integers(2, size=(300, 2)), np.eye(choices)[rng.integers(choices, size=300)]]
    table[::10, 2:] = np.nan
    names = list("xyabcd")[: 2 + choices]
    with pytest.raises(ValueError, match=f"columns {', '.join(names[2:])} have the same sum"):
        pairwise.fit(table, method, names=names)
    assert np.isfinite(pairwise.fit(table[:, :-1]).J).all()


@pytest.mark.parametrize("blanks", [1, 1000])
def test_scattered_blanks_do_not_hide_the_choices_of_one_question(blanks):
    rng = np.random.default_rng(0)
    choices = np.eye(3)[rng.choice(3, 300, p=[0.6, 0.3, 0.1])]
    table = np.c_[choices, rng.integers(2, size=(300, 40))]
    table[0, 0] = np.nan
    table.flat[rng.integers(table.size, size=blanks - 1)] = np.nan
    names = [*"abc", *range(40)]
    with pytest.raises(ValueError, match="columns a, b, c have the same sum"):
        pairwise.fit(table, names=names)
    assert np.isfinite(pairwise.fit(table[:, 1:8]).J).all()


def test_a_dozen_choices_are_refused_although_few_rows_are_whole():
    choices = with_gaps(np.eye(12)[np.random.default_rng(0).integers(12, size=1000)], 0.2, seed=1)
    with pytest.raises(ValueError, match="have the same sum"):
        pairwise.fit(choices)
    assert np.isfinite(pairwise.fit(choices[:, 1:]).J).all()


def test_the_check_holds_for_skipped_questions_and_names_them_when_they_are_zeros():
    answers = pairwise.Model(0.3 * (np.eye(6, k=1) + np.eye(6, k=-1))).sample(2500, rng=0)
    skipped = (answers[:, :2] < 0).all(axis=1)[:, None] & (np.arange(6) >= 2)
    assert pairwise.check(pairwise.fit(np.where(skipped, np.nan, answers))).mismatches == ()
    [cause] = pairwise.check(pairwise.fit(np.where(skipped, -1, answers), names="abcdef")).causes
    assert cause.startswith("c, d, e, f: never up unless a or b is")


@pytest.mark.parametrize(("sign", "word"), [(1, "up"), (-1, "down")])
def test_the_check_names_a_floor_on_the_sum(sign, word):
    answers = np.random.default_rng(0).choice([-1, 1], (4000, 9))
    chosen = answers[(answers == sign).sum(axis=1) >= 5]
    [cause] = pairwise.check(pairwise.fit(chosen)).causes
    assert cause.startswith(f"no row has fewer than 5 {word}")


@needs_shared
def test_the_symptoms_of_adhd():
    symptoms = pd.read_csv(SHARED / "adhd" / "symptoms.csv").drop(columns="group")
    counts = {
        (pairwise.fit(symptoms.sample(frac=1, random_state=seed)).links()["q"] < 0.05).sum()
        for seed in range(5)
    }
    assert counts == {22}
    assert -pairwise.hold_out(symptoms).model < 0.536  # IsingFit's method, at its best


def test_two_large_clusters_among_small_ones_make_no_links():
    runs_with_links = 0
    for rng in map(np.random.default_rng, range(8)):
        sizes = np.r_[100, 50, rng.integers(1, 5, 58)]
        answers, clusters = rng.random((60, 8)) < 0.5, np.arange(60)
        q = pairwise.fit(answers.repeat(sizes, 0), clusters=clusters.repeat(sizes)).links()["q"]
        runs_with_links += not (q > 0.05).all()
    assert runs_with_links <= 1
