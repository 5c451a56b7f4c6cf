"""A design's numbers: sparse columns of spins, then dense ones, of which the last is constant."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import stop_if_interrupted
from spinfer.logistic import _kernels, bits

SPIKE = 2.0  # a sparse column holds s + 1, so that its weight is that of the spin s itself
_MANY_SPINS, _MANY_ROWS = 300, 2000  # from which counting bits is faster than multiplying


class Matrix:
    """`dense` has shape (columns, rows), in int8 or floats. `sparse` is a SciPy CSR array of shape
    (rows, columns), with sorted indices and an entry wherever a spin is up.
    """

    def __init__(self, dense: Array, sparse: Any = None) -> None:
        self._parts, self.sparse = [dense], sparse
        self.sparse_width = 0 if sparse is None else sparse.shape[1]
        self.rows, self.width = dense.shape[1], self.sparse_width + len(dense)
        if sparse is not None:  # unsigned, so that Numba need not allow for negative indices
            self._starts, self._columns = (
                each.astype(np.int32, copy=False).view(np.uint32)
                for each in (sparse.indptr, sparse.indices)
            )
            self._rows = np.arange(self.rows, dtype=np.uint32).repeat(np.diff(sparse.indptr))

    @cached_property
    def dense(self) -> Array:
        return self._parts[0] if len(self._parts) == 1 else np.vstack(self._parts)

    @property
    def gram_cost(self) -> float:
        """In multiplications by BLAS, ten of which take as long as one scattered addition."""
        active = self.sparse.nnz / self.rows if self.sparse_width else 0
        return self.rows * (len(self.dense) ** 2 + 10 * active**2) + self.width**3

    def using(self, columns: Array) -> Matrix:
        """Only the marked columns."""
        sparse, dense = np.split(columns, [self.sparse_width])
        if not sparse.any():
            return Matrix(self.dense[dense])
        return Matrix(self.dense[dense], self.sparse if sparse.all() else self.sparse[:, sparse])

    def extended(self, columns: Array) -> Matrix:
        """With more dense columns before the constant, in a part of their own: spins stay bytes."""
        wider, (*earlier, last) = copy(self), self._parts
        vars(wider).pop("dense", None)
        wider._parts = [*earlier, last[:-1], np.ascontiguousarray(columns), last[-1:]]
        wider.width += len(columns)
        return wider

    def column(self, j: int) -> Array:
        return self.fields(np.eye(1, self.width, j)[0])

    def fields(self, weights: Array, precision: Any = np.float64) -> Array:
        """X w."""
        fields, weights = np.zeros(self.rows, precision), weights.astype(precision)
        for part, own in self._beside_parts(weights):
            _kernels.add_dense_fields(fields, part, own)
        if self.sparse_width:
            _kernels.add_gathered(fields, self._rows, SPIKE * weights, self._columns)
        return fields

    def products(self, values: Array) -> Array:
        """Xᵀ v."""
        return self.block_products(values, np.array([0, self.rows]))[0]

    def block_products(self, values: Array, edges: Array) -> Array:
        """Xᵀ v over the rows between each two edges, one row a block."""
        dense = [_kernels.dense_products(part, values, edges) for part in self._parts]
        return np.concatenate([SPIKE * self._sums_at_spikes(values, edges), *dense], axis=1)

    def premultiplied(self, left: Any) -> Array:
        """A sparse array, with a column for each row, times X."""
        dense = left @ self.dense.T
        if not self.sparse_width:
            return np.asarray(dense)
        return np.hstack([SPIKE * (left @ self.sparse).toarray(), dense])

    def gram(self, weights: Array, precision: Any = np.float64) -> Array:
        """Xᵀ diag(weights) X. In single precision, the weights may be rounded as in `bits`."""
        spins = self._parts[0]
        large = len(spins) >= _MANY_SPINS and self.rows >= _MANY_ROWS and not self.sparse_width
        if large and precision == np.float32 and spins.dtype == np.int8 and spins.all():
            return self._gram_by_bits(weights)
        roots, dense = np.sqrt(weights).astype(precision), np.zeros((len(self.dense),) * 2)
        for rows in self._runs():
            scaled = np.multiply(self.dense[:, rows], roots[rows], dtype=precision)
            dense += scaled @ scaled.T
        if not self.sparse_width:
            return dense
        lower, cross = _kernels.sparse_gram(
            self._starts, self._columns, self.sparse_width, self.dense, weights
        )
        square = SPIKE**2 * (lower + np.tril(lower, -1).T)
        return np.block([[square, SPIKE * cross], [SPIKE * cross.T, dense]])

    def quadratic(self, form: Array, precision: Any = np.float64) -> Array:
        """x_tᵀ form x_t for each row, of a symmetric form."""
        k, totals = self.sparse_width, np.empty(self.rows)
        dense = form[k:, k:].astype(precision)
        for rows in self._runs():
            block = self.dense[:, rows].astype(precision, copy=False)
            totals[rows] = np.einsum("jt,jt->t", dense @ block, block)
        if k:
            square, cross = SPIKE**2 * form[:k, :k], SPIKE * form[:k, k:]
            _kernels.add_sparse_quadratic(
                self._starts, self._columns, self.dense, square, cross, totals
            )
        return totals

    def ranges(self, rows: Array) -> tuple[Array, Array]:
        """Each column's least and greatest value in the marked rows."""
        low, high = _kernels.dense_ranges(self.dense, rows)
        if not self.sparse_width:
            return low, high
        spikes = self.products(rows.astype(float))[: self.sparse_width] / SPIKE
        return np.r_[SPIKE * (spikes == rows.sum()), low], np.r_[SPIKE * (spikes > 0), high]

    def spread(self, weights: Array) -> tuple[Array, Array]:
        """Each column's weighted mean, and Σ_t weights_t (x_t - mean)²."""
        products, k = self.products(weights), self.sparse_width
        means = products / max(products[-1], 1e-300)
        [dense] = self._dense_moments(means, weights, 2, np.array([0, self.rows]))
        return means, np.r_[products[:k] * (SPIKE - means[:k]), dense]

    def block_moments(self, means: Array, weights: Array, power: int, edges: Array) -> Array:
        """Σ_t weights_t (x_t - mean)^power, for a power of 2 or 3, like `block_products`."""
        up, centres = self._sums_at_spikes(weights, edges), means[: self.sparse_width]
        down = np.add.reduceat(weights, edges[:-1])[:, None] - up
        sparse = up * (SPIKE - centres) ** power + down * (-centres) ** power
        return np.hstack([sparse, self._dense_moments(means, weights, power, edges)])

    def _dense_moments(self, means: Array, weights: Array, power: int, edges: Array) -> Array:
        parts = self._beside_parts(means)
        return np.hstack([_kernels.dense_moments(*each, weights, power, edges) for each in parts])

    def _gram_by_bits(self, weights: Array) -> Array:
        spins, *others = self._parts
        gram, k = np.empty((self.width, self.width)), len(spins)
        gram[:k, :k], weights = bits.spin_gram(spins, weights)
        for j, column in enumerate(chain(*others), k):
            gram[j] = gram[:, j] = self.products((weights * column).astype(np.float32))
        return gram

    def _beside_parts(self, values: Array) -> Iterator[tuple[Array, Array]]:
        """Each dense part, with its share of these values for all the columns."""
        first = self.sparse_width
        for part in self._parts:
            yield part, values[first : first + len(part)]
            first += len(part)

    def _sums_at_spikes(self, values: Array, edges: Array) -> Array:
        totals = np.zeros((len(edges) - 1, self.sparse_width))
        if self.sparse_width:
            for total, (first, end) in zip(totals, pairwise(self._starts[edges]), strict=True):
                _kernels.add_gathered(
                    total, self._columns[first:end], values, self._rows[first:end]
                )
        return totals

    def _runs(self) -> Iterator[slice]:
        """Short enough for a float copy to stay in cache, and long beside the Gram matrix."""
        size = max(65_536 // len(self.dense), 1024, 4 * len(self.dense))
        for first in range(0, self.rows, size):
            stop_if_interrupted()
            yield slice(first, first + size)
