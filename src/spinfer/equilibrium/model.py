"""The multi-species mean-field model. Curie-Weiss is its case of one group."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core import limits
from spinfer.core.arrays import Array, Seed, finite, whole
from spinfer.equilibrium.lattice import LatticeDistribution, enumerate_states
from spinfer.equilibrium.solutions import Solution, solve


def group_sizes(sizes: ArrayLike) -> Array:
    counts = np.atleast_1d(finite(sizes, "sizes"))
    if counts.ndim != 1 or (counts % 1).any() or counts.min() < 1 or counts.max() > 1e12:
        raise ValueError(f"sizes must be one whole number from 1 to 1e12 a group, not {sizes!r}")
    if len(counts) > limits.GROUPS:
        raise ValueError(f"{len(counts)} groups are past the limit of {limits.GROUPS}; merge some")
    return counts.astype(np.int64)


def are_counts(present: Array, sizes: Array) -> bool:
    """Whether each is a whole number from 0 to its group's size."""
    return bool(((present % 1 == 0) & (present >= 0) & (present <= sizes)).all())


class Model:
    """k groups of spins with couplings J, shape (k, k), and fields h, shape (k,).

    FV, Eq. 21, with α_l = sizes_l / N and m_l the mean spin of group l::

        H = -N (½ Σ α_l α_r J_lr m_l m_r + Σ α_l h_l m_l)
    """

    def __init__(self, J: ArrayLike, h: ArrayLike, sizes: ArrayLike) -> None:
        self.sizes = group_sizes(sizes)
        k = len(self.sizes)
        J, h = np.atleast_2d(finite(J, "J")), finite(h, "h")
        if J.shape != (k, k) or h.shape not in ((), (k,)):
            raise ValueError(
                f"for {k} group size(s), J must have shape ({k}, {k}) and h shape ({k},),"
                f" not {J.shape} and {h.shape}"
            )
        if max(np.abs(J).max(), np.abs(h).max()) > 1e12:
            raise ValueError("J and h must be under 1e12 in size")
        if not np.allclose(J, J.T, rtol=1e-9, atol=1e-12):
            raise ValueError("J must be symmetric: J[l, r] and J[r, l] are the same coupling")
        self.J, self.h = (J + J.T) / 2, np.full(k, h)
        for array in (self.J, self.h, self.sizes):
            array.flags.writeable = False  # the distribution is computed once

    def __repr__(self) -> str:
        return f"Model(J={self.J.tolist()}, h={self.h.tolist()}, sizes={self.sizes.tolist()})"

    def distribution(self, present: ArrayLike | None = None) -> LatticeDistribution:
        """The exact distribution of m. `present` counts each group's spins if some are absent."""
        counts = self.sizes if present is None else np.atleast_1d(finite(present, "present"))
        if counts.shape != self.sizes.shape or not are_counts(counts, self.sizes):
            raise ValueError("present must be one count a group, from 0 to the group's size")
        return enumerate_states(self.J, self.h, self.sizes, counts.astype(int))[0]

    def sample(self, M: int, *, rng: Seed = None) -> Array:
        """M exact, independent draws of the magnetizations, shape (M, k)."""
        M = whole(M, "the number of samples")
        if M * len(self.sizes) > limits.DRAWS:
            raise ValueError(f"{M:,} samples are past the limit of {limits.DRAWS:,} values")
        uniform = np.random.default_rng(rng).random(M) * self._cumulative[-1]
        flat = self._cumulative.searchsorted(uniform, side="right")
        up = np.column_stack(np.unravel_index(flat, tuple(self.sizes + 1)))
        return (2 * up - self.sizes) / self.sizes

    def solutions(self) -> list[Solution]:
        """The solutions of the mean-field equations (FV, Eqs. 4 and 22), the most stable first."""
        return solve(self.J, self.h, self.sizes / self.sizes.sum())

    @cached_property
    def _cumulative(self) -> Array:
        probability = self.distribution().probability.ravel()
        return np.cumsum(probability, out=probability)
