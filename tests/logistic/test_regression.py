from itertools import pairwise

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.stats import norm, poisson

from spinfer.logistic import counts, inference, ridge
from spinfer.logistic.information import Information
from spinfer.logistic.inverses import Pinned
from spinfer.logistic.leverage import from_shared
from spinfer.logistic.likelihood import derivatives, log_probability
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression
from tests import reference


def regression_on(columns, up):
    dense = np.vstack([columns.T, np.ones(len(up))]).astype(np.float32)
    return Regression(Matrix(dense), up.astype(float), 1.0 - up, columns.shape[1])


@pytest.mark.parametrize("sparse_width", [0, 7])
def test_every_product_is_that_of_the_plain_matrix(sparse_width):
    rng, edges = np.random.default_rng(0), np.array([0, 10, 2500, 5000])
    spikes = rng.random((5000, sparse_width)) < 0.2
    dense = np.vstack([rng.normal(size=(3, 5000)), np.ones(5000)]).astype(np.float32)
    matrix = Matrix(dense, csr_array(spikes) if sparse_width else None)
    X = np.hstack([2.0 * spikes, dense.T])
    w, v, form = rng.normal(size=X.shape[1]), rng.random(5000), np.cov(X[:20].T)
    blocks = [slice(*pair) for pair in pairwise(edges)]
    assert_allclose(matrix.fields(w), X @ w, atol=1e-12)
    assert_allclose(matrix.block_products(v, edges), [v[b] @ X[b] for b in blocks])
    assert_allclose(matrix.gram(v), (X.T * v) @ X)
    assert_allclose(matrix.quadratic(form), ((X @ form) * X).sum(axis=1))
    for power in (2, 3):
        expected = [v[b] @ (X[b] - w) ** power for b in blocks]
        assert_allclose(matrix.block_moments(w, v, power, edges), expected)
    assert_array_equal(matrix.ranges(v < 1e-3), [X[v < 1e-3].min(0), X[v < 1e-3].max(0)])


def test_the_fused_kernel_is_the_likelihood():
    field, up = np.linspace(-30, 30, 41), np.arange(41) % 2
    value, score, curvature = regression_on(field[:, None], up).at(field.copy())
    assert value == pytest.approx(log_probability(field, 2 * up - 1).sum())
    assert_allclose([score, curvature], derivatives(field, 2 * up - 1)[1:])
    assert_allclose(score, 2 * up - 1 - np.tanh(field), atol=1e-15)


@pytest.mark.parametrize("seed", range(6))
def test_bias_reduction_is_firths_estimate_also_under_separation(seed):
    rng = np.random.default_rng(seed)
    columns = rng.permuted(np.where(np.arange(40)[:, None] < [20, 12, 3], 1, -1), axis=0)
    up = (rng.random(40) < 0.4) & (columns[:, seed % 3] < 0) if seed else columns[:, 0] > 0
    found = ridge.fit(regression_on(columns, up), firth=True, tolerance=1e-7)
    weights, errors = reference.firth(np.c_[columns, np.ones(40)], up)
    assert np.isfinite(weights).all()
    assert_allclose(
        [found.weights, found.information.inverse.diagonal() ** 0.5], [weights, errors], atol=1e-5
    )


def test_shared_leverages_are_close_to_a_targets_own():
    rng = np.random.default_rng(0)
    X = rng.choice([-1.0, 1.0], (800, 200))
    curvature = np.cosh(X @ rng.normal(0, 200**-0.5, 200)) ** -2
    plain, own = ((np.linalg.qr(X * r[:, None])[0] ** 2).sum(1) for r in (X[:, 0], curvature**0.5))
    assert np.abs(from_shared(plain, curvature) - own).mean() < 0.05 * own.mean()


def test_the_sandwich_is_that_of_statsmodels_for_many_clusters():
    rng, cluster = np.random.default_rng(0), np.arange(8000) // 20
    columns = rng.normal(size=(400, 2))[cluster].astype(np.float32)
    up = rng.random(8000) < rng.random(400)[cluster]
    regression = regression_on(columns, up)
    influence = inference.influences(regression, ridge.fit(regression), np.r_[:8001:20])
    peer = sm.Logit(up, np.c_[columns, np.ones(8000)])
    errors = peer.fit(disp=0, cov_type="cluster", cov_kwds={"groups": cluster}).bse
    assert_allclose(2 * np.linalg.norm(influence, axis=0), errors, rtol=0.02)


@pytest.mark.parametrize("coincidences", [0, 1, 6, 9, 14])
def test_rare_coincidences_get_about_the_poisson_mid_p_value(coincidences):
    source, up = np.arange(400_000) < 2000, np.arange(400_000) >= 400_000 - 796
    up[:coincidences] = True  # where 4 are expected
    regression = regression_on(2 * source[:, None] - 1, up)
    fitted = ridge.fit(regression, firth=True, tolerance=1e-4)
    skew, variance = inference.skewness(regression, fitted), fitted.information.inverse.diagonal()
    found = counts.count(-skew / 2, 1 / variance, skew, fitted.weights)
    assert [found.observed[0], found.expected[0]] == pytest.approx(
        [coincidences, 4], abs=0.1, rel=0.15
    )
    mid_p = poisson.sf(coincidences, 4) + poisson.pmf(coincidences, 4) / 2
    assert found.z[0] == pytest.approx(norm.isf(mid_p), abs=0.2 if coincidences else 0.5)


def test_levels_give_the_fit_of_their_indicators():
    rng = np.random.default_rng(0)
    columns, up = rng.normal(size=(500, 3)), rng.random(500) < 0.4
    levels = np.hstack([np.eye(count)[rng.integers(count, size=500)] for count in (30, 4)])
    absorbed = ridge.fit(regression_on(columns, up)._replace(levels=csr_array(levels)), 0.5)
    X = np.c_[columns, np.ones(500), levels]
    weights, covariance, _ = reference.regress(X, 2 * up - 1, np.full(38, 0.5))
    assert_allclose(absorbed.weights, weights, atol=1e-5, equal_nan=False)
    assert_allclose(absorbed.information.inverse, covariance[:4, :4], atol=1e-5, equal_nan=False)


@pytest.mark.parametrize(("rows", "pinned"), [(12, None), (60, None), (60, 15)])
@pytest.mark.parametrize("with_levels", [False, True])
def test_the_information_is_the_plain_inverse_with_few_rows_or_many(rows, pinned, with_levels):
    rng = np.random.default_rng(0)
    regression = regression_on(rng.normal(size=(rows, 20)), rng.random(rows) < 0.5)
    X = regression.matrix.dense.T.astype(float)
    if with_levels:
        levels = np.eye(3)[np.arange(rows) % 3]
        regression, X = regression._replace(levels=csr_array(levels)), np.c_[X, levels]
    curvature, priors, gradient = rng.uniform(0.1, 1, rows), *rng.uniform(0.1, 9, (2, X.shape[1]))
    hessian = (X.T * curvature) @ X + np.diag(priors)
    if pinned:  # those columns are taken to be uncorrelated, given the others
        given = np.linalg.inv(np.linalg.inv(hessian)[:pinned, :pinned])
        hessian[:pinned, :pinned] -= given - np.diag(given.diagonal())
        pinned = Pinned(np.arange(21) < pinned, np.zeros(21))
    whole = np.linalg.inv(hessian)
    found, inverse = Information(regression, curvature, priors, pinned=pinned), whole[:21, :21]
    others = inverse - np.diag(inverse.diagonal())
    assert_allclose(found.inverse, inverse, atol=1e-6)
    assert_allclose(found.diagonal, inverse.diagonal(), atol=1e-6)
    assert_allclose(found.solve(gradient), whole @ gradient, atol=1e-5)
    assert_allclose(found.from_priors(), others**2 @ priors[:21], atol=1e-6)
