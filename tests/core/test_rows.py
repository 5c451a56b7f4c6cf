"""One account of rows, and results that do not depend on how a table was written down."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spinfer import equilibrium, kinetic, pairwise
from spinfer.core.rows import Rows, _squares_of_pairs, checked_rows
from tests.equilibrium.cases import in_runs
from tests.kinetic.scenarios import brief_drive
from tests.pairwise.cases import sparse_model, with_gaps

SPINS = sparse_model(8, 8, h=-0.3).sample(600, rng=0)
ORDER = np.random.default_rng(0).permutation(600)
CLUSTERS = np.arange(600) % 40


def clusters_of(table):
    return checked_rows(table)[0].clusters


@pytest.mark.parametrize("seed", range(5))
def test_sorting_makes_no_runs(seed):
    spins = np.nan_to_num(with_gaps(sparse_model(8, 12).sample(800, rng=seed), 0.05 * seed))
    gaps_last = np.where(spins[:, 0] == 0, 2, spins[:, 0])
    keys = spins[:, 0], gaps_last, spins.sum(axis=1), (spins > 0).sum(axis=1)
    for order in (np.lexsort(spins.T), *(np.argsort(key, kind="stable") for key in keys)):
        assert clusters_of(spins[order]) is None


def test_runs_are_found_whatever_else_the_table_has():
    rng = np.random.default_rng(0)
    runs = rng.choice([-1, 1], (60, 12)).repeat(10, axis=0)
    late, noise = np.where(np.arange(600) >= 595, 1, -1), rng.choice([-1, 1], (600, 30))
    agreement = np.where(rng.random((600, 12)) < 0.5 + 0.45 * (runs[:, :1] > 0), 1, -1)
    either_way = agreement * rng.choice([-1, 1], (600, 1))
    for table in (runs, np.c_[runs, late], np.c_[runs[:, :2], noise], either_way):
        assert clusters_of(table).max() >= 19
    assert (pairwise.fit(np.c_[runs, late]).links()["q"] > 0.05).sum() == 78


@pytest.mark.parametrize(
    "arguments",
    [{}, {"clusters": CLUSTERS}, {"weights": CLUSTERS % 7 + 1}, {"weights": CLUSTERS + 0.5}],
)
@pytest.mark.parametrize("rng", [None, np.random.default_rng(0)])
def test_folds_share_out_every_row_and_keep_clusters_whole(arguments, rng):
    rows, _ = checked_rows(SPINS, **arguments)
    folds = rows.folds(rng=rng)
    assert_allclose(folds.sum(axis=0), rows.weights, equal_nan=False)
    assert_allclose(folds.sum(axis=1), rows.weights.sum() / 5, rtol=0.15)
    if "clusters" in arguments:
        assert (pd.Series(folds.argmax(axis=0)).groupby(CLUSTERS).nunique() == 1).all()


def by_pairs(table, **arguments):
    fit = pairwise.fit(table, **arguments)
    return np.array([fit.J, fit.J_se, fit.shrunken])


def by_likelihood(table, **arguments):
    fit = pairwise.fit(table, "likelihood", **arguments)
    return np.array([fit.J, fit.J_se])


def by_groups(table, **arguments):
    fit = equilibrium.fit_units(table, **arguments)
    return np.array([fit.J, fit.J_se])


def by_magnetizations(table, **arguments):
    fit = equilibrium.fit(np.where(table > 0, 1, -1).mean(axis=1), table.shape[1], **arguments)
    return np.array([fit.J, fit.J_se])


def assert_same(first, second):
    assert_allclose(first, second, atol=1e-5, equal_nan=False)


every_fit = pytest.mark.parametrize("fit", [by_pairs, by_likelihood, by_groups, by_magnetizations])


@every_fit
def test_the_order_of_independent_rows_and_the_names_of_clusters_do_not_matter(fit):
    assert_same(fit(SPINS), fit(SPINS[ORDER]))
    renamed = np.array([f"site {n}" for n in np.random.default_rng(0).permutation(40)])[CLUSTERS]
    assert_same(fit(SPINS, clusters=CLUSTERS), fit(SPINS[ORDER], clusters=renamed[ORDER]))


@every_fit
@pytest.mark.parametrize("stay", [0, 0.7])
def test_the_coding_and_the_order_of_columns_do_not_matter(fit, stay):
    spins = in_runs(SPINS, stay, np.random.default_rng(1))
    assert_same(fit(spins), fit(spins < 0))
    assert_same(fit(spins), fit(spins[:, ::-1])[:, ::-1, ::-1])


@every_fit
def test_sampling_weights_give_errors_in_any_unit(fit):
    weights = np.random.default_rng(1).uniform(0.2, 3, 600)
    assert_same(fit(SPINS, weights=weights / weights.sum()), fit(SPINS, weights=1000 * weights))
    growth = fit(SPINS, weights=weights)[1].sum() / fit(SPINS)[1].sum()
    assert growth == pytest.approx(np.sqrt(600 * weights @ weights) / weights.sum(), rel=0.1)


def test_reversing_one_item_changes_only_the_signs_of_its_links():
    signs, answers = np.r_[-1, np.ones(7)], with_gaps(SPINS, 0.1, seed=1)
    assert_same(np.abs(by_pairs(answers)), np.abs(by_pairs(answers * signs)))


def test_an_unrelated_column_changes_no_link_beyond_noise():
    J, errors, _ = by_pairs(SPINS)
    for column in (np.random.default_rng(1).choice([-1, 1], 600), np.sign(np.arange(600) - 594.5)):
        wider, wider_errors, _ = by_pairs(np.c_[SPINS, column])[:, :8, :8]
        assert (np.abs(wider - J) <= 0.2 * errors).all()
        assert_allclose(wider_errors, errors, rtol=0.02, equal_nan=False)


def test_a_series_does_not_depend_on_coding_names_column_order_or_an_unrelated_unit():
    rng = np.random.default_rng(0)
    spins = brief_drive(rng, 30)[0][:6000, :8]
    fit, signs = kinetic.fit(spins), np.r_[-1, np.ones(7)]
    other = kinetic.fit((spins * signs > 0)[:, ::-1], names="abcdefgh")
    assert_allclose(other.J[::-1, ::-1] * np.outer(signs, signs), fit.J, atol=1e-3, equal_nan=False)
    assert_allclose(other.J_se[::-1, ::-1], fit.J_se, rtol=0.01, equal_nan=False)
    wider = kinetic.fit(np.c_[spins, rng.choice([-1, 1], 6000)])
    assert_array_equal(np.abs(wider.J[:8, :8] - fit.J) < 0.3 * fit.J_se, True)


def test_the_squares_of_pairs_are_those_of_the_plain_products():
    rng, (i, j) = np.random.default_rng(0), np.triu_indices(4, 1)
    labels = rng.permutation(np.arange(6).repeat([1, 1, 3, 3, 4, 9]))
    residuals, weights = rng.normal(size=(21, 4)), rng.uniform(1, 2, 21)
    rows, products = Rows(residuals, weights, labels=labels), residuals[:, i] * residuals[:, j]
    products -= np.average(products, axis=0, weights=weights)
    of_clusters, of_rows = _squares_of_pairs(residuals, rows)
    assert of_clusters == pytest.approx((rows.totals(products * weights[:, None]) ** 2).sum(axis=1))
    assert of_rows == pytest.approx((products**2).sum(axis=1))
