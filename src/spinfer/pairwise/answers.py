"""A checked table of answers, and what an estimator makes of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from spinfer.core import limits
from spinfer.core.arrays import Array, as_spins, finite, labels_of, listed
from spinfer.core.order import is_sorted_table

MOST_UNITS = 5000
BLOCKS = 50  # of consecutive rows, which stand for clusters when none are named
_FEWEST_CLUSTERS = 5
_FEWEST_FOR_TWINS = 20  # of the rarer answer
_ENDLESS = 1e12  # rows that a whole distribution stands for


class PairwiseEstimate(NamedTuple):
    """`errors` and `p` are laid out like J, with h's errors on the diagonal."""

    J: Array
    h: Array
    errors: Array | None = None
    p: Array | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answers:
    spins: Array  # (M, N), int8, with 0 for a missing answer
    weights: Array  # how many independent rows each is worth
    clusters: Array | None  # numbered from 0, in order; None if the rows are independent
    names: tuple[str, ...]
    notes: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return np.count_nonzero(self.spins) == self.spins.size

    def means(self) -> Array:
        answered = np.einsum("t,ti->i", self.weights, self.spins != 0)
        return np.einsum("t,ti->i", self.weights, self.spins) / answered

    def varying(self) -> Array:
        return (self.spins.max(axis=0) > 0) & (self.spins.min(axis=0) < 0)

    def together(self) -> Array:
        """Which pairs of units were ever answered in the same row."""
        if self.complete:
            return np.ones((len(self.names),) * 2, bool)
        answered = (self.spins != 0).astype(np.float32)
        return answered.T @ answered > 0

    def twins(self) -> list[tuple[str, str]]:
        """Each unit whose answers equal or mirror an earlier one's, beyond chance, and that one."""
        first_with: dict[bytes, str] = {}
        found = []
        for name, answers in zip(self.names, self.spins.T, strict=True):
            if min((answers > 0).sum(), (answers < 0).sum()) >= _FEWEST_FOR_TWINS:
                twin = first_with.setdefault((answers * answers[answers != 0][0]).tobytes(), name)
                if twin != name:
                    found.append((name, twin))
        return found

    def of_units(self, kept: Array) -> "Answers":
        names = tuple(name for name, keep in zip(self.names, kept, strict=True) if keep)
        return replace(self, spins=self.spins.compress(kept, axis=1), names=names)

    def of_rows(self, kept: Array) -> "Answers":
        clusters = None if self.clusters is None else _numbered(self.clusters[kept])
        return replace(self, spins=self.spins[kept], weights=self.weights[kept], clusters=clusters)

    def listed(self, units: Array) -> str:
        return listed(np.array(self.names)[units])

    def listed_pairs(self, pairs: Array) -> str:
        ends = np.argwhere(np.triu(pairs, 1))
        return listed((f"{self.names[i]} – {self.names[j]}" for i, j in ends), 4)


def checked(
    table: Any, weights: Any = None, clusters: Any = None, names: Iterable[object] | None = None
) -> Answers:
    spins, labels = as_spins(table, names)
    M, N = spins.shape
    if not 2 <= N <= MOST_UNITS:
        raise ValueError(
            f"the pairwise model takes 2 to {MOST_UNITS:,} units, not {N:,};"
            " a table has one column a unit, and one row a case"
        )
    limits.check_memory(40 * M * N + 100 * N**2, "a pairwise fit to this table")
    worth, counted, notes = _worth(weights, spins)
    kept = (worth > 0) & spins.any(axis=1)
    if not kept.any():
        raise ValueError("every answer is missing")
    if not kept.all():
        spins, worth = spins[kept], worth[kept]
    if clusters is None and counted:
        numbers = None
    elif clusters is None and is_sorted_table(spins):
        numbers = None
        notes += ("the rows are sorted by their answers, so they are taken as independent",)
    elif clusters is None:
        numbers = _numbered(np.arange(len(spins)) * BLOCKS // len(spins))
    else:
        numbers = _numbered(labels_of(clusters, M, "clusters")[kept])
        if numbers.max() + 1 < _FEWEST_CLUSTERS:
            raise ValueError(
                f"{numbers.max() + 1} cluster(s) cannot give standard errors; name at least"
                f" {_FEWEST_CLUSTERS}, or fit each apart and contrast the fits"
            )
        order = np.argsort(numbers, kind="stable")
        spins, worth, numbers = spins[order], worth[order], numbers[order]
    return Answers(spins, worth, numbers, labels, notes)


def _worth(weights: Any, spins: Array) -> tuple[Array, bool, tuple[str, ...]]:
    """What each row is worth, whether the table is a histogram, and how the weights were read."""
    M, N = spins.shape
    weights = np.ones(M) if weights is None else finite(weights, "weights")
    if weights.shape != (M,) or weights.min() < 0 or not weights.any():
        raise ValueError(f"weights must be {M} numbers, one a row, none negative and not all zero")
    counts = weights.round()
    if counts.any() and np.abs(weights - counts).max() < 1e-9:
        if counts.max() == 1:
            return counts, False, ()
        note = (
            f"the weights are whole numbers, so they count {counts.sum():,.0f} independent rows;"
            " if they are sampling weights, divide them by their sum"
        )
        return counts, True, (note,)
    shares = weights / weights.sum()
    if M == 2**N and len(np.unique(spins, axis=0)) == M and spins.all():
        note = "the weights give every state a probability, so they stand for an endless sample"
        return shares * _ENDLESS, True, (note,)
    size = 1 / (shares @ shares)  # Kish's effective size
    return shares * size, False, (f"the sampling weights make the rows worth {size:,.0f}",)


def _numbered(labels: Array) -> Array:
    sortable = labels.astype(str) if labels.dtype == object else labels
    return np.unique(sortable, return_inverse=True)[1]
