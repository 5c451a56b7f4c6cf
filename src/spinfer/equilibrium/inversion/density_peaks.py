"""Density-peak clustering (Rodriguez & Laio, Science 344, 1492) on a lattice of values."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.equilibrium.histogram import Histogram, merge

FEWEST = 5  # samples in a cluster
_MOST_CELLS = 10_000
_MOST_EXTENT = 100_000


def find_clusters(data: Histogram, width: float | None = None) -> Array:
    """A label for each distinct value. With σ² the total variance of m:

    1. A value's density is Σ count exp(-(distance / width)²), where the width is by default
       the larger of 0.3 σ and one lattice step.
    2. The densest value is a centre. So is one whose nearest denser value is beyond both σ
       and two steps, if its density is at least 5 or that distance exceeds 3 σ.
    3. Every other value joins its nearest denser one.
    """
    cells, counts, which, steps = _coarsen(data)
    sigma = np.sqrt(data.moments()[1].trace())
    width = width or max(0.3 * sigma, steps.max())
    factors = np.exp(-((np.outer(steps, np.arange(cells.max() + 1)) / width) ** 2))
    density = _density(np.ascontiguousarray(cells.T, dtype=np.uint32), counts, factors)

    order = np.argsort(-density, kind="stable")
    nearest, distance = _nearest_denser(np.ascontiguousarray((cells[order] * steps).T))
    dense = density[order] >= (FEWEST if data.counted else 0)
    apart = distance > max(sigma, 2 * steps.max()) * (1 + 1e-9)
    centre = apart & (dense | (distance > 3 * sigma))
    root = np.where(centre, np.arange(len(order)), nearest)
    while not centre[root].all():
        root = root[root]
    return root[np.argsort(order)][which]


def _coarsen(data: Histogram) -> tuple[Array, Array, Array, Array]:
    """Merge neighbouring lattice points until comparing every pair is cheap.

    Only the labels come from the merged cells: each cluster's moments stay exact.
    """
    cells, counts = (data.sums - data.sums.min(axis=0)) // 2, data.weights
    which, steps = np.arange(len(cells)), 2 / data.sizes
    while len(cells) > _MOST_CELLS or cells.max() > _MOST_EXTENT:
        merging = np.where(steps < 1.5 * steps.min(), 2, 1)  # the finest axes are halved
        cells, counts, merged = merge(cells // merging, counts)
        which, steps = merged[which], steps * merging
    return cells, counts, which, steps


@kernel(fastmath={"reassoc", "contract"})
def _density(cells: Array, counts: Array, factors: Array) -> Array:
    # The Gaussian is a product over the axes, so each factor is looked up.
    k, n = cells.shape
    density = np.empty(n)
    overlap = np.empty(n)
    for i in range(n):
        for axis in range(k):
            along, table, here = cells[axis], factors[axis], cells[axis, i]
            for j in range(i):
                factor = table[max(along[j], here) - min(along[j], here)]
                overlap[j] = factor if axis == 0 else overlap[j] * factor
        total = count = counts[i]
        for j in range(i):
            total += overlap[j] * counts[j]
            density[j] += overlap[j] * count
        density[i] = total
    return density


@kernel()
def _nearest_denser(points: Array) -> tuple[Array, Array]:
    """For points in order of falling density, the nearest earlier one and its distance."""
    k, n = points.shape
    nearest, best = np.zeros(n, np.int64), np.full(n, np.inf)
    squared = np.empty(n)
    for i in range(n - 1):
        later = n - i - 1
        for axis in range(k):
            along, here = points[axis, i + 1 :], points[axis, i]
            for j in range(later):
                squared[j] = (along[j] - here) ** 2 + (squared[j] if axis else 0.0)
        shortest, source = best[i + 1 :], nearest[i + 1 :]
        for j in range(later):
            closer = squared[j] < shortest[j] * (1 - 1e-9)  # a tie goes to the denser point
            shortest[j] = squared[j] if closer else shortest[j]
            source[j] = i if closer else source[j]
    return nearest, np.sqrt(best)
