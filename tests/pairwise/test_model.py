"""The exact law, and the samplers against it."""

import numpy as np
import pytest
from scipy.stats import chisquare

from spinfer import equilibrium, pairwise
from spinfer.pairwise.sampling import draw
from tests.pairwise.cases import dense_model, law, sparse_model


def goodness_of_fit(labels, probability):
    """The p-value of counts of labels, with the rare ones pooled."""
    expected, counts = probability * len(labels), np.bincount(labels, minlength=len(probability))
    pooled = np.where(expected < 10, expected.argmax(), np.arange(len(expected)))
    expected, counts = np.bincount(pooled, expected), np.bincount(pooled, counts)
    return chisquare(counts[expected > 0], expected[expected > 0]).pvalue


def numbered(spins):
    return (spins < 0) @ (1 << np.arange(spins.shape[1]))


@pytest.mark.parametrize("N", [1, 2, 5, 6, 11])
def test_the_distribution_is_the_sum_over_states(N):
    model = dense_model(N, 0.5)
    states, probability = model.distribution()
    assert len(np.unique(states, axis=0)) == 2**N
    np.testing.assert_allclose(probability, law(model.J, model.h, states)[1], rtol=1e-10)


def test_exact_samples_follow_the_law():
    model = dense_model(7, 0.4)
    spins = model.sample(20_000, rng=1)
    assert (spins.shape, spins.dtype) == ((20_000, 7), np.int8)
    assert goodness_of_fit(numbered(spins), model.distribution().probability) > 1e-3


@pytest.mark.parametrize("scale", [0.2, 2.0], ids=["weak", "glassy"])
def test_chains_follow_the_law(scale):
    model = dense_model(10, scale)
    spins = draw(model.J, model.h, 8000, np.random.default_rng(1))
    assert goodness_of_fit(numbered(spins), model.distribution().probability) > 1e-3


@pytest.mark.parametrize(
    ("J", "h", "sizes"),
    [
        ([[2.0]], [0.01], [50]),
        ([[8.0, 0.02], [0.02, 8.0]], [0.01, -0.02], [20, 20]),
        ([[2.8, 0.7], [0.7, 2.8]], [0.32, -0.32], [30, 30]),
    ],
    ids=["two states", "four states", "three states"],
)
def test_chains_visit_each_state_of_an_ordered_model_in_its_share(J, h, sizes):
    group = np.repeat(np.arange(len(sizes)), sizes)
    couplings = np.array(J)[np.ix_(group, group)] / sum(sizes) * (1 - np.eye(len(group)))
    spins = pairwise.Model(couplings, np.array(h)[group]).sample(2000, rng=1)
    up = [(spins[:, group == g] > 0).sum(axis=1) for g in range(len(sizes))]
    exact = equilibrium.Model(J, h, sizes).distribution().probability
    assert goodness_of_fit(np.ravel_multi_index(up, exact.shape), exact.ravel()) > 1e-3
    for lag in (1, 16, 128):
        assert abs(np.corrcoef(up[0][lag:], up[0][:-lag])[0, 1]) < 0.08


def test_one_frozen_pair_among_free_units_is_not_left_stuck():
    J, h = np.zeros((30, 30)), np.zeros(30)
    J[0, 1] = J[1, 0] = 8
    h[0] = 1
    spins = pairwise.Model(J, h).sample(3000, rng=1)
    assert spins[:, 1].mean() == pytest.approx(np.tanh(1), abs=0.04)


def test_a_seed_fixes_the_draws():
    model = sparse_model(30, 40)
    assert (model.sample(300, rng=5) == model.sample(300, rng=5)).all()
    assert (model.sample(300, rng=5) != model.sample(300, rng=6)).any()


def test_zero_one_weights_give_the_same_law():
    model = dense_model(5, 0.5)
    states, probability = model.distribution()
    weights, thresholds = model.to_zero_one()
    np.testing.assert_allclose(law(weights, thresholds, (states + 1) / 2)[1], probability)
    np.testing.assert_allclose(pairwise.Model.from_zero_one(weights, thresholds).h, model.h)


@pytest.mark.parametrize("missing", [[], [3]])
def test_an_answer_is_scored_given_the_rest_of_its_row(missing):
    model = dense_model(5, 0.7)
    states, probability = model.distribution()
    rows = states.astype(float)
    rows[:, missing] = np.nan
    others = [j for j in range(1, 5) if j not in missing]
    alike = (states[:, None, others] == states[:, others]).all(axis=2)
    expected = (alike & (states[:, :1] == states[:, 0])) @ probability / (alike @ probability)
    scores = model.log_pseudo_likelihood(rows)
    np.testing.assert_allclose(np.exp(scores[:, 0]), expected, rtol=1e-4)
    assert (np.isnan(scores) == np.isnan(rows)).all()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: pairwise.Model([[0, 1], [2, 0]]), "symmetric"),
        (lambda: pairwise.Model(np.eye(2)), "diagonal"),
        (lambda: pairwise.Model(np.zeros((2, 3))), "shape"),
        (lambda: pairwise.Model(np.zeros((2, 2)), [0, np.nan]), "finite"),
        (lambda: pairwise.Model(np.zeros((2, 2))).sample(0), "at least 1"),
        (lambda: pairwise.Model(np.zeros((40, 40))).distribution(), "at most 24 units"),
    ],
)
def test_bad_models_are_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()
