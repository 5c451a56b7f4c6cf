"""Clustering, for any number of states (FV, section 2.1.2)."""

import numpy as np

from spinfer.core.result import NoEstimate
from spinfer.equilibrium import standard
from spinfer.equilibrium.density_peaks import FEWEST, find_clusters
from spinfer.equilibrium.histogram import Estimate, Histogram


def estimate(data: Histogram, width: float | None = None) -> Estimate:
    """Invert each cluster alone, and average by the clusters' sizes (FV, Eqs. 15-16)."""
    labels = find_clusters(data, width)
    estimates, weights = [], []
    for label in np.unique(labels):
        cluster = data.select(labels == label)
        if data.counted and cluster.weights.sum() < FEWEST:
            continue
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
        note += f", and left out {left_out:g} sample(s) in clusters too small or narrow to invert"
    return Estimate(
        J=np.average([each.J for each in estimates], axis=0, weights=weights),
        h=np.average([each.h for each in estimates], axis=0, weights=weights),
        notes=(note,),
        clusters=np.array(weights),
    )
