"""Set the group model's fitted distribution against the observed one."""

import math

import numpy as np
import pandas as pd

from spinfer.core import limits
from spinfer.core.arrays import Array
from spinfer.equilibrium.results import Fit
from spinfer.progress import track

_BINS = 40
_LARGEST_WITH_GAPS = 5000  # units in a group, if they have their own fields
_MOST_PATTERNS = 2000
_COST_OF_UNIT = 500  # lattice points that take as long as the calls that add one unit
_LATTICE_BUDGET = 100_000_000  # points, over all the patterns of absence that are mixed


def check(fit: Fit) -> tuple[str, dict[str, pd.DataFrame]]:
    """A verdict of one paragraph, and its tables."""
    sums, present, weights = fit.observed()
    mixture = _patterns(present, weights / weights.sum(), fit.sizes)
    states = [state.m for state in fit.states] if mixture else []
    tables = _tables(fit, sums, weights, mixture, states)
    return _verdict(tables["distribution"], fit.independent_rows, len(states)), tables


def _tables(
    fit: Fit, sums: Array, weights: Array, mixture: list[tuple[Array, float]], states: list[Array]
) -> dict[str, pd.DataFrame]:
    """Observed and fitted shares in bins of m: for each group, and jointly for the two largest."""
    sizes, k, share = fit.sizes, len(fit.sizes), weights / weights.sum()
    edges = [_edges(sums[:, i], [m[i] for m in states], sizes[i]) for i in range(k)]
    views: list[tuple[int, ...]] = [(i,) for i in range(k)]
    if k > 1:
        views.append(tuple(sorted(np.argsort(-sizes, kind="stable")[:2])))

    def binned(view: tuple[int, ...], values: Array, shares: Array) -> Array:
        return np.histogramdd(values, [edges[i] for i in view], weights=shares)[0]

    observed = [binned(view, sums[:, view], share) for view in views]
    fitted = [np.full(shares.shape, 0.0 if mixture else np.nan) for shares in observed]
    for pattern, weight in track(mixture, "Fitted distribution"):
        axes, probability = fit.distribution(pattern)
        for view, total in zip(views, fitted, strict=True):
            marginal = probability.sum(axis=tuple(set(range(k)) - set(view)))
            for i in view:  # each pass bins the first axis, and puts it last
                marginal = _rebin(marginal, axes[i] * sizes[i], edges[i]).T
            total += weight * marginal

    centres = [np.rint(e[1:] + e[:-1]) / 2 / size for e, size in zip(edges, sizes, strict=True)]
    singles = (
        {"group": fit.names[i], "m": centres[i], "observed": observed[i], "fitted": fitted[i]}
        for i in range(k)
    )
    tables = {"distribution": pd.concat(map(pd.DataFrame, singles), ignore_index=True)}
    if k > 1:
        a, b = views[-1]
        x, y = (grid.ravel() for grid in np.meshgrid(centres[a], centres[b], indexing="ij"))
        where = {"group_x": fit.names[a], "group_y": fit.names[b], "m_x": x, "m_y": y}
        shares = {"observed": observed[-1].ravel(), "fitted": fitted[-1].ravel()}
        tables["joint"] = pd.DataFrame(where | shares)
    return tables


def _edges(sums: Array, states: list[float], size: int) -> Array:
    """Bins that span the data and the model's states, each with equally many values of the sum."""
    reach = np.r_[sums.min(), sums.max(), np.multiply(states, size)]
    margin = max(np.ptp(reach) / 4, 4)
    low = max(math.floor((reach.min() - margin + size) / 2), 0)
    high = min(math.ceil((reach.max() + margin + size) / 2), size)
    step = math.ceil((high - low + 1) / _BINS)
    ups = np.minimum(np.arange(low, high + step + 1, step), size + 1)  # the least in each bin
    # An absent unit puts a sum halfway between two values, so the edges lie just below that.
    return (2 * ups - size) - 1 - 1e-6


def _rebin(probability: Array, sums: Array, edges: Array) -> Array:
    cumulative = np.cumsum(np.insert(probability, 0, 0, axis=0), axis=0)
    return np.diff(cumulative[np.searchsorted(sums, edges)], axis=0)


def _patterns(present: Array, share: Array, sizes: Array) -> list[tuple[Array, float]]:
    """The patterns of units present, with their shares: all, or as many as time allows."""
    try:
        limits.check_lattice(sizes.tolist())
    except ValueError:
        return []
    if (present == present[0]).all():
        return [(present[0], 1.0)]
    patterns, which = np.unique(present, axis=0, return_inverse=True)
    shares = np.bincount(which.ravel(), share)
    cost = math.prod((sizes + 1).tolist())
    if present.dtype == bool:  # a flag a unit: each has its own field, and is added alone
        cost += int(sizes @ (sizes + _COST_OF_UNIT))
        if sizes.max() > _LARGEST_WITH_GAPS:
            return []
    most = int(np.clip(_LATTICE_BUDGET // cost, 1, _MOST_PATTERNS))
    if len(patterns) > most:  # take a systematic sample of them
        picked = shares.cumsum().searchsorted((np.arange(most) + 0.5) / most)
        patterns, shares = patterns[picked], np.full(most, 1 / most)
    return list(zip(patterns, shares, strict=True))


def _verdict(distribution: pd.DataFrame, rows: float | None, states: int) -> str:
    """The total variation distance in the worst group, beside what chance alone would give."""
    if distribution["fitted"].isna().any():
        return "Check: none, as these groups are too many or too large for the exact distribution."
    overlap = distribution[["observed", "fitted"]].min(axis=1)
    misplaced = 1 - overlap.groupby(distribution["group"]).sum()
    group = misplaced.idxmax()
    whose = f" of group {group} (the worst)" if len(misplaced) > 1 else ""
    text = f"Check: the model misplaces {abs(misplaced[group]):.1%} of the distribution{whose}"
    if rows is None:
        return text + "."
    p = distribution.loc[distribution["group"] == group, "fitted"].clip(0, 1)
    # Half the mean absolute error of each bin's share, by the normal law, and at most that share.
    chance = np.minimum(np.sqrt(p * (1 - p) / (2 * np.pi * rows)), p).sum()
    text += f"; chance alone gives about {chance:.1%}."
    if misplaced[group] > chance + 1.5 / math.sqrt(rows):  # about three standard deviations
        text += " The model does not reproduce the data, so read J and h with care."
        if states > 1:
            text += " It may be only that the data do not visit its states in their due shares."
    return text
