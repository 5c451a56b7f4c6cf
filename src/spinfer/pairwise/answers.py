"""A checked table of answers: all that any estimator sees."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from spinfer.core import limits
from spinfer.core.arrays import Array, as_spins, listed
from spinfer.core.rows import Rows, checked_rows, lists_every_state, numbered
from spinfer.methods import METHODS
from spinfer.pairwise.inputs import Inputs, checked_inputs

_ENDLESS = 1e12  # rows that a whole distribution stands for


@dataclass(frozen=True)
class Answers:
    """The rows of a cluster are together."""

    spins: Array  # (M, N), int8, with 0 for a missing answer
    names: tuple[str, ...]
    rows: Rows
    inputs: Inputs

    @property
    def weights(self) -> Array:
        """How many independent rows each is worth."""
        return self.rows.weights * (_ENDLESS if self.rows.kind == "probabilities" else 1)

    @cached_property
    def edges(self) -> Array | None:
        """The first row of each cluster, and then M."""
        if self.rows.clusters is None:
            return None
        return np.searchsorted(self.rows.clusters, np.arange(self.rows.clusters[-1] + 2))

    @cached_property
    def complete(self) -> bool:
        return np.count_nonzero(self.spins) == self.spins.size

    def means(self) -> Array:
        answered = np.einsum("t,ti->i", self.weights, self.spins != 0)
        return np.einsum("t,ti->i", self.weights, self.spins) / answered

    @cached_property
    def scatter(self) -> Array:
        """Σ_t weight_t (s_ti - mean_i) (s_tj - mean_j), over the rows that have both answers."""
        centred = (self.spins - self.means()) * (self.spins != 0) * np.sqrt(self.weights)[:, None]
        return np.asarray(centred.T @ centred)

    @property
    def correlations(self) -> Array:
        """Of units that vary. Gaps shrink them."""
        sizes = np.sqrt(self.scatter.diagonal())
        return np.asarray(self.scatter / np.outer(sizes, sizes))

    def unlinked_terms(self) -> Array:
        """Each unit's terms if it has its mean in every row."""
        terms = np.zeros((len(self.names), self.inputs.width))
        terms[:, len(self.inputs.numbers)] = np.arctanh(self.means())
        return terms

    def varying(self) -> Array:
        return (self.spins.max(axis=0) > 0) & (self.spins.min(axis=0) < 0)

    def together(self) -> Array:
        """Which pairs of units were ever answered in the same row."""
        if self.complete:
            return np.ones((len(self.names),) * 2, bool)
        answered = (self.spins != 0).astype(np.float32)
        return answered.T @ answered > 0

    def of_units(self, units: Array) -> Answers:
        """`units` marks them, or lists their numbers."""
        names = tuple(np.array(self.names)[units].tolist())
        return replace(self, spins=np.ascontiguousarray(self.spins[:, units]), names=names)

    def reweighted(self, weights: Array) -> Answers:
        kept = np.flatnonzero(weights)
        rows, inputs = self.rows.reweighted(weights), self.inputs.of_rows(kept)
        return Answers(self.spins[kept], self.names, rows, inputs)

    def listed(self, units: Array) -> str:
        return listed(np.array(self.names)[units])

    def listed_pairs(self, pairs: Array) -> str:
        ends = np.argwhere(np.triu(pairs, 1))
        return listed((f"{self.names[i]} – {self.names[j]}" for i, j in ends), 4)


def checked(
    table: Any,
    weights: Any = None,
    clusters: Any = None,
    names: Iterable[object] | None = None,
    inputs: Any = None,
) -> Answers:
    spins, labels = as_spins(table, names)
    M, N = spins.shape
    most = max(method.most_units for method in METHODS["pairwise"].values())
    if not 2 <= N <= most:
        raise ValueError(
            f"the pairwise model takes 2 to {most:,} units, not {N:,};"
            " a table has one column a unit, and one row a case"
        )
    limits.check_memory(40 * M * N + 300 * N**2, "a pairwise fit to this table")
    rows, kept = checked_rows(spins, weights, clusters, spins.any(axis=1), lists_every_state)
    places = np.flatnonzero(kept)
    if rows.labels is not None:
        order = np.argsort(numbered(rows.labels), kind="stable")
        rows = Rows(rows.table[order], rows.weights[order], rows.kind, rows.labels[order])
        places = places[order]
    return Answers(rows.table, labels, rows, checked_inputs(inputs, M, places))
