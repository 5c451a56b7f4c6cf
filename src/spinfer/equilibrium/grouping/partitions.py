"""The best partition of the units into k groups, by penalized pseudo-likelihood."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.equilibrium.likelihoods.regression import GroupRegression, of_units
from spinfer.equilibrium.parameters import upper
from spinfer.equilibrium.units.table import UnitTable
from spinfer.logistic.likelihood import derivatives, log_probability
from spinfer.progress import track

_ROUNDS = 10  # of moving units and refitting
_PULL_BINS = 64
_FIELD_RIDGE, _LONGEST_STEP = 1e-3, 0.7  # which keep the trial fields finite
_MOST_DENSE = 300  # units for which all the eigenvectors are cheaper than a few


class Partition(NamedTuple):
    """Labels, with the model that was fitted to them."""

    labels: Array
    J: Array
    fields: Array
    inputs: Array  # (k, M): S / N
    log_p: Array  # each row's log pseudo-likelihood, times its weight
    n_rows: float
    signs: Array  # -1 for a unit that was reversed

    @property
    def penalty(self) -> float:
        """The labels' entropy and BIC's penalty (Schwarz, Ann. Statist. 6, 461), in nats."""
        sizes, k = np.bincount(self.labels), len(self.J)
        entropy = -sizes @ np.log(sizes / sizes.sum())
        couplings, shares = k * (k + 1) / 2, k - 1
        return float(entropy + (couplings + shares) * math.log(self.n_rows) / 2)

    def gain(self, other: Partition, design_effect: float = 1.0) -> float:
        """In penalized likelihood, where `design_effect` rows count as one."""
        pairs_once = (self.log_p - other.log_p).sum() / 2  # pseudo-likelihood counts each twice
        return float(pairs_once / design_effect - self.penalty + other.penalty)


class Search:
    """Start from the leading eigenvectors of the correlations, then move units and refit."""

    def __init__(self, spins: Array, weights: Array, either_sign: bool = False) -> None:
        self.spins, self.weights, self.either_sign = spins, weights, either_sign
        self.correlations = correlations(spins, weights)
        self.mean = weights @ spins / (weights @ (spins != 0) + 1)  # never ±1, for its arctanh

    def best(self, k: int, near: Partition | None = None) -> Partition:
        """`near` is an earlier fit, from whose parameters Newton's method starts."""
        best, *others = (self._refined(start, k, near) for start in self._starts(k))
        return next((other for other in others if other.gain(best) > 0), best)

    def _starts(self, k: int) -> Iterator[Array]:
        if k == 1:
            yield np.zeros(len(self.mean), int)
            return
        points = _embedding(np.abs(self.correlations) if self.either_sign else self.correlations, k)
        by_place = _k_means(points, k)
        yield by_place
        # A unit's distance from the origin goes with its base rate, so try its direction alone
        # as well (Ng, Jordan & Weiss, NIPS 14, 849).
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        by_direction = _k_means(points / np.maximum(lengths, 1e-12), k)
        if np.count_nonzero(overlap(by_place, by_direction)) > k:  # it is another partition
            yield by_direction

    def _refined(self, labels: Array, k: int, near: Partition | None) -> Partition:
        signs = self._signs(labels)
        J, fields = np.zeros((k, k)), np.arctanh(self.mean * signs)
        if near is not None and (near.signs == signs).all():
            shares = overlap(labels, near.labels) / np.bincount(labels)[:, None]
            J, fields = shares @ near.J @ shares.T, near.fields
        best = self._fitted(labels, signs, J, fields)
        for _ in track(range(_ROUNDS if k > 1 else 0), f"Finding {k} groups"):
            scores, fields = np.stack([self._as_member(best, group) for group in range(k)], axis=1)
            labels = np.argmax(scores + np.log(np.bincount(best.labels))[:, None], axis=0)
            if (labels == best.labels).all() or len(np.unique(labels)) < k:
                break
            fields, signs = fields[labels, np.arange(len(labels))], self._signs(labels)
            moved = self._fitted(labels, signs, best.J, fields * signs * best.signs)
            gain = moved.gain(best)
            best = moved if gain > 0 else best
            # With more groups than `near`, give up if five such rounds would not catch up with it.
            behind = near.gain(best) if near is not None and len(near.J) < k else 0
            if gain <= max(behind / 5, 0):
                break
        return best

    def _signs(self, labels: Array) -> Array:
        if self.either_sign:
            return orientation(self.correlations, labels)
        return np.ones(len(labels), np.int8)

    def _fitted(self, labels: Array, signs: Array, J: Array, fields: Array) -> Partition:
        k, order, spins = len(J), np.argsort(labels, kind="stable"), self.spins * signs
        data = UnitTable(spins, (), labels, ("",) * k).histogram(self.weights)
        outcomes = of_units(spins, labels, k)
        regression = GroupRegression(data, outcomes, np.ones((k, k)), prior=True)
        start = np.append(J[upper(k)], fields[order])
        vector = regression.maximum(start, tolerance=0.02)[0]
        J, fields = regression.unpack(vector)
        log_p, rows = regression.log_p(vector) * self.weights, self.weights.sum()
        return Partition(labels, J, fields[order.argsort()], regression.inputs, log_p, rows, signs)

    def _as_member(self, model: Partition, group: int) -> tuple[Array, Array]:
        """Each unit's log pseudo-likelihood in this group, with its field refitted, and that field.

        Rows differ only in the pull on the group, so those of nearly equal pull are merged.
        """
        pull = model.J[group] @ model.inputs
        pulls, bins = _binned(pull, self.weights)
        sums, seen = bins @ self.spins * model.signs, bins @ (self.spins != 0)
        spin = np.array([1, -1])[:, None, None]  # the axes are (spin, bin, unit)
        counts = (seen + spin * sums) / 2
        from_others = pulls[:, None] - spin * model.J[group, model.labels] / len(model.labels)

        def total(values: Array) -> Array:
            return np.asarray((counts * values).sum(axis=(0, 1)))

        fields = np.arctanh(self.mean * model.signs) - pull.mean()
        for _ in range(20):  # Newton's method, for every unit's field at once
            score, curvature = map(total, derivatives(from_others + fields, spin)[1:])
            step = (score - _FIELD_RIDGE * fields) / (curvature + _FIELD_RIDGE)
            fields = fields + step.clip(-_LONGEST_STEP, _LONGEST_STEP)
            if np.abs(step).max() < 0.01:
                break
        return total(log_probability(from_others + fields, spin)), fields


def _binned(values: Array, weights: Array) -> tuple[Array, Array]:
    """The mean value in each bin that has any, and each row's weight in it: (bins, rows)."""
    edges = np.linspace(values.min(), values.max(), _PULL_BINS)
    which = np.unique(edges.searchsorted(values, "right"), return_inverse=True)[1]
    bins = np.zeros((which.max() + 1, len(values)), np.float32)
    bins[which, np.arange(len(values))] = weights
    return np.bincount(which, values) / np.bincount(which), bins


def correlations(spins: Array, weights: Array) -> Array:
    """Between different units, with zero on the diagonal."""
    present = spins != 0
    means = (weights @ spins / np.maximum(weights @ present, 1e-30)).astype(np.float32)
    centred = (spins - means) * present * np.sqrt(weights, dtype=np.float32)[:, None]
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-6)
    products = centred.T @ centred
    np.fill_diagonal(products, 0)
    return np.asarray(products)


def orientation(correlations: Array, labels: Array) -> Array:
    """-1 for the units that go against most of their group, by its leading eigenvector."""
    signs = np.ones(len(labels), np.int8)
    for group in np.unique(labels):
        members = np.flatnonzero(labels == group)
        loadings = np.linalg.eigh(correlations[np.ix_(members, members)])[1][:, -1]
        sides = np.where(loadings < 0, -1, 1)
        majority = np.sign(sides.sum()) or sides[0]  # the first unit breaks a tie
        signs[members] = sides * majority
    return signs


def overlap(rows: Array, columns: Array) -> Array:
    """How many units have each pair of labels."""
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    return counts


def _embedding(correlations: Array, k: int) -> Array:
    """A point for each unit, from the k eigenvalues of largest size."""
    from scipy.sparse.linalg import eigsh

    if len(correlations) > _MOST_DENSE:
        start = np.random.default_rng(0).normal(size=len(correlations))
        values, vectors = eigsh(correlations, k, v0=start, tol=1e-3)
    else:
        values, vectors = np.linalg.eigh(correlations)
    leading = np.argsort(-np.abs(values))[:k]
    return np.asarray(vectors[:, leading] * np.sqrt(np.abs(values[leading])), float)


def _k_means(points: Array, k: int) -> Array:
    """Lloyd's algorithm (IEEE Trans. Inf. Theory 28, 129), stopped before a cluster empties.

    It starts from Ward's clusters (JASA 58, 236), and so needs no seed.
    """
    from scipy.cluster.hierarchy import fcluster, ward
    from scipy.cluster.vq import vq
    from scipy.spatial.distance import pdist

    tree = ward(pdist(points))
    tree[:, 2] = np.arange(1, len(points))  # heights without ties, so that it cuts into exactly k
    labels = fcluster(tree, len(points) - k + 0.5, "distance") - 1
    for _ in range(20):
        moved = vq(points, [points[labels == group].mean(axis=0) for group in range(k)])[0]
        if (moved == labels).all() or len(np.unique(moved)) < k:
            break
        labels = moved
    return np.asarray(labels, int)
