"""The two models of a binary time series, and CLMT's map between their parameters.

Spins are -1 or +1 throughout, so VDAR's X is (1 + s) / 2.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core import limits
from spinfer.core.arrays import Array, Seed, as_spins, finite, listed, whole
from spinfer.kinetic import mapping


class _Chain:
    """A Markov chain whose spins are independent of each other, given the previous step."""

    N: int

    def probability_up(self, past: ArrayLike) -> Array:
        """P(s_i = +1 | past) for each spin, for one past or for a table of them."""
        return self._probability_up(self._states(past))

    def transition_probability(self, present: ArrayLike, past: ArrayLike) -> Array:
        """P(present | past) for the whole configuration (CLMT, Eqs. 1 and 6)."""
        up = self.probability_up(past)
        return np.where(self._states(present) > 0, up, 1 - up).prod(axis=-1)

    def simulate(self, T: int, *, rng: Seed = None, initial: ArrayLike | None = None) -> Array:
        """The T steps that follow `initial` (random by default), as int8 of shape (T, N)."""
        T = whole(T, "T")
        limits.check_history(T, self.N)
        rng = np.random.default_rng(rng)
        start = np.where(rng.random(self.N) < 0.5, 1, -1) if initial is None else initial
        return self._run(T, self._states(start).reshape(self.N), rng)

    def _states(self, values: Any) -> Array:
        spins = as_spins(np.atleast_2d(values))[0]
        if spins.shape[1] != self.N or not spins.all():
            raise ValueError(f"a state must hold {self.N} spins, none of them missing")
        return spins if np.ndim(values) == 2 else spins[0]

    def _probability_up(self, past: Array) -> Array:
        raise NotImplementedError

    def _run(self, T: int, start: Array, rng: np.random.Generator) -> Array:
        raise NotImplementedError


class KIM(_Chain):
    """The kinetic Ising model (CLMT, Eq. 1), where J[i, j] is the effect of spin j on spin i::

    P(s_i = +1 | past) = (1 + tanh(h_i + Σ_j J_ij past_j)) / 2
    """

    def __init__(self, J: ArrayLike, h: ArrayLike = 0.0) -> None:
        self.J = _square(J, "J")
        self.N = len(self.J)
        self.h = _each(h, "h", self.N)

    def __repr__(self) -> str:
        return f"KIM(J={self.J!r}, h={self.h!r})"

    def to_vdar(self) -> "VDAR":
        """The inverse of Eq. 9, for J ≥ 0. See `largest_gap` for how far the two differ."""
        if self.J.min() < 0:
            i, j = np.unravel_index(self.J.argmin(), self.J.shape)
            raise ValueError(f"VDAR has no negative couplings, but J[{i}, {j}] = {self.J[i, j]:g}")
        return VDAR(*mapping.to_vdar(self.J, self.h))

    def _probability_up(self, past: Array) -> Array:
        return (1 + np.tanh(past.astype(float) @ self.J.T + self.h)) / 2

    def _run(self, T: int, start: Array, rng: np.random.Generator) -> Array:
        from spinfer.kinetic.kim_simulation import simulate

        return simulate(self.J, self.h, T, start, rng)


class VDAR(_Chain):
    """The vector discrete autoregressive process of order one (CLMT, Eqs. 5-6).

    With probability nu[i], spin i copies the past of a spin j, chosen with probability
    lam[i, j]. Otherwise it is up with probability chi[i].
    """

    def __init__(self, nu: ArrayLike, lam: ArrayLike, chi: ArrayLike) -> None:
        self.lam = _square(lam, "lam")
        self.N = len(self.lam)
        self.nu, self.chi = _each(nu, "nu", self.N), _each(chi, "chi", self.N)
        for name, values in (("nu", self.nu), ("lam", self.lam), ("chi", self.chi)):
            if values.min() < 0 or values.max() > 1:
                raise ValueError(f"{name} must hold probabilities, from 0 to 1")
        wrong = np.flatnonzero(np.abs(self.lam.sum(axis=1) - 1) > 1e-8)
        if len(wrong):
            raise ValueError(f"each row of lam must sum to 1, and row {listed(wrong)} does not")

    def __repr__(self) -> str:
        return f"VDAR(nu={self.nu!r}, lam={self.lam!r}, chi={self.chi!r})"

    def to_kim(self) -> KIM:
        """Eq. 9, which matches N + 1 of the 2^N pasts. See `largest_gap` for the others."""
        floor = (1 - self.nu) * self.chi
        certain = np.flatnonzero((floor == 0) | (self.chi == 1))
        if len(certain):
            raise ValueError(
                f"spin {listed(certain)} is certain after some pasts, which takes an infinite"
                " coupling; the map needs nu < 1 and 0 < chi < 1"
            )
        return KIM(*mapping.to_kim(self.lam * self.nu[:, None], floor))

    def _probability_up(self, past: Array) -> Array:
        return copying_probability(self.nu, self.lam, self.chi, past)

    def _run(self, T: int, start: Array, rng: np.random.Generator) -> Array:
        from spinfer.kinetic.vdar_simulation import simulate

        return simulate(self.nu, self.lam, self.chi, T, start, rng)


def copying_probability(nu: Array, lam: Array, chi: Array, past: Array) -> Array:
    """VDAR's P(s_i = +1 | past) (CLMT, Eq. 6). A spin with NaN parameters gets NaN."""
    return nu * ((past > 0).astype(float) @ lam.T) + (1 - nu) * chi


def _square(values: ArrayLike, name: str) -> Array:
    matrix = np.atleast_2d(finite(values, name))
    if matrix.shape != (len(matrix),) * 2:
        raise ValueError(f"{name} must be a square matrix, not shape {matrix.shape}")
    return np.ascontiguousarray(matrix)


def _each(values: ArrayLike, name: str, N: int) -> Array:
    vector = finite(values, name)
    if vector.shape not in ((), (N,)):
        raise ValueError(f"{name} must be one number or {N} of them, not shape {vector.shape}")
    return np.full(N, vector)
