"""Several lags, inputs, and VDAR with negative copying."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from spinfer.kinetic import KIM, VDAR, compare, fit, fit_vdar, hold_out
from tests import reference

J = np.zeros((3, 4, 4))
J[0, 1, 0], J[2, 2, 0], J[:2, 3, 2] = 0.4, -0.3, (0.25, -0.25)
WEIGHTS = np.array([[0.5, 0], [0.5, 0], [0, 0.002], [0, 0]])
MODEL = KIM(J, [0, 0, -4, 0.2], WEIGHTS)
INPUTS = pd.DataFrame({"tone": np.arange(8000) // 50 % 2, "year": np.linspace(1900, 2100, 8000)})


@pytest.fixture(scope="module")
def spins():
    return MODEL.simulate(8000, rng=0, inputs=INPUTS)


def test_the_trajectory_is_that_of_the_plain_loop(spins):
    assert_array_equal(spins, reference.simulate_lagged(J, MODEL.h, WEIGHTS, INPUTS.to_numpy(), 0))


def test_a_past_is_the_last_steps_oldest_first():
    past = np.array([[1, -1, -1, -1], [-1] * 4, [-1] * 4])
    field = np.arctanh(2 * MODEL.probability_up(past, [1, 2000]) - 1)
    assert_allclose(field, [0.5, 0.1, -0.3, 0.2], atol=1e-12)


def test_the_likelihood_agrees_with_statsmodels_within_trials(spins):
    result = fit(spins, "likelihood", lags=3, inputs=INPUTS, trials=np.arange(8000) // 100)
    steps = np.flatnonzero(np.arange(8000) % 100 >= 3)
    columns = np.c_[spins[steps - 1], spins[steps - 2], spins[steps - 3], INPUTS.loc[steps]]
    peer = sm.Logit(spins[steps, 2] > 0, sm.add_constant(columns, prepend=False)).fit(disp=0)
    found = np.r_[result.J_by_lag[:, 2].ravel(), result.input_weights[2], result.h[2]]
    assert_allclose(2 * found, peer.params, atol=1e-5)
    assert_allclose(2 * np.r_[result.input_weights_se[2], result.h_se[2]], peer.bse[-3:], rtol=1e-5)
    source = np.eye(15)[[1, 5, 9]]
    link = result.links().query("target == '2' and source == '1'").iloc[0]
    assert link["p"] == pytest.approx(peer.wald_test(source, scalar=True).pvalue, rel=1e-4)
    assert 2 * link["se"] == pytest.approx(peer.t_test(source.sum(axis=0)).sd.item(), rel=1e-5)


@pytest.mark.parametrize("method", ["adjusted", "lasso", "decimation"])
def test_delays_and_inputs_are_recovered(spins, method):
    result = fit(spins, method, lags=3, inputs=INPUTS)
    assert result.adjustments == ()
    assert_allclose(result.J_by_lag, J, atol=0.05)
    assert_allclose(result.J, result.J_by_lag.sum(axis=0))
    assert_allclose(result.input_weights * [1, 200], WEIGHTS * [1, 200], atol=0.12)
    assert result.model.simulate(8000, rng=0, inputs=INPUTS).shape == spins.shape
    rows = result.to_frame().groupby("parameter", sort=False).size().to_dict()
    assert rows == {"J": 16, "h": 4, "input tone": 4, "input year": 4} | {
        f"J at lag {lag}": 16 for lag in (1, 2, 3)
    }


def test_a_pair_is_tested_over_all_its_lags_even_if_they_cancel(spins):
    result = fit(csr_array(spins > 0), lags=3, inputs=INPUTS)
    found = result.links().query("q < 0.01")
    assert (found["target"] + found["source"]).tolist() == ["10", "20", "32"]
    assert re.search(r"J\[3 ← 2\].*\n +by lag: \+0.2. -0.2. ", str(result))
    gain = hold_out(result)
    assert gain.gain == pytest.approx((J**2).sum() / 4 / 2 / np.log(2), rel=0.3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lags": 0}, "lags must be a whole number"),
        ({"lags": 1000}, "limit of 100 lags"),
        ({"lags": 2, "method": "naive"}, "method naive takes no lags"),
        ({"lags": 3, "trials": np.arange(8000) // 3}, "no 4 consecutive rows"),
        ({"inputs": np.ones(7999)}, "one row for each of 8,000 steps"),
        ({"inputs": INPUTS.assign(tone=np.nan)}, "inputs must be finite"),
        ({"inputs": INPUTS.assign(tone=1)}, "input tone is constant"),
        ({"inputs": INPUTS.assign(quiet=1 - INPUTS["tone"])}, "input quiet duplicates .* tone"),
    ],
)
def test_bad_lags_and_inputs_are_named(spins, options, message):
    with pytest.raises(ValueError, match=message):
        fit(spins, **options)


def test_late_responses_to_an_input_are_no_links():
    rng = np.random.default_rng(0)
    onsets = rng.random(30_000) < 0.01
    field = np.column_stack([1.5 * np.roll(onsets, delay) - 2 for delay in range(5)])
    up = rng.random(field.shape) < (1 + np.tanh(field)) / 2
    assert (fit(up, "likelihood", lags=4, inputs=onsets).links()["q"] < 0.05).sum() >= 5
    result = fit(up, lags=4, inputs=onsets)
    assert result.adjustments == ("earlier values of the inputs",)
    assert (result.links()["q"] > 0.05).sum() == 20
    assert_allclose(result.input_weights[:, 0], [1.5, 0, 0, 0, 0], atol=0.4)


def test_a_model_with_inputs_needs_them():
    with pytest.raises(ValueError, match="has 2 input"):
        MODEL.simulate(10)


LAM = np.array([[[0.5, 0], [-0.3, 0.2]], [[0, -0.5], [0.5, 0]]])
SIGNED = VDAR([0.8, 0.6], LAM, [0.3, 0.6])


def test_signed_vdar_simulates_its_probabilities():
    spins = SIGNED.simulate(200_000, rng=0)
    pasts = np.stack([spins[:-2], spins[1:-1]], axis=1)
    # Spin 0 is up if it copies itself, or opposes spin 1 of two steps before.
    expected = 0.4 * (pasts[:, 1, 0] > 0) + 0.4 * (pasts[:, 0, 1] < 0) + 0.2 * 0.3
    assert_allclose(SIGNED.probability_up(pasts)[:, 0], expected)
    observed = pd.Series(spins[2:, 0] > 0).groupby(expected.round(6)).mean()
    assert_allclose(observed, [0.06, 0.46, 0.86], atol=0.006)


@pytest.mark.parametrize("method", ["likelihood", "yule-walker"])
def test_signed_vdar_is_recovered(method):
    found = fit_vdar(SIGNED.simulate(200_000, rng=0), method, lags=2, signed=True).model
    assert_allclose(found.lam, LAM, atol=0.02)
    assert_allclose([found.nu, found.chi], [SIGNED.nu, SIGNED.chi], atol=0.02)


def test_the_comparison_takes_lags_and_signs():
    spins = SIGNED.simulate(100_000, rng=0)
    assert compare(spins, lags=2, signed=True).preferred == "VDAR"
    assert compare(spins, lags=2).preferred == "KIM"
