import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from spinfer.core.result import Z95
from spinfer.equilibrium import Model, fit, fit_units
from tests.equilibrium.cases import DATA, in_runs, needs_data, senate, slow, unit_model

MODEL = Model(0.8, 0.05, 30)


@pytest.mark.parametrize(
    ("method", "stay"),
    [slow("pseudo-likelihood", 0.2), ("pseudo-likelihood", 0.8), ("likelihood", 0.6)],
)
def test_intervals_cover_when_rows_come_in_runs(method, stay):
    rng = np.random.default_rng(0)
    fits = [fit(in_runs(MODEL.sample(800, rng=rng), stay, rng), 30, method) for _ in range(300)]
    assert 0.92 <= np.mean([abs(f.J.item() - 0.8) < Z95 * f.J_se.item() for f in fits]) <= 0.985


def test_independent_rows_nearly_always_keep_their_errors():
    samples = [MODEL.sample(645, rng=seed) for seed in range(300)]
    growth = np.ravel([fit(m, 30).J_se / fit(m, 30, weights=np.ones(645)).J_se for m in samples])
    assert (growth == 1).mean() > 0.97
    assert growth.mean() < 1.01


def test_sorting_the_rows_makes_no_runs():
    m = MODEL.sample(500, rng=0)
    assert_allclose(fit(np.sort(m, axis=0), 30).J_se, fit(m, 30).J_se, equal_nan=False)
    spins = unit_model(1, 0, [6], spread=0.5).sample(500, rng=0)
    for order in (np.lexsort(spins.T), spins.sum(axis=1).argsort()):
        assert_allclose(fit_units(spins[order]).J_se, fit_units(spins).J_se, equal_nan=False)


@pytest.mark.parametrize("method", ["pseudo-likelihood", "likelihood"])
def test_copies_of_a_row_count_once_if_they_are_one_cluster(method):
    m, rows = MODEL.sample(500, rng=0), np.random.default_rng(0).permutation(2000) % 500
    result = fit(m[rows], 30, method, clusters=[f"case {row}" for row in rows])
    assert_allclose(result.J_se, fit(m, 30, method).J_se, rtol=0.02, equal_nan=False)


def test_errors_over_clusters_are_those_of_leaving_each_out():
    model = unit_model([[1.5, 0.3], [0.3, 1.0]], 0, [4, 5], spread=0.4)
    rng = np.random.default_rng(0)
    spins, clusters = in_runs(model.sample(2000, rng=0), 0.5, rng), np.arange(2000) // 10
    result = fit_units(spins, model.labels, clusters=clusters)
    others = [fit_units(spins[clusters != c], model.labels) for c in range(200)]
    for name in ("J", "h", "unit_fields"):
        shifts = [getattr(other, name) - getattr(result, name) for other in others]
        expected = np.sqrt(np.square(shifts).sum(axis=0))
        assert_allclose(getattr(result, f"{name}_se"), expected, rtol=0.03, equal_nan=False)


def test_sampling_weights_have_errors_over_clusters_at_any_scale():
    m, weights = MODEL.sample(300, rng=0), np.random.default_rng(0).uniform(0.5, 2, 300)
    small, large = (fit(m, 30, weights=w, clusters=range(300)) for w in (weights, 1000 * weights))
    assert_allclose(small.J_se, large.J_se, equal_nan=False)


def test_a_coupling_seen_in_one_cluster_has_no_error():
    spins = unit_model(np.full((3, 3), 0.5), 0, [4, 4, 4]).sample(1000, rng=0).astype(float)
    spins[100:550, :4] = spins[550:, 4:8] = np.nan  # these two groups meet in the first rows alone
    groups, clusters = np.repeat(range(3), 4), np.arange(1000) // 100
    result = fit_units(spins, groups, missing="absent", clusters=clusters)
    assert np.argwhere(np.isnan(result.J_se)).tolist() == [[0, 1], [1, 0]]


@needs_data
def test_the_senates_runs_widen_its_errors_about_as_its_bills_do():
    votes, parties = senate()
    bills = pd.read_csv(DATA / "senate109/rollcalls.csv", keep_default_na=False)["bill"]
    independent, by_bill, default = (
        fit_units(votes, parties, clusters=clusters).J_se[0, 0]
        for clusters in (range(645), bills, None)
    )
    assert default > 1.5 * independent
    assert default == pytest.approx(by_bill, rel=0.3)
