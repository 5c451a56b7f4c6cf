"""Learn the groups from a table of answers: their number, and each unit's."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from spinfer.core import limits
from spinfer.core.arrays import Array, as_spins, whole
from spinfer.core.result import NoEstimate
from spinfer.core.rows import Rows, checked_rows, checked_weights
from spinfer.equilibrium.grouping.partitions import (
    Partition,
    Search,
    correlations,
    orientation,
    overlap,
)
from spinfer.equilibrium.units.table import table_of, varying
from spinfer.methods import FIND_GROUPS
from spinfer.progress import track

_PATIENCE = 2  # numbers of groups that are tried past the best
_HALVES, _CONFIRMING_HALVES = 20, 10
_STABLE = 0.75  # the mean Jaccard index from which Hennig calls a group stable
_MIRRORED = -0.8  # the correlation of two groups, once their noise is allowed for


def find_groups(
    answers: Any,
    k: int | None = None,
    *,
    weights: Any = None,
    clusters: Any = None,
    either_sign: bool = False,
    return_certainty: bool = False,
) -> Any:
    """One label for each column of an (M, N) table, from 0 for the largest group.

    `k` fixes the number of groups. `weights` and `clusters` are as for `fit`. With `either_sign`, a
    unit may join a group that it opposes, as a reverse-keyed item does: see `reversed_units`.
    `return_certainty` adds how sure each label is: the share of random halves of the rows in
    which a new search for as many groups gives it again. A unit that never varies goes with the
    largest group, and its certainty is NaN.
    """
    spins, units = as_spins(answers)
    varies = varying(spins)
    k = None if k is None else whole(k, "the number of groups")
    rows, _ = checked_rows(spins[:, varies], weights, clusters, np.asarray(spins.any(axis=1)))
    _check_size(round(rows.weights.sum()), varies.sum(), k)

    search = Search(rows.table, rows.weights, either_sign)
    found = _best_number(search, rows) if k is None else search.best(k)
    _, first, sizes = np.unique(found.labels, return_index=True, return_counts=True)
    largest_first = np.lexsort((first, -sizes))
    labels = np.zeros(len(units), int)
    labels[varies] = largest_first.argsort()[found.labels]
    if not return_certainty:
        return labels
    shares = np.full(len(units), np.nan)
    again = _in_halves(found, rows, either_sign, _HALVES)
    shares[varies] = np.mean([each == found.labels for each in again], axis=0)
    return labels, shares


def reversed_units(answers: Any, groups: Any, *, weights: Any = None) -> Array:
    """Which columns go against most of their group. Turn those over before a fit."""
    table = table_of(answers, groups)
    of_units = correlations(table.spins, checked_weights(weights, len(table.spins)))
    return np.asarray(orientation(of_units, table.labels) < 0)


def mirrored_groups(answers: Any, groups: Any, *, weights: Any = None) -> list[tuple[str, str]]:
    """The pairs of groups whose units oppose each other about as much as they agree within each."""
    table = table_of(answers, groups)
    of_units = correlations(table.spins, checked_weights(weights, len(table.spins)))
    members, sizes = np.eye(len(table.names))[table.labels], np.bincount(table.labels)
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    means = members.T @ of_units @ members / np.maximum(pairs, 1)
    within = np.sqrt(np.where(means.diagonal() > 0, means.diagonal(), np.inf))
    mirrored = np.triu(means / np.outer(within, within) < _MIRRORED)
    return [(table.names[a], table.names[b]) for a, b in np.argwhere(mirrored)]


def _check_size(rows: int, units: int, k: int | None) -> None:
    if units > (most := FIND_GROUPS.most_units):
        raise ValueError(f"{units:,} units are past the limit of {most:,} for finding groups")
    if rows < FIND_GROUPS.fewest_rows or units < 2:
        raise NoEstimate(
            f"finding groups takes at least {FIND_GROUPS.fewest_rows} rows and 2 units that vary,"
            f" not {rows} and {units}; collect more"
        )
    if k and k > (most := min(units, limits.GROUPS)):
        raise ValueError(f"{k} groups are too many; ask for at most {most}")


def _best_number(search: Search, rows: Rows) -> Partition:
    """Add groups while that improves the fit, and return the finest partition that is stable."""
    improving = [search.best(1)]
    for k in range(2, min(rows.table.shape[1] // 2, limits.GROUPS) + 1):
        best = improving[-1]
        found = search.best(k, near=best)
        design_effect = rows.design_effect((found.log_p - best.log_p)[None])
        if found.gain(best, design_effect) > 0:
            improving.append(found)
        elif k >= len(best.J) + _PATIENCE:
            break
    return next(found for found in improving[::-1] if _is_stable(found, rows, search.either_sign))


def _is_stable(found: Partition, rows: Rows, either_sign: bool) -> bool:
    """Whether every group comes back in halves of the rows (Hennig, CSDA 52, 258)."""
    sizes, shortfall = np.bincount(found.labels), np.zeros(len(found.J))
    for again in _in_halves(found, rows, either_sign, _CONFIRMING_HALVES):
        shared = overlap(again, found.labels).diagonal()
        jaccard = shared / (sizes + np.bincount(again) - shared)
        shortfall += 1 - jaccard
        if shortfall.max() > (1 - _STABLE) * _CONFIRMING_HALVES:  # no mean can now reach _STABLE
            return False
    return True


def _in_halves(found: Partition, rows: Rows, either_sign: bool, count: int) -> Iterator[Array]:
    """The labels that new searches give in random halves, numbered as the groups they match."""
    from scipy.optimize import linear_sum_assignment

    k, rng = len(found.J), np.random.default_rng(0)
    for _ in track(range(count // 2), "Confirming the groups"):
        for half in map(rows.reweighted, rows.folds(2, rng)):
            again = found.labels
            if k > 1:
                again = Search(half.table, half.weights, either_sign).best(k, near=found).labels
            _, match = linear_sum_assignment(overlap(again, found.labels), maximize=True)
            yield match[again]
