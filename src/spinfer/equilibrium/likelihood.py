"""Exact maximum likelihood."""

from statistics import NormalDist

import numpy as np

from spinfer.arrays import Array
from spinfer.equilibrium import pseudo_likelihood
from spinfer.equilibrium.histogram import Estimate, Histogram, merge
from spinfer.equilibrium.lattice import enumerate_states
from spinfer.equilibrium.parameters import Parameters
from spinfer.estimate import NoEstimate
from spinfer.newton import Point, maximize

_NEGLIGIBLE = 1e-22  # a lattice point's probability
_BLOCK = 1 << 16  # lattice points at a time


def estimate(data: Histogram) -> Estimate:
    """Newton's method on FV's Eq. 13 or 21, starting from pseudo-likelihood.

    Unlike that, it uses the weights of the peaks, and is wrong unless they are at equilibrium.
    """
    local = pseudo_likelihood.estimate(data)
    parameters = Parameters(data)
    start = np.r_[local.J[parameters.rows, parameters.columns], local.h][parameters.free]
    samples = data.weights.sum()
    observed = data.weights @ _statistics(data.sums, parameters) / samples
    patterns, counts, _ = merge(data.present, data.weights)

    def evaluate(vector: Array) -> Point:
        J, h = parameters.unpack(vector)
        value, gradient, curvature = vector @ observed, 0 * vector, np.zeros((len(vector),) * 2)
        for present, share in zip(patterns, counts / samples, strict=True):
            distribution, log_partition = enumerate_states(J, h, data.sizes, present)
            m, probability = distribution.support(_NEGLIGIBLE)
            mean, covariance = _moments(m * data.sizes, probability, parameters)
            value -= share * log_partition
            gradient += share * (observed - mean)
            curvature += share * covariance
        return Point(value, gradient, curvature)

    vector, point, converged = maximize(evaluate, start, iterations=200)
    if not converged:
        raise NoEstimate("exact likelihood did not converge; use pseudo-likelihood")
    covariance = np.linalg.inv(point.curvature) / samples
    assert local.covariance is not None
    variance = covariance.diagonal() + local.covariance.diagonal()[parameters.free]
    return parameters.estimate(vector, covariance, *_disagreement(vector - start, variance))


def _statistics(sums: Array, parameters: Parameters) -> Array:
    """What multiplies each parameter in the exponent."""
    rows, columns = parameters.rows, parameters.columns
    scale = np.where(rows == columns, 0.5, 1.0) / parameters.data.sizes.sum()
    return np.hstack([scale * sums[:, rows] * sums[:, columns], sums])[:, parameters.free]


def _moments(sums: Array, probability: Array, parameters: Parameters) -> tuple[Array, Array]:
    origin = _statistics(sums[[probability.argmax()]], parameters)[0]  # against cancellation
    mean, square = np.zeros(len(origin)), np.zeros((len(origin),) * 2)
    for start in range(0, len(sums), _BLOCK):
        rows = slice(start, start + _BLOCK)
        offset = _statistics(sums[rows], parameters) - origin
        mean += probability[rows] @ offset
        square += (offset.T * probability[rows]) @ offset
    return origin + mean, square - np.outer(mean, mean)


def _disagreement(difference: Array, variance: Array) -> tuple[str, ...]:
    """A note if any parameter differs at the 5% level, with Bonferroni's correction."""
    worst = np.max(np.abs(difference) / np.sqrt(variance))
    if not worst > NormalDist().inv_cdf(1 - 0.025 / len(difference)):
        return ()
    return (
        f"exact likelihood and pseudo-likelihood disagree by {worst:.1f} standard errors: the"
        " peaks' weights are not at equilibrium (or the model does not fit), so do not trust"
        " this estimate; use pseudo-likelihood",
    )
