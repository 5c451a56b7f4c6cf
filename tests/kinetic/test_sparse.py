"""The lasso and decimation. Links are counted by their signs, which NaN cannot match."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from spinfer.kinetic import KIM, fit
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression
from spinfer.logistic.selection import Selection
from spinfer.replication.networks import draw_couplings

both_methods = pytest.mark.parametrize("method", ["lasso", "decimation"])


def network(N, T, seed, h=0.0):
    rng = np.random.default_rng(seed)
    J = draw_couplings("sparse", N, rng)
    return J, KIM(J, h).simulate(T, rng=rng)


def mistakes(found, J):
    return (np.sign(found) != np.sign(J)).sum()


@both_methods
@pytest.mark.parametrize("seed", range(2))
def test_the_links_are_found_and_not_shrunk(method, seed):
    J, spins = network(50, 5000, seed)
    found = fit(spins, method).J
    assert mistakes(found, J) <= 1
    columns = sm.add_constant(spins[:-1, found[7] != 0].astype(float))
    refit = sm.Logit(spins[1:, 7] > 0, columns).fit(disp=0, tol=1e-12).params[1:]
    assert_allclose(2 * found[7][found[7] != 0], refit, atol=2e-6)


@both_methods
def test_fewer_steps_than_spins_give_a_whole_model(method):
    J = 1.2 * np.eye(120)[np.random.default_rng(0).permutation(120)]
    result = fit(KIM(J).simulate(100, rng=0), method)
    assert np.abs(np.r_[result.J.ravel(), result.h]).max() < 4
    assert mistakes(result.J, J) <= 2


@both_methods
@pytest.mark.parametrize(("N", "T"), [(100, 25), (30, 2000)])
def test_independent_spins_have_no_links(method, N, T):
    found = fit(np.random.default_rng(0).integers(2, size=(T, N)), method).J
    assert mistakes(found, 0) <= 0.002 * N**2


def test_a_support_that_separates_by_chance_is_never_chosen():
    rng = np.random.default_rng(0)
    columns, up = rng.choice(np.int8([-1, 1]), (101, 30)), np.arange(30) % 2.0
    columns[-1] = 1
    selection = Selection(Regression(Matrix(columns), up, 1 - up, 100))
    separated = selection.on(np.arange(40))
    assert selection.criterion(separated) == np.inf
    assert len(selection.pruned(separated).support) <= 1


@both_methods
def test_a_link_that_never_fails_is_kept_and_finite(method):
    spins = np.where(np.random.default_rng(0).random((3000, 8)) < 0.3, 1, -1)
    spins[1:, 0] = spins[:-1, 1]  # a copy
    spins[1:, 2][spins[:-1, 3] > 0] = -1  # a veto
    spins[1:, 4] = np.sign(spins[:-1, 5:].sum(axis=1))  # a majority
    J = np.zeros((8, 8))
    J[0, 1], J[2, 3], J[4, 5:] = 1, -1, 1
    found = fit(spins, method).J
    assert_array_equal(np.sign(found), J)
    assert np.abs(found).max() < 5


@both_methods
def test_sparse_spikes_give_the_links_of_their_table(method):
    J = 0.5 * np.eye(70, k=-1)
    spikes = KIM(J, -1.8 + J.sum(axis=1)).simulate(20_000, rng=1) > 0
    assert mistakes(fit(csr_array(spikes), method).J, J) == 0


@pytest.mark.parametrize("penalty", [None, 2])
def test_an_input_is_neither_dropped_nor_penalized(penalty):
    rng = np.random.default_rng(0)
    inputs = 1e4 + rng.normal(0, 50, (3000, 1))
    weights = np.array([0.01, 0.0, 0.0])
    spins = 2 * rng.random((3000, 3)) - 1 < np.tanh((inputs - 1e4) * weights)
    result = fit(spins, "lasso", inputs=inputs, penalty=penalty)
    columns = sm.add_constant(inputs[1:])
    expected = [sm.Logit(spin, columns).fit(disp=0).params[1] / 2 for spin in spins[1:].T]
    assert_array_equal(result.J, 0)
    assert_allclose(result.input_weights[:, 0], expected, rtol=1e-3)


@pytest.mark.parametrize(("N", "T"), [(20, 2000), (80, 60)])
@pytest.mark.parametrize("penalty", [0.003, 0.05, 2])
def test_a_given_penalty_meets_the_conditions_of_its_optimum(N, T, penalty):
    _, spins = network(N, T, 0, h=-0.4)
    result = fit(spins, "lasso", penalty=penalty)
    residual = spins[1:] - np.tanh(spins[:-1] @ result.J.T + result.h)
    gradient, used = residual.T @ spins[:-1] / len(residual), result.J != 0
    assert np.abs(gradient).max() <= penalty + 1e-5
    assert_allclose(gradient[used], penalty * np.sign(result.J[used]), atol=1e-5)
    assert_allclose(residual.mean(axis=0), 0, atol=1e-5)
