"""Standard errors of pseudo-likelihood, by the one-step jackknife.

Leaving out a sample or cluster c, with score g_c and curvature H_c, shifts the estimate by about
δ_c = (H - H_c)⁻¹ g_c, and the covariance is Σ δ δᵀ. The plain sandwich leaves out H_c, and its
intervals fail when a peak holds few samples.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.equilibrium import runs
from spinfer.equilibrium.regression import GroupRegression, Hessian
from spinfer.equilibrium.runs import Clusters
from spinfer.progress import track

_BLOCK = 1 << 18  # parameters × rows at a time
_TOLERANCE = 1e-6
_SINGULAR = 1e-10  # the share of the curvature that is left without a cluster


class Jackknife(NamedTuple):
    """The covariance of the couplings and the groups' mean fields, and each field's variance."""

    covariance: Array
    field_variances: Array
    notes: tuple[str, ...] = ()


def errors(regression: GroupRegression, vector: Array, hessian: Hessian) -> Jackknife:
    """Over the clusters that were given, or else over the samples or, if need be, their runs."""
    data = regression.data
    clusters, independent = runs.given(data), None
    if clusters is None:
        independent, shifts = _scatter(regression, vector, hessian, None)
        clusters = runs.found(data, shifts)
        if clusters is None:
            return independent
    clustered, _ = _scatter(regression, vector, hessian, clusters)
    if independent is None:
        return clustered._replace(notes=(clusters.note(), *clustered.notes))
    covariance, note = runs.no_narrower(clustered.covariance, independent.covariance, clusters)
    variances = np.maximum(clustered.field_variances, independent.field_variances)
    return Jackknife(covariance, variances, (note, *clustered.notes))


def _scatter(
    regression: GroupRegression, vector: Array, hessian: Hessian, clusters: Clusters | None
) -> tuple[Jackknife, Array]:
    """The errors, and the shifts of a few parameters, in which to look for runs."""
    free, weights = regression.couplings, regression.data.weights
    reported = free + len(regression.outcomes)
    covariance, (second, fourth) = (
        np.zeros((reported,) * 2),
        np.zeros((2, regression.size + reported - free)),
    )
    support, watched = np.zeros(regression.size), []
    for part, scores, shifts in _shifts(regression, vector, hessian, clusters):
        repeats = weights[part] if clusters is None else np.ones(shifts.shape[1])
        shifts = _reported(regression, shifts)
        covariance += (shifts[:reported] * repeats) @ shifts[:reported].T
        second += shifts**2 @ repeats
        fourth += (shifts**2) ** 2 @ repeats
        support += (scores != 0) @ repeats
        watched.append(runs.watched(shifts[:reported]))
    widening = runs.widening(second, fourth)
    if regression.precision is not None:  # where the prior decides, so does its spread
        scores = np.eye(regression.size, free) * np.sqrt(regression.precision[:free])
        shifts = _reported(regression, hessian.solve(scores))
        covariance += shifts[:reported] @ shifts[:reported].T
        second += (shifts**2).sum(axis=1)
    # A parameter that one cluster alone has any say in scatters less than it errs.
    best_known = np.maximum.reduceat(support, regression.bounds[:-1])
    widening[np.r_[support[:free], best_known, support[free:]] < 2] = np.nan
    covariance *= np.outer(widening[:reported], widening[:reported])
    notes: tuple[str, ...] = ()
    if np.isnan(covariance).any():
        notes = ("an estimate that rests on a single sample or cluster has no standard error",)
    return Jackknife(covariance, (second * widening**2)[reported:], notes), np.hstack(watched)


def _reported(regression: GroupRegression, shifts: Array) -> Array:
    """The shifts of the couplings, of each group's mean field, and of every field."""
    couplings, fields = np.split(shifts, [regression.couplings])
    return np.vstack([couplings, regression.mean_fields(shifts), fields])


def _shifts(
    regression: GroupRegression, vector: Array, hessian: Hessian, clusters: Clusters | None
) -> Iterator[tuple[slice, Array, Array]]:
    """Some rows at a time: those rows, and the scores g and shifts δ of their clusters."""
    size = max(_BLOCK // regression.size, 64)
    count = len(regression.data.weights if clusters is None else clusters.values)
    cuts = np.arange(0, count, size)
    if clusters is not None:
        cuts = np.unique(clusters.labels.searchsorted(clusters.labels[cuts]))
    for part in track([slice(*ends) for ends in pairwise([*cuts, count])], "Standard errors"):
        sample = _Sample(regression, vector, part, clusters)
        yield part, sample.scores, _solve(hessian, sample.curvature_times, sample.scores)


class _Sample:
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
        memory = np.divide(error, before, out=np.zeros_like(error), where=active)
        direction, image = correction + memory * direction, residual + memory * image
    return np.asarray(shifts + correction)
