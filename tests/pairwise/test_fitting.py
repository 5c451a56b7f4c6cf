"""The regressions, and what every method shares: gaps, weights, clusters and bad input."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from spinfer import pairwise
from spinfer.methods import METHODS
from spinfer.pairwise import pseudo_likelihood
from tests.pairwise.cases import (
    SHARED,
    dense_model,
    needs_shared,
    sparse_model,
    upper,
    with_gaps,
)

every_method = pytest.mark.parametrize("method", METHODS["pairwise"])
sparse_methods = pytest.mark.parametrize("method", ["lasso", "decimation"])


def coverage(fit, model):
    return np.mean(upper(np.abs(fit.J - model.J) < 1.96 * fit.J_se))


@pytest.mark.parametrize(("M", "missing"), [(300, 0), (300, 0.1), (3000, 0), (3000, 0.1)])
def test_intervals_cover_at_fifty_units(M, missing):
    model = sparse_model(50, 100, h=-0.2)
    fit = pairwise.fit(with_gaps(model.sample(M, rng=1), missing))
    assert 0.92 < coverage(fit, model) < 0.98
    assert np.mean(np.abs(fit.h - model.h) < 1.96 * fit.h_se) > 0.85
    assert_array_equal(fit.J, fit.J.T)


def test_a_missing_go_between_does_not_link_its_neighbours():
    J = 0.8 * (np.eye(3, k=1) + np.eye(3, k=-1))
    answers = pairwise.Model(J, 0.2).sample(100_000, rng=1).astype(float)
    answers[::3, 1] = np.nan
    fit = pairwise.fit(answers)
    assert fit.rows == 100_000
    assert np.abs(fit.J - J).max() < 0.02  # taken as 0, the gaps give J[0, 2] = 0.3
    assert_array_equal(np.sign(pairwise.fit(answers, "lasso").J), np.sign(J))


@pytest.mark.parametrize("rate", [0.003, 0.02])
def test_rare_items_are_finite_and_not_linked(rate):
    fit = pairwise.fit(np.random.default_rng(0).random((3000, 25)) < rate)
    assert np.abs(fit.J).max() < 2
    assert (fit.links()["p"] > 0.05).mean() > 0.94
    assert (fit.links()["q"] > 0.05).all()


@pytest.mark.parametrize("method", ["pseudo-likelihood", "lasso", "decimation"])
def test_twins_and_empty_cells_are_finite_links(method):
    answers = np.random.default_rng(0).random((500, 7)) < 0.4
    answers[:, 1] = answers[:, 2] = answers[:, 0]
    answers[:, 4] &= ~answers[:, 3]
    fit = pairwise.fit(answers, method)
    assert np.abs(fit.J).max() < 5
    assert (fit.J[:3, :3].sum(axis=1) > 1).all()
    assert fit.J[3, 4] < -0.7


@sparse_methods
def test_sparse_methods_find_every_link_and_no_other(method):
    model = sparse_model(50, 100)
    fit = pairwise.fit(model.sample(5000, rng=0), method)
    assert_array_equal(np.sign(fit.J), np.sign(model.J))
    assert np.linalg.norm(fit.J - model.J) < 0.07 * np.linalg.norm(model.J)
    assert fit.J_se is None


def test_a_larger_penalty_keeps_fewer_and_smaller_links():
    answers = sparse_model(15, 20).sample(2000, rng=1)
    fits = [pairwise.fit(answers, "lasso", penalty=penalty).J for penalty in (0.01, 0.1, 2)]
    assert np.abs(fits[0]).sum() > np.abs(fits[1]).sum() > np.abs(fits[2]).sum() == 0


@pytest.mark.parametrize("method", ["pseudo-likelihood", "likelihood"])
def test_repeated_rows_are_no_more_evidence(method):
    answers = dense_model(8, 0.2).sample(500, rng=1)
    repeated, labels = answers.repeat(5, axis=0), np.repeat([f"b{k}" for k in range(500)], 5)
    order = np.random.default_rng(0).permutation(2500)
    once = upper(pairwise.fit(answers, method).J_se)
    in_runs = pairwise.fit(repeated, method)
    named = pairwise.fit(repeated[order], method, clusters=labels[order])
    counted = pairwise.fit(answers, method, weights=np.full(500, 5))
    for fit, ratio in ((in_runs, 1), (named, 1), (counted, 5**-0.5)):
        assert np.mean(upper(fit.J_se) / once) == pytest.approx(ratio, rel=0.1)


def test_rare_bursts_that_coincide_are_no_links():
    rng = np.random.default_rng(0)
    tables = [(rng.random((100, 15)) < 0.08).repeat(20, axis=0) for _ in range(10)]
    assert sum((pairwise.fit(table).links()["q"] > 0.05).all() for table in tables) >= 9


@sparse_methods
def test_runs_of_rows_make_no_links(method):
    answers = np.random.default_rng(0).integers(2, size=(200, 20)).repeat(10, axis=0)
    assert (upper(pairwise.fit(answers, method).J) == 0).sum() >= 189


@every_method
def test_whole_weights_count_rows(method):
    answers = sparse_model(6, 6).sample(3000, rng=1)
    rows, counts = np.unique(answers, axis=0, return_counts=True)
    counted, listed = pairwise.fit(rows, method, weights=counts), pairwise.fit(answers, method)
    assert np.abs(counted.J - listed.J).max() < 1e-3
    assert np.abs(counted.h - listed.h).max() < 1e-3


def test_sampling_weights_undo_a_biased_sample_in_any_unit():
    model = dense_model(6, 0.2)
    covered = []
    for seed in range(30):
        answers = model.sample(3000, rng=seed)
        chance = np.where(answers[:, 0] == answers[:, 1], 0.3, 0.9)
        seen = np.random.default_rng(100 + seed).random(len(chance)) < chance
        fit = pairwise.fit(answers[seen], weights=1 / chance[seen])
        covered.append(coverage(fit, model))
    assert 0.92 < np.mean(covered) < 0.98
    assert fit.J[0, 1] == pytest.approx(model.J[0, 1], abs=0.1)
    assert pairwise.fit(answers[seen]).J[0, 1] < model.J[0, 1] - 0.2
    scaled = pairwise.fit(answers[seen], weights=1000 / chance[seen])
    assert_allclose(scaled.J_se, fit.J_se, rtol=1e-3, equal_nan=False)


def test_a_whole_law_gives_its_model():
    model = dense_model(6, 0.4)
    states, probability = model.distribution()
    assert_allclose(pairwise.fit(states, weights=probability).J, model.J, atol=1e-5)


def test_contrasts_find_a_change_and_seldom_invent_one():
    model = sparse_model(10, 15)
    fits = [pairwise.fit(model.sample(500, rng=seed)) for seed in range(80)]
    assert sum(a.contrast(b).p > 0.05 for a, b in zip(fits[::2], fits[1::2], strict=True)) >= 35
    J = model.J.copy()
    J[2, 7] = J[7, 2] = J[2, 7] + 0.6
    changes = pairwise.fit(pairwise.Model(J).sample(500, rng=99)).contrast(fits[0]).to_frame()
    assert changes.query("q < 0.05")[["target", "source"]].to_numpy().tolist() == [["2", "7"]]


@every_method
def test_what_has_no_estimate_is_nan_and_named(method):
    table = pd.DataFrame(dense_model(4, 0.1).sample(600, rng=1), columns=list("abcd"), dtype=float)
    table["e"] = 1.0
    if method != "likelihood":
        table.loc[:300, "a"] = table.loc[300:, "b"] = np.nan
    fit = pairwise.fit(table, method)
    expected = np.zeros((5, 5), bool)
    expected[4, :4] = expected[:4, 4] = True
    expected[0, 1] = expected[1, 0] = method != "likelihood"
    assert_array_equal(np.isnan(fit.J), expected)
    assert fit.notes[0].startswith("unit e: constant")
    with pytest.raises(ValueError, match="not a whole model"):
        _ = fit.model


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        ([0, 1, 1], {}, "2 to 5,000 units"),
        (np.ones((5, 3)), {}, "at least two units must vary"),
        (np.full((5, 3), np.nan), {}, "every answer is missing"),
        (2 * np.eye(3), {}, "recode"),
        (np.eye(3), {"weights": [1, -1, 1]}, "none negative"),
        (np.eye(3), {"clusters": [1, 2]}, "3 labels"),
        (np.eye(3), {"clusters": [1, 1, 2]}, "at least 5"),
        (np.eye(3), {"penalty": 0.1}, "belongs to lasso"),
        (np.eye(3), {"method": "tap"}, "unknown pairwise method"),
    ],
)
def test_bad_input_is_refused(answers, options, message):
    with pytest.raises(ValueError, match=message):
        pairwise.fit(answers, **options)


@pytest.mark.parametrize("seed", range(12))
def test_any_small_table_gets_finite_estimates(seed):
    rng = np.random.default_rng(seed)
    M, N = rng.integers(3, 40), rng.integers(2, 15)
    table = with_gaps(rng.random((M, N)) < rng.random(N), rng.choice([0, 0.3]), seed)
    table[:2] = [[0], [1]]
    for method in ("pseudo-likelihood", "lasso", "decimation"):
        assert np.abs(pairwise.fit(table, method).model.J).max() < 5
    assert (pairwise.fit(table).links()["se"] > 0).all()


@needs_shared
def test_the_senates_clearest_links_join_senators_of_one_state():
    votes = pd.read_csv(SHARED / "senate109" / "votes.csv", index_col=0).T
    votes = (votes <= 3).astype(float).where(votes.isin(range(1, 7)))
    fit = pairwise.fit(votes)
    links = fit.links().query("q < 0.05").nsmallest(8, "p")
    assert links["target"].str[-3:].tolist() == links["source"].str[-3:].tolist()
    assert len(links) == 8
    strengths = np.nansum(np.abs(fit.shrunken), axis=1)
    assert strengths.max() < 1.5 * np.median(strengths)  # no hubs


@needs_shared
@pytest.mark.slow
def test_the_un_is_fitted_although_many_countries_never_differ(monkeypatch):
    rounds = Mock(wraps=pseudo_likelihood._Round)
    monkeypatch.setattr(pseudo_likelihood, "_Round", rounds)
    votes = pd.read_csv(SHARED / "unvotes" / "votes.csv")
    table = votes.pivot(index="rcid", columns="country", values="vote")
    links = pairwise.fit(table.map({"yes": 1, "no": 0}.get).astype(float)).links()
    clearest = links.nsmallest(2, "p").query("q < 0.05")[["target", "source"]].to_numpy().tolist()
    assert sorted(clearest) == [["France", "United Kingdom"], ["Israel", "United States"]]
    assert 0 < rounds.call_count < pseudo_likelihood._MOST_ROUNDS  # so they have settled


@needs_shared
def test_shuffled_symptoms_have_no_links():
    symptoms = pd.read_csv(SHARED / "adhd" / "symptoms.csv").drop(columns="group").to_numpy()
    rng = np.random.default_rng(0)
    p = [pairwise.fit(rng.permuted(symptoms, axis=0)).links()["p"] for _ in range(10)]
    assert 0.93 < np.mean(np.array(p) > 0.05) < 0.98


def test_sorted_rows_sparse_tables_and_twins():
    answers = sparse_model(8, 6).sample(1000, rng=0) > 0
    plain = pairwise.fit(answers)
    for table in (answers[np.lexsort(answers.T)], csr_array(answers)):
        assert np.abs(pairwise.fit(table).J_se - plain.J_se).max() < 0.2 * plain.J_se.max()
    doubled = pairwise.fit(np.c_[answers, answers[:, 0]], names="abcdefghi")
    assert doubled.notes[0].startswith("unit i duplicates a")
