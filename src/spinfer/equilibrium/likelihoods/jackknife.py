"""Standard errors of pseudo-likelihood, by the one-step jackknife.

Leaving out a sample or cluster c, with score g_c and curvature H_c, shifts the estimate by about
δ_c = (H - H_c)⁻¹ g_c, and the covariance is Σ δ δᵀ. The plain sandwich leaves out H_c, and its
intervals fail when a peak holds few samples. See Pregibon, Ann. Statist. 9, 705, for samples, and
Mancl & DeRouen, Biometrics 57, 126, for clusters.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spinfer.core import robust
from spinfer.core.arrays import Array
from spinfer.equilibrium.histogram import Histogram, merge
from spinfer.equilibrium.likelihoods.regression import GroupRegression, Hessian
from spinfer.progress import track

_BLOCK = 1 << 18  # parameters × rows at a time
_TOLERANCE = 1e-6
_AMPLE_FREEDOM = 60  # degrees, from which an error is not widened
_SINGULAR = 1e-10  # the share of the curvature that is left without a cluster


class Jackknife(NamedTuple):
    """The reported parameters are the couplings and each group's mean field."""

    covariance: Array  # of the reported parameters
    field_variances: Array  # of every field
    influences: Array | None = None  # of each cluster on the reported parameters


class Clusters(NamedTuple):
    """Which of a histogram's distinct values each cluster holds, and how often. Labels ascend."""

    labels: Array
    values: Array
    weights: Array


def errors(regression: GroupRegression, vector: Array, hessian: Hessian) -> Jackknife:
    """Over the samples, and then over their clusters or runs if they have any."""
    reported = regression.n_couplings + len(regression.outcomes)
    scatter = _scatter(regression, vector, hessian, None)
    # Errors that a few samples dominate are widened by Student's t.
    freedom = robust.freedom(scatter.second, scatter.fourth).clip(max=_AMPLE_FREEDOM)
    widening = robust.student_widening(freedom) / robust.student_widening(_AMPLE_FREEDOM)
    variances = (scatter.second + scatter.prior) * widening**2
    if (clusters := _clusters(regression.data)) is not None:
        scatter = _scatter(regression, vector, hessian, clusters)
        dispersion = robust.dispersion(scatter.second + scatter.prior, scatter.fourth, variances)
        variances = variances * dispersion.widening**2
    variances[~scatter.supported] = np.nan
    covariance = robust.with_variances(scatter.covariance, variances[:reported])
    return Jackknife(covariance, variances[reported:], scatter.influences)


def _clusters(data: Histogram) -> Clusters | None:
    if data.rows is None or data.rows.clusters is None:
        return None
    members = np.column_stack([data.rows.clusters, np.asarray(data.value_of_row)])
    pairs, weights, _ = merge(members, data.rows.weights)
    return Clusters(pairs[:, 0], pairs[:, 1], weights)


class _Scatter(NamedTuple):
    """The vectors run over the reported parameters, and then over every field."""

    covariance: Array
    influences: Array | None
    second: Array  # Σ δ²
    fourth: Array  # Σ δ⁴
    prior: Array  # the variance that the prior adds, where it holds an estimate in place
    supported: Array  # whether two clusters bear on it; one alone shows no scatter


def _scatter(
    regression: GroupRegression, vector: Array, hessian: Hessian, clusters: Clusters | None
) -> _Scatter:
    free, weights = regression.n_couplings, regression.data.weights
    reported = free + len(regression.outcomes)
    covariance = np.zeros((reported, reported))
    second, fourth, prior = np.zeros((3, regression.size + reported - free))
    support, influences = np.zeros(regression.size), []
    for part, scores, shifts in _shifts(regression, vector, hessian, clusters):
        repeats = weights[part] if clusters is None else np.ones(shifts.shape[1])
        shifts = _reported(regression, shifts)
        covariance += (shifts[:reported] * repeats) @ shifts[:reported].T
        second += shifts**2 @ repeats
        fourth += (shifts**2) ** 2 @ repeats
        support += (scores != 0) @ repeats
        if clusters is not None:
            influences.append(shifts[:reported].T)
    if regression.precision.any():
        scores = np.eye(regression.size, free) * np.sqrt(regression.precision[:free])
        shifts = _reported(regression, hessian.solve(scores))
        covariance += shifts[:reported] @ shifts[:reported].T
        prior = (shifts**2).sum(axis=1)
    of_groups = np.maximum.reduceat(support, regression.bounds[:-1])
    supported = np.r_[support[:free], of_groups, support[free:]] >= 2
    stacked = np.vstack(influences) if influences else None
    return _Scatter(covariance, stacked, second, fourth, prior, supported)


def _reported(regression: GroupRegression, shifts: Array) -> Array:
    """The shifts of the couplings, of each group's mean field, and of every field."""
    couplings, fields = np.split(shifts, [regression.n_couplings])
    return np.vstack([couplings, regression.mean_fields(shifts), fields])


def _shifts(
    regression: GroupRegression, vector: Array, hessian: Hessian, clusters: Clusters | None
) -> Iterator[tuple[slice, Array, Array]]:
    """Some rows at a time: those rows, and the scores g and shifts δ of their clusters."""
    size = max(_BLOCK // regression.size, 64)
    count = len(regression.data.weights if clusters is None else clusters.values)
    cuts = np.arange(0, count, size)
    if clusters is not None:  # move each cut back to the start of its cluster
        cuts = np.unique(clusters.labels.searchsorted(clusters.labels[cuts]))
    for part in track([slice(*ends) for ends in pairwise([*cuts, count])], "Standard errors"):
        block = _Block(regression, vector, part, clusters)
        yield part, block.scores, _solve(hessian, block.curvature_times, block.scores)


class _Block:
    """Some whole clusters. Without clusters, each row is one."""

    def __init__(
        self, regression: GroupRegression, vector: Array, part: slice, clusters: Clusters | None
    ) -> None:
        self.size, self.clusters = regression.size, clusters
        if clusters is not None:
            self.labels = clusters.labels[part] - clusters.labels[part.start]
            self.starts = np.flatnonzero(np.diff(self.labels, prepend=-1))
            self.weights = clusters.weights[part]
        self.terms = list(regression.terms(part if clusters is None else clusters.values[part]))
        derivatives = [terms.derivatives(np.append(vector, 0))[1:] for terms in self.terms]
        self.curvatures = [curvature for _, curvature in derivatives]
        self.scores = self._totals([score for score, _ in derivatives])

    def curvature_times(self, columns: Array) -> Array:
        """H_c times column c, without forming H_c."""
        columns = np.vstack([columns, np.zeros(columns.shape[1])])
        if self.clusters is not None:
            columns = columns.take(self.labels, axis=1)
        pairs = zip(self.terms, self.curvatures, strict=True)
        return self._totals([curvature * terms.field(columns) for terms, curvature in pairs])

    def _totals(self, values: list[Array]) -> Array:
        totals = np.zeros((self.size + 1, values[0].shape[-1]))
        for terms, value in zip(self.terms, values, strict=True):
            of_couplings, totals[terms.fields] = terms.transposed(value)
            totals[terms.couplings] += of_couplings
        if self.clusters is None:
            return totals[:-1]
        return np.add.reduceat(totals[:-1] * self.weights, self.starts, axis=1)


def _solve(hessian: Hessian, own_times: Callable[[Array], Array], scores: Array) -> Array:
    """(H - H_c)⁻¹ g_c for every column, by conjugate gradients. NaN if that is singular.

    H_c is a small part of H, so with H as the preconditioner a few steps suffice.
    """

    def dot(a: Array, b: Array) -> Array:
        return np.asarray(np.einsum("pc,pc->c", a, b))

    shifts, residual, correction = np.zeros_like(scores), scores, hessian.solve(scores)
    direction, image = correction, residual  # the image is H times the direction
    error = dot(residual, correction)
    goal = _TOLERANCE**2 * error
    for _ in range(100):
        active = error > goal
        if not active.any():
            break
        remainder = image - own_times(direction)
        curvature = dot(direction, remainder)
        if (active & (curvature < _SINGULAR * dot(direction, image))).any():
            return shifts * np.nan
        length = np.divide(error, curvature, out=np.zeros_like(error), where=active)
        shifts += length * direction
        residual = residual - length * remainder
        correction = hessian.solve(residual)
        before, error = error, dot(residual, correction)
        beta = np.divide(error, before, out=np.zeros_like(error), where=active)
        direction, image = correction + beta * direction, residual + beta * image
    return np.asarray(shifts + correction)
