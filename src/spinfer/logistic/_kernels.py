"""Inner loops over a dense block, stored by column, and a sparse one, stored by row (CSR)."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel

_compiled = kernel(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
_RUN = 2048  # rows at a time, so that their fields stay in cache


@_compiled
def dense_fields(columns: Array, weights: Array) -> Array:
    """`weights @ columns`, without the float copy of the columns that NumPy would make."""
    fields = np.zeros(columns.shape[1])
    for first in range(0, len(fields), _RUN):
        field = fields[first : first + _RUN]
        for j, weight in enumerate(weights):
            if weight:
                column = columns[j, first : first + _RUN]
                for t in range(len(field)):
                    field[t] += weight * column[t]
    return fields


@_compiled
def dense_products(columns: Array, values: Array, edges: Array) -> Array:
    """`columns @ values` over the rows between each two edges."""
    totals = np.zeros((len(edges) - 1, len(columns)))
    for block in range(len(totals)):
        for first in range(edges[block], edges[block + 1], _RUN):
            last = min(first + _RUN, edges[block + 1])
            value = values[first:last]
            for j in range(len(columns)):
                column, total = columns[j, first:last], 0.0
                for t in range(len(value)):
                    total += column[t] * value[t]
                totals[block, j] += total
    return totals


@_compiled
def dense_ranges(columns: Array, rows: Array) -> tuple[Array, Array]:
    """Each column's least and greatest value in the marked rows."""
    low, high = np.full(len(columns), np.inf), np.full(len(columns), -np.inf)
    marked = np.flatnonzero(rows).astype(np.uint64)
    for j, column in enumerate(columns):
        least, greatest = np.inf, -np.inf
        for t in marked:
            least, greatest = min(least, column[t]), max(greatest, column[t])
        low[j], high[j] = least, greatest
    return low, high


@_compiled
def add_sparse_fields(starts: Array, active: Array, weights: Array, fields: Array) -> None:
    for t in range(len(fields)):
        for place in range(starts[t], starts[t + 1]):
            fields[t] += weights[active[place]]


@_compiled
def sparse_products(starts: Array, active: Array, width: int, values: Array, edges: Array) -> Array:
    totals = np.zeros((len(edges) - 1, width))
    for block, total in enumerate(totals):
        for t in range(edges[block], edges[block + 1]):
            value = values[t]
            for place in range(starts[t], starts[t + 1]):
                total[active[place]] += value
    return totals


@_compiled
def sparse_gram(
    starts: Array, active: Array, width: int, dense: Array, weights: Array
) -> tuple[Array, Array]:
    """Σ_t w_t x_t x_tᵀ for the sparse columns (its lower triangle), and against the dense ones."""
    gram, cross = np.zeros((width, width)), np.zeros((width, len(dense)))
    scaled = np.empty(len(dense))
    for t, weight in enumerate(weights):
        if starts[t] == starts[t + 1]:
            continue
        for k in range(len(dense)):
            scaled[k] = weight * dense[k, t]
        for place in range(starts[t], starts[t + 1]):
            j = active[place]
            for other in range(starts[t], np.uint32(place + 1)):
                gram[j, active[other]] += weight
            for k in range(len(dense)):
                cross[j, k] += scaled[k]
    return gram, cross


@_compiled
def add_sparse_quadratic(
    starts: Array, active: Array, dense: Array, square: Array, cross: Array, totals: Array
) -> None:
    """Add x_tᵀ square x_t + 2 x_tᵀ cross d_t, for each row's sparse part x and dense part d."""
    row = np.empty(len(dense))
    for t in range(len(totals)):
        if starts[t] == starts[t + 1]:
            continue
        for k in range(len(dense)):
            row[k] = dense[k, t]
        total = 0.0
        for place in range(starts[t], starts[t + 1]):
            j = active[place]
            own = square[j, j] / 2
            for other in range(starts[t], np.uint32(place)):
                own += square[j, active[other]]
            for k in range(len(dense)):
                own += cross[j, k] * row[k]
            total += own
        totals[t] += 2 * total


@_compiled
def fused_derivatives(up: Array, down: Array, field: Array, odds: Array) -> float:
    """Turn `field` into the scores and `odds`, exp(-2 |field|), into the curvatures.

    Returns the sum of |field| over the outcomes that went against their field.
    """
    against_total = 0.0
    for t in range(len(field)):
        along, against = (up[t], down[t]) if field[t] > 0 else (down[t], up[t])
        likelier = 1 / (1 + odds[t])
        score = 2 * likelier * (along * odds[t] - against)
        against_total += against * abs(field[t])
        field[t] = score if field[t] > 0 else -score
        odds[t] *= 4 * likelier * likelier * (along + against)
    return against_total


@_compiled
def dense_moments(columns: Array, means: Array, weights: Array, power: int, edges: Array) -> Array:
    """Σ_t weights_t (x_t - mean)^power, for a power of 2 or 3, between each two edges."""
    totals = np.empty((len(edges) - 1, len(columns)))
    for block in range(len(totals)):
        weight = weights[edges[block] : edges[block + 1]]
        for j, mean in enumerate(means):
            column, total = columns[j, edges[block] : edges[block + 1]], 0.0
            for t in range(len(weight)):
                x = column[t] - mean
                total += weight[t] * x * x * (x if power == 3 else 1.0)
            totals[block, j] = total
    return totals
