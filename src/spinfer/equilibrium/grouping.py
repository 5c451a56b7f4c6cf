"""Learn the groups from a table of answers: their number, and each unit's."""

from typing import Any, Literal, overload

import numpy as np

from spinfer.core import limits, order
from spinfer.core.arrays import Array, as_spins, whole
from spinfer.core.result import NoEstimate
from spinfer.equilibrium import runs
from spinfer.equilibrium.answers import varying
from spinfer.equilibrium.histogram import cluster_labels
from spinfer.equilibrium.partitions import Partition, Search, overlap
from spinfer.progress import track

MOST_UNITS = 5000
_FEWEST_ROWS = 20
_PATIENCE = 2  # numbers of groups that are tried past the best
_HALVES = 20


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
    varies, answered = varying(spins), np.asarray(spins.any(axis=1))
    spins, clusters = spins[answered][:, varies], cluster_labels(clusters, answered)
    k = None if k is None else whole(k, "the number of groups")
    _check_size(len(spins), spins.shape[1], k)
    if clusters is None and order.is_sorted_table(spins):
        spins = np.random.default_rng(0).permutation(spins)

    found = _best_number(spins, clusters) if k is None else Search(spins).best(k)
    sizes, first = np.bincount(found.labels), np.unique(found.labels, return_index=True)[1]
    labels = np.zeros(len(units), int)
    labels[varies] = np.lexsort((first, -sizes)).argsort()[found.labels]
    if not return_certainty:
        return labels
    shares = np.full(len(units), np.nan)
    shares[varies] = _certainty(spins, found, clusters)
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
    search = Search(spins)
    best = search.best(1)
    for k in range(2, min(spins.shape[1] // 2, limits.GROUPS) + 1):
        found = search.best(k, near=best)
        gain = (found.log_p - best.log_p)[None]
        memory = runs.memory(gain) if clusters is None else runs.design_effect(gain, clusters)
        if found.gain(best, max(memory, 1)) > 0:
            best = found
        elif k >= len(best.J) + _PATIENCE:
            break
    return best


def _certainty(spins: Array, found: Partition, clusters: Array | None) -> Array:
    from scipy.optimize import linear_sum_assignment

    labels, k = found.labels, len(found.J)
    rng, agreed = np.random.default_rng(0), np.zeros(len(labels))
    if k == 1:
        return agreed + 1
    parts = runs.blocks(len(spins), 20) if clusters is None else clusters
    for turn in track(range(_HALVES), "Certainty of the groups"):
        if turn % 2 == 0:
            sides = rng.permutation(parts.max() + 1) % 2
        again = Search(spins[sides[parts] == turn % 2]).best(k, near=found).labels
        agreed += linear_sum_assignment(overlap(again, labels), maximize=True)[1][again] == labels
    return agreed / _HALVES
