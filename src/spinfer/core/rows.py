"""One account of a table's rows, for every model: what each is worth, and which go together."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from spinfer.core import runs
from spinfer.core.arrays import Array, finite, labels_of

FOLDS = 5
_FEWEST_CLUSTERS = 5
_REWEIGHTINGS = 10


@dataclass(frozen=True)
class Rows:
    """The rows of `table`, which holds spins or their sums, with 0 for a missing one.

    The `weights` count independent rows, are sampling weights scaled to Kish's effective number of
    rows, or are the probabilities of a whole distribution. `labels` name the user's clusters.
    """

    table: Array
    weights: Array
    kind: Literal["counts", "sampling", "probabilities"] = "counts"
    labels: Array | None = None

    @cached_property
    def clusters(self) -> Array | None:
        """A number for each row that it shares with those it may depend on; None if there are none.

        They are the named clusters, or else blocks if the rows come in runs. Sampling weights
        need errors from the rows' own scatter, so each row is then at least its own cluster.
        """
        if self.labels is not None:
            return numbered(self.labels)
        if self._blocks is None and self.kind == "sampling":
            return np.arange(len(self.weights))
        return self._blocks

    @property
    def cluster_names(self) -> Array | None:
        """The user's name for each cluster."""
        if self.labels is None:
            return None
        return np.asarray(self.labels[np.unique(numbered(self.labels), return_index=True)[1]])

    @property
    def notes(self) -> tuple[str, ...]:
        """How the errors allow for these rows."""
        notes = []
        if self.kind == "sampling":
            notes.append(f"the sampling weights make the rows worth {self.weights.sum():,.0f}")
        if self.cluster_names is not None:
            count = len(self.cluster_names)
            notes.append(f"the standard errors are over {count:,} independent clusters of rows")
        elif self._blocks is not None:
            count = self._blocks[-1] + 1
            notes.append(f"the rows come in runs, so the standard errors are over {count} blocks")
        return tuple(notes)

    def totals(self, values: Array) -> Array:
        """Each cluster's sum of weighted values, one a row. Their squares add up to a variance."""
        if self.clusters is None:  # a row of weight w stands for w rows, each with 1/w of its value
            return np.asarray((values.T / np.sqrt(self.weights)).T)
        order = np.argsort(self.clusters, kind="stable")
        starts = np.flatnonzero(np.diff(self.clusters[order], prepend=-1))
        return np.asarray(np.add.reduceat(values[order], starts))

    def design_effect(self, series: Array) -> float:
        """How many rows tell as much about the mean of a series as one independent row."""
        return 1.0 if self.clusters is None else max(runs.design_effect(series, self.clusters), 1)

    def design_effect_of_pairs(self, scores: Array) -> float:
        """The same for the product of two units' residuals, pooled over all the pairs.

        `scores` has a row for each unit, with its residuals times the rows' weights. A fit follows
        a large cluster, whose own total then understates its part. So the effect is at least
        Kish's, from one correlation within all the clusters; for equal clusters, the two agree.
        """
        if self.clusters is None:
            return 1.0
        count = self.clusters.max() + 1
        clustered, of_rows = _squares_of_pairs(scores.T / self.weights[:, None], self)
        apart, squares = self.totals(self.weights**2 * of_rows), self.totals(self.weights**2)
        partners = self.totals(self.weights) ** 2 / squares - 1  # of a row, in its cluster
        correlation = _correlation_within(clustered, apart, squares, partners)
        by_kish = apart.sum() * (1 + correlation * np.average(partners, weights=squares))
        variance = max(clustered.sum(), by_kish)
        return float(max(variance / (self.weights @ of_rows + 1e-300) * count / (count - 1), 1))

    def folds(self, count: int = FOLDS, rng: np.random.Generator | None = None) -> Array:
        """The rows' weights in each fold, shape (count, M). Clusters stay whole.

        They are dealt out in turn or, with `rng`, at random.
        """
        fold = np.arange(count)[:, None]
        clusters = np.arange(len(self.weights)) if self.clusters is None else self.clusters
        turns = np.arange(clusters.max() + 1)
        turns = turns if rng is None else rng.permutation(turns)
        if self.clusters is not None:
            return np.asarray(self.weights * (turns[clusters] % count == fold))
        if self.kind == "probabilities":
            return np.tile(self.weights / count, (count, 1))
        if rng is not None and self.weights.max() > 1:
            return rng.multinomial(self.weights.astype(int), [1 / count] * count).T.astype(float)
        # A row's count is split evenly, and its remainder is dealt out from where the last ended.
        even, remainder = np.divmod(self.weights, count)
        first = (self.weights.cumsum() - self.weights)[turns]
        return np.asarray(even + ((fold - first) % count < remainder))

    def reweighted(self, weights: Array) -> Rows:
        """The rows that have a weight among these, such as a fold's."""
        kept = weights > 0
        labels = None if self.labels is None else self.labels[kept]
        return replace(self, table=self.table[kept], weights=weights[kept], labels=labels)

    @cached_property
    def _blocks(self) -> Array | None:
        is_histogram = self.kind != "sampling" and (self.weights != 1).any()  # and so has no order
        return None if is_histogram else runs.blocks_for(self.table)


def _squares_of_pairs(residuals: Array, rows: Rows) -> tuple[Array, Array]:
    """Σ_{i<j} (r_i r_j - its mean)², of each cluster's weighted total and of each row.

    The square is multiplied out, so that no array has a value for each row and each pair.
    """
    assert rows.clusters is not None
    weights, squares = rows.weights, residuals**2
    means = np.triu((residuals.T * weights) @ residuals, 1) / weights.sum()
    of_means, with_means = np.square(means).sum(), np.vecdot(residuals @ means, residuals)
    of_rows = (squares.sum(axis=1) ** 2 - np.vecdot(squares, squares)) / 2

    scaled, sizes = residuals * np.sqrt(weights)[:, None], np.bincount(rows.clusters)
    order, of_clusters = np.argsort(rows.clusters, kind="stable"), np.empty(len(sizes))
    size_in_order = sizes[rows.clusters[order]]
    for size in np.unique(sizes):
        stack = scaled[order[size_in_order == size].reshape(-1, size)]
        # A Aᵀ and Aᵀ A have the same sum of squares, so take the smaller.
        gram = stack @ stack.mT if size < scaled.shape[1] else stack.mT @ stack
        diagonal = np.square(stack).sum(axis=1)
        of_clusters[sizes == size] = (np.sum(gram**2, (1, 2)) - np.sum(diagonal**2, 1)) / 2
    totals = rows.totals(weights)
    of_clusters += totals * (totals * of_means - 2 * rows.totals(weights * with_means))
    return of_clusters, of_rows + of_means - 2 * with_means


def _correlation_within(clustered: Array, apart: Array, squares: Array, partners: Array) -> float:
    """Weighted least squares of clustered = apart × (1 + correlation × partners), one a cluster.

    A cluster's weight is the inverse of its variance, which itself depends on the correlation.
    """
    correlation = 1.0
    for _ in range(_REWEIGHTINGS):
        weights = partners / squares / (1 + np.clip(correlation, 0, 1) * partners) ** 2
        correlation = weights @ (clustered - apart) / (weights @ (apart * partners) + 1e-300)
    return float(correlation)


def checked_rows(
    table: Array,
    weights: Any = None,
    clusters: Any = None,
    usable: Any = True,
    is_distribution: Callable[[Array], bool] = lambda table: False,
) -> tuple[Rows, Array]:
    """The usable rows that have a weight, and which those are.

    Whole weights count rows. Others are sampling weights, unless there are no clusters and
    `is_distribution` finds that the table lists the model's states.
    """
    weights = checked_weights(weights, len(table))
    kept = (weights > 0) & usable
    if not kept.any():
        raise ValueError("every answer is missing")
    labels = None
    if clusters is not None:
        labels = labels_of(clusters, len(table), "clusters")[kept]
        if (count := numbered(labels).max() + 1) < _FEWEST_CLUSTERS:
            raise ValueError(
                f"the rows are in {count} cluster(s), and errors over clusters need at least"
                f" {_FEWEST_CLUSTERS}; name smaller clusters, or fit each apart and contrast them"
            )
    rows = Rows(table if kept.all() else table[kept], weights[kept], "counts", labels)
    if not (rows.weights % 1).any():
        return rows, kept
    if clusters is None and is_distribution(table) and rows.weights.sum() < 1 + 1e-6:
        return replace(rows, kind="probabilities"), kept
    shares = rows.weights / rows.weights.sum()
    return replace(rows, weights=shares / (shares @ shares), kind="sampling"), kept


def checked_weights(weights: Any, count: int) -> Array:
    if weights is None:
        return np.ones(count)
    weights = finite(weights, "weights")
    if weights.shape != (count,) or weights.min() < 0 or not weights.any():
        raise ValueError(
            f"weights must be {count} numbers, one a row, none negative and not all zero"
        )
    counts = weights.round()
    if counts.any() and np.abs(weights - counts).max() < 1e-9:
        return np.asarray(counts)  # they may have been through arithmetic
    return np.asarray(weights)


def lists_every_state(spins: Array) -> bool:
    """Whether a table of single spins has each configuration once."""
    M, N = spins.shape
    return M == 2**N and bool(spins.all()) and len(np.unique(spins, axis=0)) == M


def numbered(labels: Array) -> Array:
    """A number for each label, from 0 in order of first appearance, so that names cannot matter."""
    sortable = labels.astype(str) if labels.dtype == object else labels
    _, first, which = np.unique(sortable, return_index=True, return_inverse=True)
    return np.asarray(first.argsort().argsort()[which])
