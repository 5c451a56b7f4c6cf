"""The pairwise model: one coupling for each pair of units, and one field for each unit."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core import limits
from spinfer.core.arrays import Array, Seed, as_spins, finite, whole
from spinfer.logistic.likelihood import log_probability
from spinfer.pairwise import enumeration, gaps

_EXACT_SAMPLES = 20  # units; beyond, enumeration takes longer than Markov chains


class Distribution(NamedTuple):
    states: Array  # (2^N, N), int8
    probability: Array


class Model:
    """N spins of ±1 with symmetric couplings J, shape (N, N), and fields h, shape (N,).

    FV's Eq. 20 with a block for each unit, and without its 1/N::

        P(s) ∝ exp(Σ_{i<j} J_ij s_i s_j + Σ_i h_i s_i)
    """

    def __init__(self, J: ArrayLike, h: ArrayLike = 0.0) -> None:
        J, h = np.atleast_2d(finite(J, "J")), finite(h, "h")
        N = len(J)
        if J.shape != (N, N) or h.shape not in ((), (N,)):
            raise ValueError(
                f"J must have shape (N, N) and h shape (N,), not {J.shape} and {h.shape}"
            )
        if max(np.abs(J).max(), np.abs(h).max()) > 1e6:
            raise ValueError("J and h must be under 1e6 in size")
        if not np.allclose(J, J.T, rtol=1e-9, atol=1e-12):
            raise ValueError("J must be symmetric: J[i, j] and J[j, i] are the same coupling")
        if J.diagonal().any():
            raise ValueError("a unit has no coupling with itself; set the diagonal of J to zero")
        self.J, self.h = (J + J.T) / 2, np.full(N, h)
        for array in (self.J, self.h):
            array.flags.writeable = False  # the distribution is computed once

    @classmethod
    def from_zero_one(cls, weights: ArrayLike, thresholds: ArrayLike) -> Model:
        """The inverse of `to_zero_one`."""
        given = cls(weights, thresholds)
        return cls(given.J / 4, given.h / 2 + given.J.sum(axis=1) / 4)

    def __repr__(self) -> str:
        return f"Pairwise model: {len(self.h):,} units, {np.count_nonzero(self.J) // 2:,} links"

    def to_zero_one(self) -> tuple[Array, Array]:
        """The weights and thresholds of the same law for answers of 0 and 1, as in IsingFit."""
        return 4 * self.J, 2 * (self.h - self.J.sum(axis=1))

    def distribution(self) -> Distribution:
        """Every state, with its exact probability."""
        probability = self._probability.copy()
        states = enumeration.spins_of(np.arange(len(probability)), len(self.h))
        return Distribution(states, probability)

    def sample(self, M: int, *, rng: Seed = None, budget: float = math.inf) -> Array:
        """M draws, shape (M, N): exact up to 20 units, and from Markov chains beyond.

        Raises ValueError if bringing the chains to equilibrium needs over `budget` multiplications.
        """
        M, N, rng = whole(M, "the number of samples"), len(self.h), np.random.default_rng(rng)
        limits.check_memory(M * (N + 24), f"a draw of {M:,} rows")
        if N <= _EXACT_SAMPLES:
            return enumeration.spins_of(rng.choice(1 << N, M, p=self._probability), N)
        from spinfer.pairwise.sampling import draw

        return draw(self.J, self.h, M, rng, budget)

    def log_pseudo_likelihood(self, answers: Any) -> Array:
        """Each answer's log-probability given the rest of its row; NaN where it is missing."""
        spins = as_spins(answers)[0]
        if spins.shape[1] != len(self.h):
            raise ValueError(f"the model has {len(self.h)} units, not {spins.shape[1]}")
        fields = gaps.fields(spins, self.J, self.h[None])
        return np.where(spins == 0, np.nan, log_probability(fields, spins))

    @cached_property
    def _probability(self) -> Array:
        enumeration.require_few(len(self.h), "use sample()")
        parameters = enumeration.pack(self.J, self.h)
        return np.exp(enumeration.log_probabilities(parameters, len(self.h)))
