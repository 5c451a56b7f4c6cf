"""Errors that allow for dependent rows, and tests that hold for rare outcomes.

A link is a group of columns, one for each of L lags. `links` holds their places, shape (links, L).
"""

import numpy as np
from scipy.special import chdtrc, fdtrc, gammainc, gammaincc, ndtri

from spinfer.core.arrays import Array
from spinfer.logistic.bias_reduction import Reduced
from spinfer.logistic.regression import Regression

_BOTH_RARE = 2  # a skewness, which tends to 4 as a spin and its source are ever more rarely up
_CLEAR = 3.3  # a normal score


def influences(
    regression: Regression, fitted: Reduced, edges: Array, ridge: Array | float = 0.0
) -> Array:
    """How much the rows between each two edges move the weights, shape (blocks, columns).

    The sum of their outer products is the sandwich covariance. A block that holds much of the
    information on a column has been fitted closely, so its influence is scaled up, as in the
    jackknife. Without that, one burst shared by chance would pass for a link.
    """
    scores = regression.matrix.block_products(fitted.score, edges)
    share = information_shares(regression, fitted, edges, ridge)
    return np.asarray(scores @ fitted.inverse / np.maximum(1 - share, 0.01))


def information_shares(
    regression: Regression, fitted: Reduced, edges: Array, ridge: Array | float = 0.0
) -> Array:
    """Each block's share of the information on each column, shape (blocks, columns)."""
    information = _information(regression, fitted, edges)
    information[:, -1] = np.add.reduceat(fitted.curvature, edges[:-1])  # it cannot be centred
    return np.asarray(information / np.maximum(information.sum(axis=0) + ridge, 1e-300))


def blocks_of(covariance: Array, links: Array) -> Array:
    """Each link's block of a covariance matrix, shape (links, L, L)."""
    return covariance[links[:, :, None], links[:, None, :]]


def sandwich(influence: Array, links: Array) -> Array:
    each = influence.T[links]
    return np.asarray(each @ each.mT)


def larger(first: Array, second: Array) -> Array:
    """Of two stacks of covariances, the larger in every direction."""
    root = np.linalg.cholesky(first)
    ratios, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, second).mT))
    scaled = root @ axes * np.sqrt(np.maximum(ratios, 1))[..., None, :]
    return np.asarray(scaled @ scaled.mT)


def skewness(regression: Regression, fitted: Reduced) -> Array:
    """For each column, the rate at which the log of its curvature grows with its weight."""
    growth = -2 * np.tanh(fitted.field) * fitted.curvature
    means, edges = _means(regression, fitted), np.array([0, len(growth)])
    [third] = regression.matrix.block_moments(means, growth, 3, edges)
    return np.asarray(third / _information(regression, fitted, edges)[0].clip(1e-300))


def next_row_scores(regression: Regression, fitted: Reduced, follows: Array) -> Array:
    """For each column, the normal score of its predicting the residual of the *next* row.

    `follows` marks the rows, all but the last, that the next row follows in time.
    """
    matrix = regression.matrix
    score, curvature = (np.append(v[1:] * follows, 0) for v in (fitted.score, fitted.curvature))
    means = matrix.products(curvature) / max(curvature.sum(), 1e-300)
    [variance] = matrix.block_moments(means, curvature, 2, np.array([0, matrix.rows]))
    return np.asarray((matrix.products(score) - means * score.sum()) / np.sqrt(variance + 1e-300))


def z_scores(weights: Array, variance: Array, skew: Array) -> Array:
    """Normal scores of the exact test on the Poisson count whose likelihood has this shape.

    Bias reduction estimates a log rate ratio as log((count + ½) / expected), with variance
    1 / (count + ½). The weight, its variance and its skewness give that count and expectation
    back. For common outcomes the count is large and this is Wald's test, which for rare
    coincidences would be too liberal.
    """
    skew = np.copysign(np.maximum(np.abs(skew), 1e-3 / np.sqrt(variance)), skew)
    count = 1 / (skew**2 * variance)
    expected = count * np.exp(np.minimum(-skew * weights, 500))
    tail = np.where(
        skew * weights > 0,
        gammainc(np.maximum(count - 0.5, 1e-9), expected),
        gammaincc(count + 0.5, expected),
    )
    return np.asarray(-np.sign(weights) * ndtri(tail.clip(1e-300, 0.5)))


def without_empty_cell_bias(regression: Regression, fitted: Reduced, skew: Array) -> Array:
    """The weights, with links between rare spins drawn toward zero unless they clearly are not.

    Where far less than one coincidence is expected, the half count of bias reduction makes even
    none look like a strong link, and together such weights make a simulation run away. Adding the
    half to the expectation too gives log((count + ½) / (expected + ½)), which is zero there.
    """
    [information] = _information(regression, fitted, np.array([0, len(fitted.field)]))
    weights, variance = fitted.weights.copy(), 1 / information.clip(1e-12)
    drawn = (np.abs(skew) > _BOTH_RARE) & (np.abs(z_scores(weights, variance, skew)) < _CLEAR)
    drawn[regression.links :] = False
    expected = np.exp(-skew[drawn] * weights[drawn]) / (skew[drawn] ** 2 * variance[drawn])
    half = np.minimum(np.abs(skew[drawn]) - _BOTH_RARE, 1) / 2  # fades out for common spins
    weights[drawn] -= np.log1p(half / expected) / skew[drawn]
    return weights


def p_values(z: Array, covariance: Array, freedom: Array | None = None) -> Array:
    """Of all of a link's weights being zero, from their normal scores and their covariance.

    Given the degrees of `freedom` behind each covariance, the test is Fisher's instead of χ².
    """
    scaled = (z * np.sqrt(np.diagonal(covariance, axis1=-2, axis2=-1)))[..., None]
    statistic = (scaled.mT @ np.linalg.solve(covariance, scaled))[..., 0, 0]
    if freedom is None:
        return np.asarray(chdtrc(z.shape[-1], statistic))
    return np.asarray(fdtrc(z.shape[-1], freedom, statistic / z.shape[-1]))


def _information(regression: Regression, fitted: Reduced, edges: Array) -> Array:
    """Each weight's curvature in each block, when the constant alone moves with it."""
    return regression.matrix.block_moments(_means(regression, fitted), fitted.curvature, 2, edges)


def _means(regression: Regression, fitted: Reduced) -> Array:
    return np.asarray(regression.matrix.products(fitted.curvature) / fitted.curvature.sum())
