import networkx as nx
import numpy as np
import pytest
from scipy.stats import norm

from spinfer import kinetic, pairwise, spikes
from spinfer.core.centrality import posterior
from spinfer.core.network import Pairs
from tests import reference
from tests.spikes.networks import following, poisson


def covers(table, measure, truth):
    return ((table[f"{measure}_low"] <= truth) & (truth <= table[f"{measure}_high"])).to_numpy()


def bits_told(J):
    """The mutual information of two unbiased spins with this coupling."""
    agree = (1 + np.tanh(J)) / 2
    return 1 + agree * np.log2(agree) + (1 - agree) * np.log2(1 - agree)


def test_the_posterior_equals_its_integral():
    estimates, variances = np.array([0.02, -0.3, 0.9]), np.array([0.01, 0.02, 0.04])
    found = posterior(Pairs(0, 0, estimates[:, None], variances[:, None, None], 0))
    grid, deviations = np.linspace(-4, 4, 8001), np.r_[0, 2.0 ** np.arange(-5, 1)]
    totals = variances[:, None] + deviations**2
    shares = reference.shares_of_laws(norm.logpdf(estimates[:, None], 0, np.sqrt(totals)))
    mass = shares[1:] @ norm.pdf(grid, 0, deviations[1:, None]) / 1000
    mass[4000] += shares[0]
    mass = mass * norm.pdf(estimates[:, None], grid, variances[:, None] ** 0.5)
    mass /= mass.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(found.mean, mass @ grid, atol=1e-6)
    np.testing.assert_allclose(found.variance, mass @ grid**2 - found.mean**2, atol=1e-6)


def test_a_chain_with_a_negative_link():
    J = np.diag([0.5, 0, -0.4, 0.3, 0], k=1)
    J += J.T
    fit = pairwise.fit(pairwise.Model(J, 0).sample(4000, rng=0))
    table = fit.centrality()
    np.testing.assert_allclose(table["strength"], np.abs(fit.shrunken).sum(axis=1))
    np.testing.assert_allclose(table["expected_influence"], J.sum(axis=1), atol=0.05)
    assert covers(table, "strength", np.abs(J).sum(axis=1)).all()
    assert (table["strength_high"] - table["strength_low"]).max() < 0.2
    told = bits_told(np.array([0.5, 0.5, 0.4, 0.3, 0]))
    np.testing.assert_allclose(table["predictability"].drop(3), told, atol=0.025)


def test_directed_links_count_in_and_out_and_the_graph_points_the_same_way():
    J = np.zeros((3, 3))
    J[1, 0], J[2, 0], J[0, 0] = 0.5, -0.3, 0.4
    fit = kinetic.fit(kinetic.KIM(J).simulate(20_000, rng=0), names="abc")
    table = fit.centrality()
    np.testing.assert_allclose(table["in_strength"], [0, 0.5, 0.3], atol=0.03)
    np.testing.assert_allclose(table["out_strength"], [0.8, 0, 0], atol=0.03)
    np.testing.assert_allclose(table["out_expected_influence"], [0.2, 0, 0], atol=0.03)
    np.testing.assert_allclose(table["predictability"], [0, 0.16, 0.06], atol=0.025)
    graph = fit.to_networkx()
    assert (type(graph), list(graph.edges)) == (nx.DiGraph, [("a", "b"), ("a", "c")])
    assert graph.edges["a", "c"]["weight"] == fit.shrunken[2, 0]


def test_a_synapse_tells_of_its_target_alone():
    rng = np.random.default_rng(0)
    source = poisson(rng, 8)
    table = spikes.fit([source, following(rng, source, 0.1, 0.002), poisson(rng, 5)]).centrality()
    assert (table["predictability_low"] > 0).tolist() == [False, True, False]
    # One spike in seven is caused, and comes where the rate is about twenty times as high.
    assert table["predictability"][1] == pytest.approx((np.log2(20) - 1.4) / 7, rel=0.4)


def test_what_has_no_estimate_or_no_error_is_nan():
    answers = np.random.default_rng(0).integers(2, size=(300, 4))
    answers[:, 3] = 1
    table = pairwise.fit(answers, "mean-field").centrality()
    assert table["strength"].isna().tolist() == [False, False, False, True]
    assert table["predictability"].isna().tolist() == [False, False, False, True]
    assert table[["strength_low", "strength_high"]].isna().all(axis=None)
