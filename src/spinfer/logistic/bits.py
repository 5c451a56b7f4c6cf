"""The weighted Gram matrix of many spins, by counting the rows in which each two differ.

Rows of nearly equal weight are packed into the same 64-bit words, and get their mean weight. That
moves no weight by more than 6%, and a variance that rests on n rows by about 2% over √n.
"""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.instructions import popcount
from spinfer.core.kernels import kernel

_GRADES = 12  # of weight, for each doubling


def spin_gram(spins: Array, weights: Array) -> tuple[Array, Array]:
    """Σ_t w_t s_t s_tᵀ for spins of shape (columns, rows), and the weights w that it used."""
    logs = np.floor(_GRADES * np.log2(weights.clip(1e-30)))
    _, grade, sizes = np.unique(logs, return_inverse=True, return_counts=True)
    means, order = np.bincount(grade, weights) / sizes, np.argsort(grade, kind="stable")
    place_in_grade = np.arange(len(order)) - (sizes.cumsum() - sizes).repeat(sizes)
    firsts = np.flatnonzero(place_in_grade % 64 == 0)
    words = _packed(spins, order.astype(np.uint64), np.append(firsts, len(order)))
    return weights.sum() - 2 * _differences(words, means[grade[order[firsts]]]), means[grade]


@kernel(nogil=True)
def _packed(spins: Array, order: Array, edges: Array) -> Array:
    """For each column, a word for the rows of `order` between each two edges."""
    words = np.empty((len(spins), len(edges) - 1), np.uint64)
    for j, column in enumerate(spins):
        for w in range(len(edges) - 1):
            word = np.uint64(0)
            for place in range(np.uint64(edges[w]), np.uint64(edges[w + 1])):
                word += word + np.uint64(column[order[place]] > 0)
            words[j, w] = word
    return words


@kernel(nogil=True, fastmath=True)
def _differences(words: Array, weights: Array) -> Array:
    """For each two columns, the bits in which they differ, each with the weight of its word."""
    totals = np.zeros((len(words), len(words)))
    for i in range(len(words)):
        for j in range(i):
            total = 0.0
            for w in range(len(weights)):
                total += weights[w] * np.int32(popcount(words[i, w] ^ words[j, w]))
            totals[i, j] = totals[j, i] = total
    return totals
