"""Clustering, for any number of states (FV, section 2.1.2)."""

import numpy as np

from spinfer.core.result import NoEstimate
from spinfer.equilibrium.histogram import GroupEstimate, Histogram
from spinfer.equilibrium.inversion import standard
from spinfer.equilibrium.inversion.density_peaks import FEWEST, find_clusters

_REACH = 10  # standard deviations from a peak, beyond which a sample is a stray
_SMALL_PEAK = 10  # samples, at which the reach is doubled, since their variance is unsure
_HARMLESS = 1.25  # the factor by which strays may raise a variance


def estimate(data: Histogram, width: float | None = None) -> GroupEstimate:
    """Invert each cluster alone, and average by the clusters' sizes (FV, Eqs. 15-16)."""
    labels = find_clusters(data, width)
    estimates, weights = [], []
    for label in np.unique(labels):
        cluster = data.select(labels == label)
        if data.counted:
            if cluster.weights.sum() < FEWEST:
                continue
            cluster = _without_strays(cluster)
        try:
            estimates.append(standard.estimate(cluster))
        except NoEstimate:
            continue
        weights.append(cluster.weights.sum())
    if not estimates:
        raise NoEstimate(
            f"no cluster has {FEWEST} samples that vary in every group; use pseudo-likelihood"
        )
    note = f"clustering found {len(estimates)} state(s)"
    left_out = data.weights.sum() - sum(weights)
    if left_out > 1e-9 * sum(weights):
        note += (
            f", and left out {left_out:g} sample(s) far from any, or in clusters too small or"
            " narrow to invert"
        )
    return GroupEstimate(
        J=np.average([each.J for each in estimates], axis=0, weights=weights),
        h=np.average([each.h for each in estimates], axis=0, weights=weights),
        notes=(note,),
        state_weights=np.array(weights),
    )


def _without_strays(cluster: Histogram) -> Histogram:
    """Leave out the samples that lie far from the rest, if they would decide the variance.

    The peak grows from its central half, by every value within reach of those that it has. Its
    variance is taken as no less than that of independent spins.
    """
    m, weights = cluster.m, cluster.weights
    mean, with_strays = cluster.moments()
    distance = np.abs(m - mean) @ np.sqrt(cluster.sizes)
    order = np.argsort(distance)
    median = order[weights[order].cumsum().searchsorted(weights.sum() / 2)]
    peak = distance <= distance[median]
    while True:
        mean, covariance = cluster.select(peak).moments()
        least = (1 - mean**2 + 4 / cluster.sizes) / cluster.sizes  # 4 / N² is a lattice step's
        variance = np.maximum(covariance.diagonal(), least)
        reach = _REACH * (1 + _SMALL_PEAK / weights[peak].sum()) * np.sqrt(variance)
        grown = peak | (np.abs(m - mean) <= reach).all(axis=1)
        if grown.all():
            return cluster
        if (grown == peak).all():
            harmless = (with_strays.diagonal() <= _HARMLESS * covariance.diagonal()).all()
            return cluster if harmless else cluster.select(peak)
        peak = grown
