"""Every target's leverages from those of the unweighted design, which they all share."""

import numpy as np

from spinfer.core.arrays import Array


def from_shared(shared: Array, curvature: Array) -> Array:
    """The leverages at these curvatures of the rows.

    With many columns, a row's xᵀ H⁻¹ x, with H taken over the other rows, is a constant c times the
    same without weights (Sur & Candès, PNAS 116, 14516). c makes the leverages sum to the number of
    columns. A row that alone tells a column apart keeps that leverage, however certain it is.
    """
    odds = curvature * (shared / np.maximum(1 - shared, 0.01)).astype(curvature.dtype)
    columns = float(shared.sum())
    scale = columns / max(odds.sum(dtype=float), 1e-30)
    for _ in range(4):  # Newton's method climbs to c from below
        odds *= scale
        leverage = odds / (1 + odds)
        scale = 1 + (columns - leverage.sum()) / max(leverage @ (1 - leverage), 1)
    of_lone_rows = (shared - 1.5 * np.median(shared)) * (curvature > 0)
    return np.asarray(np.maximum(leverage, of_lone_rows))
