"""Exact maximum likelihood."""

from statistics import NormalDist
from typing import Any

import numpy as np

from spinfer.core import robust
from spinfer.core.arrays import Array
from spinfer.core.newton import Point, full_step, maximize
from spinfer.core.result import NoEstimate
from spinfer.equilibrium.histogram import GroupEstimate, Histogram, merge
from spinfer.equilibrium.lattice import enumerate_states
from spinfer.equilibrium.likelihoods import pseudo
from spinfer.equilibrium.parameters import Parameters, join, statistics

_NEGLIGIBLE = 1e-22  # a lattice point's probability
_BLOCK = 1 << 16  # lattice points at a time


def estimate(data: Histogram) -> GroupEstimate:
    """Newton's method on FV's Eq. 13 or 21, starting from pseudo-likelihood.

    Unlike that, it uses the weights of the peaks, and is wrong unless they are at equilibrium.
    """
    local = pseudo.estimate(data)
    parameters = Parameters(data)
    start = join(local.J, local.h)[parameters.free]
    samples = data.weights.sum()
    observed = data.weights @ _statistics(data.sums, parameters) / samples
    patterns, counts, pattern = merge(data.present, data.weights)
    means = np.empty((len(patterns), len(start)))  # at the last point evaluated

    def evaluate(vector: Array) -> Point:
        J, h = parameters.unpack(vector)
        value = vector @ observed
        gradient, curvature = np.zeros(len(vector)), np.zeros((len(vector),) * 2)
        for present, share, mean in zip(patterns, counts / samples, means, strict=True):
            distribution, log_partition = enumerate_states(J, h, data.sizes, present)
            m, probability = distribution.support(_NEGLIGIBLE)
            mean[:], covariance = _moments(m * data.sizes, probability, parameters)
            value -= share * log_partition
            gradient += share * (observed - mean)
            curvature += share * covariance
        return Point(value, gradient, curvature)

    def step(vector: Array, point: Point) -> Array:
        # Where the model sits in one narrow peak, far from the data, its curvature says nothing
        # of the peak that is about to appear. This term does, and vanishes at the maximum.
        guard = 1e-3 * np.outer(point.gradient, point.gradient)
        return full_step(vector, point._replace(curvature=point.curvature + guard))

    vector, point, converged = maximize(evaluate, start, step, iterations=200)
    if not converged:
        raise NoEstimate("exact likelihood did not converge; use pseudo-likelihood")
    assert local.covariance is not None
    variance = np.linalg.inv(point.curvature).diagonal() / samples
    notes = _disagreement(vector - start, variance + local.covariance.diagonal()[parameters.free])

    # The model's own curvature can be ruled by a peak that no sample visited, and its intervals
    # are then far too narrow. The outer product of the samples' scores has no such fault (Berndt,
    # Hall, Hall & Hausman, Ann. Econ. Soc. Meas. 3, 653), if there are enough distinct samples.
    scores = _statistics(data.sums, parameters) - means[pattern]
    # The scores sum to zero, but only as nearly as the fit converged, so rank their differences.
    are_enough = np.linalg.matrix_rank(scores - scores[0]) == len(vector)
    information = (scores.T * data.weights) @ scores if are_enough else point.curvature * samples
    covariance = np.linalg.inv(information)
    covariance, influences = _over_clusters(data, covariance, scores @ covariance)
    return parameters.estimate(vector, covariance, influences, *notes)


def _over_clusters(data: Histogram, independent: Array, shifts: Array) -> tuple[Array, Any]:
    """The sandwich (Liang & Zeger, Biometrika 73, 13) and its influences, for dependent rows."""
    if data.rows is None or data.rows.clusters is None:
        return independent, None
    influences = data.rows.totals(shifts[data.value_of_row] * data.rows.weights[:, None])
    influences *= len(influences) / (len(influences) - 1)  # as in the jackknife
    widening = robust.dispersion_of(influences, independent.diagonal()).widening
    variances = independent.diagonal() * widening**2
    return robust.with_variances(influences.T @ influences, variances), influences


def _statistics(sums: Array, parameters: Parameters) -> Array:
    return statistics(sums, parameters.data.sizes.sum())[:, parameters.free]


def _moments(sums: Array, probability: Array, parameters: Parameters) -> tuple[Array, Array]:
    """The mean and covariance of the statistics under the model."""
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
