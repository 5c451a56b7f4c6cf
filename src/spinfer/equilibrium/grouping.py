"""Learn the groups from a table of answers: their number, and each unit's."""

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from spinfer.core import limits
from spinfer.core.arrays import Array, as_spins, whole
from spinfer.core.result import NoEstimate
from spinfer.equilibrium import runs
from spinfer.equilibrium.answers import Table
from spinfer.equilibrium.histogram import cluster_labels
from spinfer.equilibrium.regression import Regression, of_units
from spinfer.equilibrium.unit_fields import unmerged
from spinfer.logistic.likelihood import derivatives, log_probability
from spinfer.progress import track

MOST_UNITS = 5000
_FEWEST_ROWS = 20
_PATIENCE = 2  # numbers of groups that are tried past the best
_ROUNDS = 10  # of moving units and refitting
_BINS = 64
_HALVES = 20


class Partition(NamedTuple):
    """Labels, with the model that was fitted to them."""

    labels: Array
    J: Array
    fields: Array
    sums: Array  # (k, M): S / N
    log_p: Array  # each row's log pseudo-likelihood

    @property
    def penalty(self) -> float:
        """The length of the labels' description, and BIC's price of the couplings, in nats."""
        sizes, k = np.bincount(self.labels), len(self.J)
        entropy = -sizes @ np.log(sizes / sizes.sum())
        return float(entropy + (k * (k + 1) / 2 + k - 1) * math.log(len(self.log_p)) / 2)

    def beats(self, other: "Partition", memory: float = 1.0) -> bool:
        # Pseudo-likelihood counts each pair twice.
        return bool((self.log_p - other.log_p).sum() / (2 * memory) > self.penalty - other.penalty)


@overload
def find_groups(
    answers: Any,
    k: int | None = None,
    *,
    clusters: Any = None,
    return_certainty: Literal[False] = False,
) -> Array: ...
@overload
def find_groups(
    answers: Any, k: int | None = None, *, clusters: Any = None, return_certainty: Literal[True]
) -> tuple[Array, Array]: ...
def find_groups(
    answers: Any, k: int | None = None, *, clusters: Any = None, return_certainty: bool = False
) -> Array | tuple[Array, Array]:
    """One label for each column of an (M, N) table, from 0 for the largest group.

    `k` fixes the number of groups. `clusters` has one label a row, as for `fit`.
    `return_certainty` adds how sure each label is: the share of random halves of the rows in
    which a new search for as many groups gives it again. A unit that never varies goes with the
    largest group, and its certainty is NaN.
    """
    spins, units = as_spins(answers)
    varies, answered = Table(spins, units, np.zeros(0), ()).varies(), spins.any(axis=1)
    spins, clusters = spins[answered][:, varies], cluster_labels(clusters, answered)
    k = None if k is None else whole(k, "the number of groups")
    _check_size(*spins.shape, k)
    if clusters is None and runs.is_sorted_table(spins):
        spins = np.random.default_rng(0).permutation(spins)

    found = _best_number(spins, clusters) if k is None else _Search(spins).best(k)
    sizes, first = np.bincount(found.labels), np.unique(found.labels, return_index=True)[1]
    labels = np.zeros(len(units), int)
    labels[varies] = np.lexsort((first, -sizes)).argsort()[found.labels]
    if not return_certainty:
        return labels
    shares = np.full(len(units), np.nan)
    shares[varies] = _certainty(spins, labels[varies], clusters)
    return labels, shares


def _check_size(rows: int, units: int, k: int | None) -> None:
    if units > MOST_UNITS:
        raise ValueError(f"{units:,} units are past the limit of {MOST_UNITS:,} for finding groups")
    if rows < _FEWEST_ROWS or units < 2:
        raise NoEstimate(
            f"finding groups takes at least {_FEWEST_ROWS} rows and 2 units that vary, not"
            f" {rows} and {units}; collect more"
        )
    if k and k > (most := min(units, limits.GROUPS)):
        raise ValueError(f"{k} groups are too many; ask for at most {most}")


def _best_number(spins: Array, clusters: Array | None) -> Partition:
    search = _Search(spins)
    best = search.best(1)
    for k in range(2, min(spins.shape[1] // 2, limits.GROUPS) + 1):
        found = search.best(k)
        gain = (found.log_p - best.log_p)[None]
        memory = runs.memory(gain) if clusters is None else runs.design_effect(gain, clusters)
        if found.beats(best, max(memory, 1)):
            best = found
        elif k >= len(best.J) + _PATIENCE:
            break
    return best


def _certainty(spins: Array, labels: Array, clusters: Array | None) -> Array:
    from scipy.optimize import linear_sum_assignment

    k, rng, agreed = labels.max() + 1, np.random.default_rng(0), np.zeros(len(labels))
    if k == 1:
        return agreed + 1
    parts = runs.blocks(len(spins), 20) if clusters is None else clusters
    for turn in track(range(_HALVES), "Certainty of the groups"):
        if turn % 2 == 0:
            sides = rng.permutation(parts.max() + 1) % 2
        again = _Search(spins[sides[parts] == turn % 2]).best(k).labels
        overlap = np.bincount(again * k + labels, minlength=k * k).reshape(k, k)
        agreed += linear_sum_assignment(overlap, maximize=True)[1][again] == labels
    return agreed / _HALVES


class _Search:
    """Start from the leading eigenvectors of the correlations, then move units and refit."""

    def __init__(self, spins: Array) -> None:
        self.spins, self.present = spins, spins != 0
        self.mean = spins.sum(axis=0) / (self.present.sum(axis=0) + 1)
        centred = np.where(self.present, spins - self.mean.astype(np.float32), 0)
        centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-6)
        correlations = centred.T @ centred
        np.fill_diagonal(correlations, 0)
        values, vectors = np.linalg.eigh(correlations)
        leading = np.argsort(-np.abs(values))[: limits.GROUPS]
        self.embedding = (vectors[:, leading] * np.sqrt(np.abs(values[leading]))).astype(float)

    def best(self, k: int) -> Partition:
        best, *others = (self._refined(start, k) for start in self._starts(k))
        return next((other for other in others if other.beats(best)), best)

    def _starts(self, k: int) -> Iterator[Array]:
        points = self.embedding[:, :k]
        yield (plain := _k_means(points, k))
        # Within a group, a unit's distance from the origin goes with its base rate.
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        by_direction = _k_means(points / np.maximum(lengths, 1e-12), k)
        if len(np.unique(plain * k + by_direction)) > k:
            yield by_direction

    def _refined(self, labels: Array, k: int) -> Partition:
        best = self._fitted(labels, np.zeros((k, k)), np.arctanh(self.mean))
        for _ in track(range(_ROUNDS if k > 1 else 0), f"Finding {k} groups"):
            scores, fields = zip(*(self._as_member(best, group) for group in range(k)), strict=True)
            labels = np.argmax(scores + np.log(np.bincount(best.labels))[:, None], axis=0)
            if (labels == best.labels).all() or len(np.unique(labels)) < k:
                break
            moved = self._fitted(labels, best.J, np.array(fields)[labels, np.arange(len(labels))])
            if not moved.beats(best):
                break
            best = moved
        return best

    def _fitted(self, labels: Array, J: Array, fields: Array) -> Partition:
        k, order = len(J), np.argsort(labels, kind="stable")
        table = Table(self.spins, (), labels, ("",) * k)
        data, outcomes = unmerged(table, np.ones(len(self.spins))), of_units(self.spins, labels, k)
        regression = Regression(data, outcomes, np.ones((k, k)), prior=True)
        start = np.concatenate([J[np.triu_indices(k)], fields[order]])
        vector = regression.maximum(start, tolerance=0.02)[0]
        J, fields = regression.unpack(vector)
        return Partition(
            labels, J, fields[order.argsort()], regression.sums, regression.log_p(vector)
        )

    def _as_member(self, model: Partition, group: int) -> tuple[Array, Array]:
        """Each unit's log pseudo-likelihood in this group, with its field refitted, and that field.

        Rows differ only in the pull on the group, so those of nearly equal pull are merged.
        """
        pull = model.J[group] @ model.sums
        order = np.argsort(pull)
        starts = np.unique(pull[order].searchsorted(np.linspace(pull.min(), pull.max(), _BINS)))
        pulls = np.add.reduceat(pull[order], starts) / np.diff(starts, append=len(pull))
        sums, seen = (
            np.add.reduceat(each[order], starts, dtype=np.int32)
            for each in (self.spins, self.present)
        )
        spin = np.array([1, -1])[:, None, None]
        counts = (seen + spin * sums) / 2
        pulls = pulls[:, None] - spin * model.J[group, model.labels] / len(model.labels)
        fields = np.arctanh(self.mean) - pull.mean()
        for _ in range(20):
            score, curvature = (
                (counts * each).sum(axis=(0, 1)) for each in derivatives(pulls + fields, spin)
            )
            step = np.clip((score - 1e-3 * fields) / (curvature + 1e-3), -0.7, 0.7)
            fields = fields + step
            if np.abs(step).max() < 0.01:
                break
        return (counts * log_probability(pulls + fields, spin)).sum(axis=(0, 1)), fields


def _k_means(points: Array, k: int) -> Array:
    """Lloyd's algorithm from Ward's clusters, so that there is no seed and no empty cluster."""
    from scipy.cluster.hierarchy import cut_tree, ward
    from scipy.cluster.vq import vq

    if k == 1:
        return np.zeros(len(points), int)
    labels = cut_tree(ward(points), k).ravel()
    for _ in range(20):
        moved = vq(points, [points[labels == group].mean(axis=0) for group in range(k)])[0]
        if (moved == labels).all() or len(np.unique(moved)) < k:
            break
        labels = moved
    return np.asarray(labels, int)
