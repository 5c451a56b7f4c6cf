"""The two methods that are no regressions."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from spinfer import pairwise
from tests.pairwise.cases import SHARED, dense_model, law, needs_shared, upper, with_gaps


def test_likelihood_recovers_a_model_from_its_whole_law():
    model = dense_model(9, 0.4)
    states, probability = model.distribution()
    fit = pairwise.fit(states, "likelihood", weights=probability)
    np.testing.assert_allclose(fit.J, model.J, atol=1e-9)
    np.testing.assert_allclose(fit.h, model.h, atol=1e-9)


def test_two_units_have_a_quarter_of_the_log_odds_ratio():
    counts = np.array([40, 10, 15, 35])
    fit = pairwise.fit([[1, 1], [1, 0], [0, 1], [0, 0]], "likelihood", weights=counts)
    assert fit.J[0, 1] == pytest.approx(np.log(40 * 35 / 150) / 4)
    assert fit.J_se[0, 1] == pytest.approx(np.sqrt((1 / counts).sum()) / 4)


def test_likelihood_sums_over_missing_answers():
    rows, counts = np.unique(
        np.nan_to_num(with_gaps(dense_model(4, 0.5).sample(400, rng=1), 0.3)),
        axis=0,
        return_counts=True,
    )

    def loss(x):
        J = np.zeros((4, 4))
        J[np.triu_indices(4, 1)] = x[:6]
        states, probability = law(J + J.T, x[6:])
        return -counts @ np.log((rows[:, None] * states >= 0).all(axis=2) @ probability)

    best = minimize(loss, np.zeros(10)).x
    steps = 1e-3 * np.eye(10)
    differences = [
        [loss(best + a + b) - loss(best + a - b) - loss(best - a + b) + loss(best - a - b)]
        for a in steps
        for b in steps
    ]
    errors = np.linalg.inv(np.reshape(differences, (10, 10)) / 4e-6).diagonal() ** 0.5
    fit = pairwise.fit(np.ma.masked_equal(rows, 0), "likelihood", weights=counts)
    np.testing.assert_allclose(np.r_[upper(fit.J), fit.h], best, atol=1e-5)
    np.testing.assert_allclose(np.r_[upper(fit.J_se), fit.h_se], errors, rtol=1e-3)


@needs_shared
def test_the_supreme_courts_known_values():
    votes = pd.read_csv(SHARED / "scotus" / "votes.csv")
    fit = pairwise.fit(votes, "likelihood")
    J = pd.DataFrame(fit.J, fit.names, fit.names)
    found = [J.loc["Rehnquist", "Stevens"], J.loc["Scalia", "Thomas"], fit.h[0]]
    assert found == pytest.approx([-0.376, 1.013, 0.364], abs=5e-4)
    probability = fit.model.distribution().probability[(1 - votes) @ (1 << np.arange(9))]
    assert np.log(probability).sum() == pytest.approx(-2934.218, abs=5e-4)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1, 1], [1, 0], [0, 0]], "never occurs for 0 – 1"),
        (np.r_[np.eye(3), 1 - np.eye(3)], "no finite maximum"),
        (np.eye(30), "at most 24 units"),
    ],
    ids=["an empty cell", "never unanimous", "too many units"],
)
def test_likelihood_refuses_with_a_cure_that_works(rows, message):
    with pytest.raises(ValueError, match=f"{message}.*use method pseudo-likelihood"):
        pairwise.fit(rows, "likelihood")
    assert np.isfinite(pairwise.fit(rows, "pseudo-likelihood").J).all()


def test_mean_field_is_the_closed_form():
    spins = dense_model(8, 0.1).sample(500, rng=1)
    J, m = -np.linalg.inv(np.cov(spins.T, bias=True)) * (1 - np.eye(8)), spins.mean(axis=0)
    fit = pairwise.fit(spins, "mean-field")
    np.testing.assert_allclose(fit.J, J, atol=1e-12)
    np.testing.assert_allclose(fit.h, np.arctanh(m) - J @ m)


def test_mean_field_recovers_weak_couplings_despite_gaps():
    model = dense_model(8, 0.1)
    fit = pairwise.fit(with_gaps(model.sample(100_000, rng=1), 0.2), "mean-field")
    assert np.polyfit(upper(model.J), upper(fit.J), 1)[0] == pytest.approx(1, abs=0.05)


def test_mean_field_refuses_twins():
    spins = dense_model(4, 0.1).sample(100, rng=1)
    with pytest.raises(ValueError, match="some units repeat others"):
        pairwise.fit(spins[:, [0, 1, 2, 3, 0]], "mean-field")
