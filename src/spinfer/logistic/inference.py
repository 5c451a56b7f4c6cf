"""What a solved regression tells of its weights' errors: influences, and skewness.

A link is a group of columns, one for each of L lags. `links` holds their places, shape (links, L).
"""

import numpy as np
from scipy import sparse

from spinfer.core.arrays import Array
from spinfer.logistic.regression import Regression
from spinfer.logistic.ridge import Solution


def influences(regression: Regression, solution: Solution, edges: Array) -> Array:
    """How much the rows between each two edges move the columns' weights, a row a cluster.

    A cluster that holds much of the information on a column has been fitted closely, so its
    influence is scaled up, as in the jackknife (Mancl & DeRouen, Biometrics 57, 126). Without that,
    one burst shared by chance would pass for a link.
    """
    matrix, information = regression.matrix, solution.information
    scores = matrix.block_products(solution.score, edges)
    if regression.levels is not None:
        by_cluster = sparse.csr_array((solution.score, np.arange(matrix.rows), edges))
        scores -= by_cluster @ regression.levels @ information.slopes
    held = matrix.block_moments(_column_means(regression, solution), solution.curvature, 2, edges)
    held[:, -1] = np.add.reduceat(solution.curvature, edges[:-1])  # the constant is not centred
    share = held / np.maximum(held.sum(axis=0) + information.ridge[: matrix.width], 1e-300)
    return np.asarray(information.times_inverse(scores) / np.maximum(1 - share, 0.01))


def skewness(regression: Regression, solution: Solution) -> Array:
    """For each column, the rate at which the log of its curvature grows with its weight."""
    growth = -2 * np.tanh(solution.field) * solution.curvature
    means, edges = _column_means(regression, solution), np.array([0, len(growth)])
    [second] = regression.matrix.block_moments(means, solution.curvature, 2, edges)
    [third] = regression.matrix.block_moments(means, growth, 3, edges)
    return np.asarray(third / second.clip(1e-12))


def _column_means(regression: Regression, solution: Solution) -> Array:
    """Weighted by the rows' curvature."""
    total = max(solution.curvature.sum(), 1e-300)
    return np.asarray(regression.matrix.products(solution.curvature) / total)


def blocks_of(covariance: Array, links: Array) -> Array:
    """Each link's block of a covariance matrix, shape (links, L, L)."""
    return covariance[links[:, :, None], links[:, None, :]]


def chi_squared(z: Array, covariance: Array) -> Array:
    """Of all of a link's weights being zero, from their normal scores and their covariance."""
    scaled = (z * np.sqrt(np.diagonal(covariance, axis1=-2, axis2=-1)))[..., None]
    return np.asarray((scaled.mT @ np.linalg.solve(covariance, scaled))[..., 0, 0])
