"""Which links are shrunk so far that a unit's Hessian can do without their products.

If the prior keeps the share k of a link, then that link takes about the share k r² of another's
precision, where r is the correlation of their columns. While the sum of these is small it can
stand in for the products, and only the few free links need theirs.
"""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.logistic.inverses import Pinned
from spinfer.pairwise.design import AnswerDesign, of_others

_MOST_KEPT = 0.1  # by a pinned link, since r under the curvature may be well above the plain one
_MOST_TAKEN = 0.04  # of a precision, which is 2% of an error
_OVERHEAD = 32  # columns of a Hessian, which cost as much as the passes that pinning adds


def of_each_unit(design: AnswerDesign, kept: Array) -> list[Pinned | None]:
    """None where the whole Hessian is as cheap. `kept` has each link's k, shape (N, N)."""
    N = design.targets
    if design.matrix.rows < N:
        return [None] * N
    others = 1 - np.eye(N, dtype=np.float32)
    squares = design.data.correlations.astype(np.float32) ** 2 * others
    pinned, taken = _within_bound(kept.astype(np.float32) * others, squares)
    with_terms = [(0, 0), (0, design.matrix.width - N)]
    pinned, taken = (np.pad(of_others(each), with_terms) for each in (pinned, taken))
    pays = 4 * (~pinned).sum(axis=1) + _OVERHEAD < N
    return [Pinned(pinned[unit], taken[unit]) if pays[unit] else None for unit in range(N)]


def _within_bound(kept: Array, squares: Array) -> tuple[Array, Array]:
    """Free each unit's least shrunk links, until the rest take little enough from every other."""
    limits = np.full((len(kept), 1), _MOST_KEPT)
    while True:
        pinned = kept <= limits
        taken = (kept * pinned) @ squares
        too_much = taken.max(axis=1) > _MOST_TAKEN
        if not too_much.any():
            return pinned, taken
        limits[too_much] *= 0.7
