import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from spinfer.kinetic import KIM, VDAR, compare, fit, fit_vdar, hold_out
from spinfer.replication.networks import draw_couplings
from tests import reference


def network(kind, N, T, seed, h=0.0, scale=1.0):
    rng = np.random.default_rng(seed)
    J = scale * draw_couplings(kind, N, rng)
    return J, KIM(J, h).simulate(T, rng=rng)


def rmse(J, spins, method):
    return np.sqrt(np.mean((fit(spins, method).J - J) ** 2))


def logit(spins, i, rows=slice(None), columns=slice(None)):
    inputs = np.column_stack([spins[:-1, columns], np.ones(len(spins) - 1)])[rows]
    return sm.Logit(spins[1:, i][rows] > 0, inputs).fit(disp=0, tol=1e-12, maxiter=100)


@pytest.fixture(scope="module")
def benchmark():
    return [network("uniform", 100, 1000, seed) for seed in range(200)]


def scores(benchmark, estimate):
    errors = [(estimate(spins) - J) / J.mean() for J, spins in benchmark]
    return np.mean([(np.nanmean(e), np.sqrt(np.nanmean(e**2))) for e in errors], axis=0)


def psi(spins):
    result = fit_vdar(spins, "yule-walker")
    return result.nu[:, None] * result.lam


@pytest.mark.parametrize(
    ("estimate", "bias", "spread", "known_rmse"),
    [
        (lambda s: fit(s, "mean-field").J, 0.117, 0.01, 5.04),
        (lambda s: fit(s, "yule-walker", clip=True).J, 0.75, 0.04, 17),
        (lambda s: fit(s, "yule-walker").J, 0.11, 0.02, 7.2),
        (psi, -0.016, 0.01, 4.43),
        (lambda s: fit(s, "debiased").J, -0.01, 0.01, 4.50),
        (lambda s: fit(s, "shrinkage").J, -0.01, 0.01, 0.20),
    ],
    ids=["mean-field", "clipped", "unclipped", "psi", "debiased", "shrinkage"],
)
def test_known_scores_on_the_papers_benchmark(benchmark, estimate, bias, spread, known_rmse):
    found = scores(benchmark, estimate)
    assert found[0] == pytest.approx(bias, abs=spread)
    assert found[1] == pytest.approx(known_rmse, rel=0.05)


def test_moment_methods_match_plain_numpy():
    _, spins = network("gaussian", 37, 3001, 0, h=np.linspace(-0.6, 0.6, 37), scale=0.5)
    past, present, B = reference.regression(spins)
    expected = {
        "mean-field": reference.mean_field_from(past, present, B),
        "yule-walker": reference.eq9(B, (1 + present - B @ (1 + past)) / 2, 0.01),
    }
    for method, (J, h) in expected.items():
        result = fit(spins, method, clip=0.01 if method == "yule-walker" else None)
        assert_allclose(np.c_[result.J, result.h], np.c_[J, h], atol=1e-7, equal_nan=False)
    naive = B / (1 - present**2)[:, None]
    assert_allclose(fit(spins, "naive").J, naive, atol=1e-12)
    F, load = (
        1 - naive[:, 0] / fit(spins, "tap").J[:, 0],
        (1 - present**2) * (naive**2 @ (1 - past**2)),
    )
    assert np.isnan(F).tolist() == (load > 4 / 27).tolist()
    assert_allclose((F * (1 - F) ** 2)[load < 4 / 27], load[load < 4 / 27])
    assert np.nanmax(F) < 1 / 3
    assert np.isfinite(F).sum() > 10


@pytest.mark.parametrize("method", ["mean-field", "tap", "debiased", "shrinkage", "likelihood"])
def test_couplings_and_fields_are_recovered_from_a_long_history(method):
    h = np.linspace(-0.7, 0.7, 30)
    J, spins = network("gaussian", 30, 200_000, 1, h=h, scale=0.3)
    result = fit(spins, method)
    assert_allclose(np.c_[result.J, result.h], np.c_[J, h], atol=0.03)


def test_shrinkage_gains_on_gaussian_couplings_and_costs_little_on_sparse_ones():
    gaussian, sparse = network("gaussian", 100, 1000, 0), network("sparse", 50, 5000, 0)
    assert rmse(*gaussian, "shrinkage") < 0.8 * rmse(*gaussian, "mean-field")
    assert rmse(*sparse, "shrinkage") < 1.15 * rmse(*sparse, "mean-field")


@pytest.mark.parametrize(
    ("kind", "N", "T", "h", "scale"),
    [
        ("uniform", 1, 300, 0.2, 1),
        ("uniform", 20, 200, 0, 1),
        ("gaussian", 33, 1500, 0.3, 1),
        ("gaussian", 12, 20_000, 0, 2),
        ("uniform", 10, 50_000, -1.0, 1),
    ],
)
def test_likelihood_agrees_with_statsmodels(kind, N, T, h, scale):
    _, spins = network(kind, N, T, 2, h, scale)
    result = fit(spins, "likelihood")
    assert not result.notes
    for i in range(0, N, 3):
        peer = logit(spins, i)
        assert_allclose(2 * np.r_[result.J[i], result.h[i]], peer.params, atol=1e-6, rtol=0)
        assert_allclose(2 * np.r_[result.J_se[i], result.h_se[i]], peer.bse, atol=1e-6, rtol=0)


def test_an_absent_spin_adds_no_field_and_has_no_term():
    _, spins = network("gaussian", 6, 3000, 3)
    spins *= np.random.default_rng(0).random(spins.shape) > 0.2
    result = fit(np.ma.masked_equal(spins, 0), "likelihood", missing="absent")
    peer = logit(spins, 4, (spins[1:, 4] != 0) & spins[:-1].any(axis=1))
    assert_allclose(2 * np.r_[result.J[4], result.h[4]], peer.params, atol=1e-6)
    assert_allclose(2 * result.J_se[4], peer.bse[:-1], atol=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_absent_values_beside_near_separation_agree_with_statsmodels(seed):
    rng = np.random.default_rng(seed)
    spins = np.where(rng.random((1500, 3)) < 0.3, 1, -1)
    source, state, outcome = rng.integers(1, 3), *rng.choice([-1, 1], 2)
    spins[1:, 0][spins[:-1, source] == state] = outcome
    spins *= rng.random(spins.shape) > rng.uniform(0.03, 0.2)
    result = fit(np.ma.masked_equal(spins, 0), "likelihood", missing="absent")
    peer = logit(spins, 0, (spins[1:, 0] != 0) & spins[:-1].any(axis=1))
    found = [np.r_[result.J[0], result.h[0]], np.r_[result.J_se[0], result.h_se[0]]]
    assert np.isfinite(found).all()
    assert_allclose(np.multiply(2, found), [peer.params, peer.bse], atol=1e-5)


def test_wide_data_are_fitted_or_found_separated_without_newtons_method(monkeypatch):
    _, weak = network("gaussian", 200, 520, 0, scale=0.3)
    _, strong = network("gaussian", 200, 420, 0, scale=2)
    monkeypatch.setattr("spinfer.logistic.regression.maximize", None)
    assert np.isnan(fit(strong, "likelihood").J).all()
    assert_allclose(2 * fit(weak, "likelihood").J[0], logit(weak, 0).params[:-1], atol=1e-5)


def test_an_infinite_coupling_leaves_the_others_their_limit():
    _, spins = network("gaussian", 5, 4000, 4, scale=0.5)
    spins[1:, 0][spins[:-1, 1] > 0] = -1  # spin 0 never fires after spin 1
    result, peer = fit(spins, "likelihood"), logit(spins, 0, spins[:-1, 1] < 0, [0, 2, 3, 4])
    assert np.isnan([result.J[0, 1], result.h[0], result.J_se[0, 1]]).all()
    assert_allclose(2 * result.J[0, [0, 2, 3, 4]], peer.params[:-1], atol=1e-6)
    assert_allclose(2 * result.J_se[0, [0, 2, 3, 4]], peer.bse[:-1], atol=1e-6)


TRUE_VDAR = VDAR(
    [0.8, 0.5, 0.9], [[0.6, 0.4, 0], [0.2, 0.3, 0.5], [0.4, 0.3, 0.3]], [0.2, 0.7, 0.3]
)


@pytest.mark.parametrize("method", ["likelihood", "yule-walker"])
def test_vdar_is_recovered(method):
    found = fit_vdar(TRUE_VDAR.simulate(300_000, rng=0), method)
    for name in ("nu", "lam", "chi"):
        assert_allclose(getattr(found, name), getattr(TRUE_VDAR, name), atol=0.02)
    assert found.to_frame().query("parameter == 'chi'")["estimate"].tolist() == found.chi.tolist()


@pytest.mark.parametrize("seed", range(4))
def test_vdar_likelihood_is_a_valid_optimum_even_on_data_that_it_cannot_describe(seed):
    _, spins = network("gaussian", 8, 150 * 4**seed, seed, h=0.3)
    assert "not probabilities" in fit_vdar(spins, "yule-walker").notes[0]
    up = fit_vdar(spins).model.probability_up(spins[:-1])
    sources = np.column_stack([spins[:-1], np.ones((len(up), 2)) * [1, -1]])
    for i, outcome in enumerate(spins[1:].T):
        probability = np.where(outcome > 0, up[:, i], 1 - up[:, i])
        # No source would raise the likelihood by taking more weight.
        assert ((outcome == sources.T) / probability).mean(axis=1).max() < 1 + 1e-6


def test_the_comparison_picks_the_model_that_made_the_data():
    assert compare(TRUE_VDAR.simulate(50_000, rng=0)).preferred == "VDAR"
    assert compare(TRUE_VDAR.to_kim().simulate(50_000, rng=0)).preferred == "KIM"
    assert compare(VDAR(0.5, 1, 0.3).simulate(5000, rng=0)).preferred == "neither"


def test_held_out_scores_are_those_of_a_fit_to_the_earlier_steps():
    _, spins = network("gaussian", 6, 1001, 0)
    up = fit(spins[:801], "likelihood").model.probability_up(spins[800:-1])
    found = hold_out(spins, "likelihood")
    expected = np.log2(np.where(spins[801:] > 0, up, 1 - up)).mean(axis=0)
    assert_allclose(found.scores["model"], expected, equal_nan=False)
    assert (found.steps, found.calibration["count"].sum()) == (200, 1200)
