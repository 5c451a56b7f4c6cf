"""Inner loops over a dense block, stored by column, and a sparse one, stored by row (CSR)."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.core.odds import odds_of

_compiled = kernel(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
_RUN = 4096  # rows at a time, so that their fields stay in cache
_ATANH = tuple(np.float32(1 / n) for n in range(13, 0, -2))  # its series


@_compiled
def add_dense_fields(fields: Array, columns: Array, weights: Array) -> None:
    """Add `weights @ columns`, without the float copy of the columns that NumPy would make."""
    real = fields.dtype.type
    for first in range(0, len(fields), _RUN):
        field = fields[first : first + _RUN]
        for j, weight in enumerate(weights):
            if weight:
                column = columns[j, first : first + _RUN]
                for t in range(len(field)):
                    field[t] += real(weight) * real(column[t])


@_compiled
def dense_products(columns: Array, values: Array, edges: Array) -> Array:
    """`columns @ values` over the rows between each two edges, in the precision of `values`."""
    totals, real = np.zeros((len(edges) - 1, len(columns))), values.dtype.type
    for block in range(len(totals)):
        for first in range(edges[block], edges[block + 1], _RUN):
            last = min(first + _RUN, edges[block + 1])
            value = values[first:last]
            for j in range(len(columns)):
                column, total = columns[j, first:last], real(0)
                for t in range(len(value)):
                    total += real(column[t]) * value[t]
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
def add_gathered(totals: Array, places: Array, values: Array, chosen: Array) -> None:
    """`np.add.at(totals, places, values[chosen])`: a sparse matrix times a vector.

    Neighbouring entries often add to one place, and would wait for each other. So four distant
    parts of the list are worked through side by side.
    """
    quarter = len(places) // 4
    for first in range(quarter):
        for part in range(4):
            entry = np.uint64(first + part * quarter)
            totals[places[entry]] += values[chosen[entry]]
    for left in range(4 * quarter, len(places)):
        totals[places[left]] += values[chosen[left]]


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


@kernel(nogil=True, fastmath={"contract"})  # its sums are too short to gain from vectors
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
        ups, downs, own, ratio = up[t], down[t], field[t], odds[t]  # read first, to be vectorized
        along, against = ups if own > 0 else downs, downs if own > 0 else ups
        likelier = 1 / (1 + ratio)
        score = 2 * likelier * (along * ratio - against)
        against_total += against * abs(own)
        field[t] = score if own > 0 else -score
        odds[t] = 4 * ratio * likelier * likelier * (ups + downs)
    return against_total


@kernel(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nnan", "nsz"})
def respond(field: Array, up: Array, down: Array, score: Array, curvature: Array) -> float:
    """The log-likelihood in single precision. Fills in each row's score and curvature."""
    one, two, total = np.float32(1), np.float32(2), np.float32(0)
    for t in range(len(field)):
        size, odds = abs(field[t]), odds_of(field[t])
        unlikely, z, series = one / (one + odds), one / (one + two * odds), np.float32(0)
        for term in _ATANH:  # log(1 + 1 / odds) = 2 atanh(z)
            series = series * z * z + term
        seen, against = up[t] + down[t], down[t] if field[t] > 0 else up[t]
        total -= two * (seen * z * series + against * size)
        excess = two * (seen * unlikely - against)
        score[t] = excess if field[t] > 0 else -excess
        curvature[t] = two * two * seen * unlikely * (one - unlikely)
    return float(total)


@_compiled
def dense_moments(columns: Array, means: Array, weights: Array, power: int, edges: Array) -> Array:
    """Σ_t weights_t (x_t - mean)^power, for a power of 2 or 3, between each two edges."""
    totals, real = np.empty((len(edges) - 1, len(columns))), weights.dtype.type
    for block in range(len(totals)):
        weight = weights[edges[block] : edges[block + 1]]
        for j, mean in enumerate(means):
            column, total = columns[j, edges[block] : edges[block + 1]], real(0)
            for t in range(len(weight)):
                x = real(column[t]) - real(mean)
                total += weight[t] * x * x * (x if power == 3 else real(1))
            totals[block, j] = total
    return totals
