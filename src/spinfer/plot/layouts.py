"""Where the units go. Coordinates run from -1 to 1."""

import math
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from spinfer.core.arrays import Array
from spinfer.core.network import Network
from spinfer.plot.scales import Groups, by_unit, checked, groups_of, largest

_GRAVITY, _COHESION = 0.2, 0.15  # pulls to the centre and to a unit's group, where a link's is 1
_UNSURE = 0.15  # the share of its pull that a coupling has if it is no link
_PULLS = 8  # for each unit, on average
_SPACING = 2.3  # between the centres of two units, in their diameters


def diameter(count: int) -> float:
    """The diameter of a unit, in a drawing of `count` units."""
    return min(0.7 / math.sqrt(count), 0.24)


def layout(*fits: Network, groups: Groups = None, seed: int = 0) -> dict[str, Array]:
    """One place for each unit in all these fits, by a balance of forces.

    Each link pulls by the root of its |J|, and the strongest other positive couplings pull weakly.
    Faint pulls keep a group together, and all the units near the centre. See Fruchterman &
    Reingold, Softw. Pract. Exp. 21, 1129.
    """
    import networkx as nx

    names = checked(fits[0]).names
    pulls = np.max([_pulls(fit) for fit in fits], axis=0)
    graph = nx.from_numpy_array(np.maximum(pulls, pulls.T), nodelist=names)
    # Numbers stand for the centre and the groups, since units' names are text.
    graph.add_edges_from(((0, name) for name in names), weight=_GRAVITY)
    labels = np.unique(groups_of(fits[0], groups) or [], return_inverse=True)[1] + 1
    graph.add_edges_from(zip(labels.tolist(), names, strict=False), weight=_COHESION)

    def settled(start: int) -> Array:
        places = nx.spring_layout(graph, seed=start, iterations=300 if len(graph) < 500 else 150)
        points = _within_frame(np.array([places[name] for name in names]))
        return apart(points, _SPACING * diameter(len(names)), frame=1)

    # The forces can lock a small network in a twist, so it takes the tightest of several starts.
    starts = np.random.default_rng(seed).integers(2**31, size=np.clip(200 // len(names), 1, 6))
    tried = map(settled, starts.tolist())
    best = min(tried, key=lambda points: np.vdot(pulls, cdist(points, points)))
    return dict(zip(names, best, strict=True))


def _pulls(fit: Network) -> Array:
    pairs, is_link = fit.pairs(), fit.found().index
    J = np.nan_to_num(fit.shrunken[pairs.target, pairs.source]) / largest(fit)
    sizes = _UNSURE * J.clip(0)
    sizes[is_link] = np.sqrt(np.abs(J[is_link]))
    kept = np.argsort(-sizes)[: _PULLS * len(fit.names)]
    pulls = np.zeros(fit.J.shape)
    pulls[pairs.target[kept], pairs.source[kept]] = sizes[kept]
    return pulls


def coordinates(fit: Network, positions: Any) -> Array:
    """The user's positions, scaled to the frame with their proportions kept."""
    try:
        points = np.array(by_unit(fit.names, positions, "positions"), float)
    except TypeError:
        points = np.empty(0)
    if points.shape != (len(fit.names), 2) or not np.isfinite(points).all():
        raise ValueError("positions takes two finite numbers, x and y, for each unit")
    return _within_frame(points)


def apart(points: Array, distance: float, frame: float = math.inf) -> Array:
    """Push those that are nearer than the distance away from each other, and leave the rest."""
    points, rng = points.copy(), np.random.default_rng(0)
    for _ in range(300):
        a, b = KDTree(points).query_pairs(0.99 * distance, output_type="ndarray").T
        if not len(a):
            break
        gaps = points[a] - points[b] + rng.normal(0, distance / 100, (len(a), 2))  # for ties
        lengths = np.linalg.norm(gaps, axis=1, keepdims=True)
        pushes = gaps / lengths * (distance - lengths) / 3
        np.add.at(points, a, pushes)
        np.add.at(points, b, -pushes)
        points = points.clip(-frame, frame)
    return points


def _within_frame(points: Array) -> Array:
    centred = points - (points.max(axis=0) + points.min(axis=0)) / 2
    return np.asarray(centred / (np.abs(centred).max() or 1))
