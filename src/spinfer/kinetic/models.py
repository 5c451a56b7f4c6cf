"""The two models of a binary time series, and CLMT's map between their parameters.

Spins are -1 or +1 throughout, so VDAR's X is (1 + s) / 2.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core import limits
from spinfer.core.arrays import Array, Seed, as_spins, finite, listed, whole
from spinfer.kinetic.transitions import as_inputs
from spinfer.kinetic.vdar import mapping


class _Chain:
    """A Markov chain whose spins are independent of each other, given the last `lags` steps.

    With several lags, a past is those steps, oldest first, shape (lags, N).
    """

    N: int
    lags: int
    input_weights: Array

    @property
    def is_plain(self) -> bool:
        return self.lags == 1 and not self.input_weights.size

    def probability_up(self, past: ArrayLike, inputs: ArrayLike | None = None) -> Array:
        """P(s_i = +1 | past) for each spin, for one past or for a table of them."""
        pasts = self._states(past)
        if self.lags > 1:
            if pasts.shape[-2:] != (self.lags, self.N):
                raise ValueError(f"a past must hold the last {self.lags} steps, oldest first")
            pasts = pasts[..., ::-1, :].reshape(*pasts.shape[:-2], -1)
        if pasts.ndim == 2:
            return self._probability_up(pasts, self._inputs(inputs, len(pasts)))
        inputs = None if inputs is None else np.reshape(inputs, (1, -1))
        return self._probability_up(pasts[None], self._inputs(inputs, 1))[0]

    def transition_probability(
        self, present: ArrayLike, past: ArrayLike, inputs: ArrayLike | None = None
    ) -> Array:
        """P(present | past) for the whole configuration (CLMT, Eqs. 1 and 6)."""
        up = self.probability_up(past, inputs)
        return np.where(self._states(present) > 0, up, 1 - up).prod(axis=-1)

    def simulate(
        self,
        T: int,
        *,
        rng: Seed = None,
        initial: ArrayLike | None = None,
        inputs: ArrayLike | None = None,
    ) -> Array:
        """The T steps that follow `initial` (random by default), as int8 of shape (T, N).

        Row t of `inputs`, shape (T, K), acts on step t.
        """
        T, shape = whole(T, "T"), (self.lags, self.N)
        limits.check_history(T, self.N)
        limits.check_memory(T * self.N, "this simulation")
        rng = np.random.default_rng(rng)
        if initial is None:
            start = np.where(rng.random(shape) < 0.5, 1, -1).astype(np.int8)
        elif (start := self._states(initial)).size not in (self.N, self.lags * self.N):
            raise ValueError(f"initial must be one state, or one for each of {self.lags} lag(s)")
        return self._run(self._inputs(inputs, T), np.broadcast_to(start, shape), rng)

    def _states(self, values: Any) -> Array:
        rows = values
        if getattr(values, "ndim", 0) == 3:
            rows = values.reshape(-1, values.shape[-1])
        spins = as_spins(np.atleast_2d(rows))[0]
        if spins.shape[1] != self.N or not spins.all():
            raise ValueError(f"a state must hold {self.N} spins, none of them missing")
        return spins.reshape(np.shape(values) or 1)

    def _inputs(self, inputs: ArrayLike | None, T: int) -> Array:
        values, expected = as_inputs(inputs, T)[0], self.input_weights.shape[1]
        if values.shape[1] != expected:
            raise ValueError(f"the model has {expected} input(s); give inputs= a column for each")
        return values

    def _probability_up(self, pasts: Array, inputs: Array) -> Array:
        raise NotImplementedError

    def _run(self, inputs: Array, start: Array, rng: np.random.Generator) -> Array:
        raise NotImplementedError


class KIM(_Chain):
    """The kinetic Ising model (CLMT, Eq. 1), where J[i, j] is the effect of spin j on spin i::

        P(s_i = +1 | past) = (1 + tanh(h_i + Σ_j J_ij past_j)) / 2

    J of shape (lags, N, N) has a matrix for each lag, the nearest first. `input_weights`, shape
    (N, K), add Σ_k w_ik x_k to the field.
    """

    def __init__(
        self, J: ArrayLike, h: ArrayLike = 0.0, input_weights: ArrayLike | None = None
    ) -> None:
        self.J = _square(J, "J")
        self.N = self.J.shape[-1]
        self.lags = self.J.size // self.N**2
        self.h = _each(h, "h", self.N)
        self.input_weights = np.empty((self.N, 0))
        if input_weights is not None and np.size(input_weights):
            weights = finite(input_weights, "input_weights")
            if weights.ndim not in (1, 2) or len(weights) != self.N:
                raise ValueError(f"input_weights must have a row for each of {self.N} spins")
            self.input_weights = weights.reshape(self.N, -1)

    def __repr__(self) -> str:
        inputs = f", input_weights={self.input_weights!r}" if self.input_weights.size else ""
        return f"KIM(J={self.J!r}, h={self.h!r}{inputs})"

    def to_vdar(self) -> VDAR:
        """The inverse of Eq. 9, for J ≥ 0. See `largest_gap` for how far the two differ."""
        J = self.J.reshape(-1, self.N)
        if not self.is_plain:
            raise ValueError("the map is for one lag and no inputs; fit VDAR itself with fit_vdar")
        if J.min() < 0:
            i, j = np.unravel_index(J.argmin(), J.shape)
            raise ValueError(f"the map takes no negative coupling, but J[{i}, {j}] = {J[i, j]:g}")
        return VDAR(*mapping.to_vdar(J, self.h))

    def _probability_up(self, pasts: Array, inputs: Array) -> Array:
        field = pasts.astype(float) @ _side_by_side(self.J).T + self.h
        return (1 + np.tanh(field + inputs @ self.input_weights.T)) / 2

    def _run(self, inputs: Array, start: Array, rng: np.random.Generator) -> Array:
        from spinfer.kinetic._kernels import kim_simulation, lagged_simulation

        J = self.J.reshape(self.lags, self.N, self.N)
        if self.is_plain:
            return kim_simulation.simulate(J[0], self.h, len(inputs), start[0], rng)
        return lagged_simulation.simulate(J, self.h, self.input_weights, inputs, start, rng)


class VDAR(_Chain):
    """The vector discrete autoregressive process (CLMT, Eqs. 5-6 and section 4).

    With probability nu[i], spin i copies the past of a spin j, chosen with probability
    |lam[i, j]|, or its opposite if lam[i, j] is negative. Otherwise it is up with probability
    chi[i]. `lam` of shape (lags, N, N) has a matrix for each lag, the nearest first.
    """

    def __init__(self, nu: ArrayLike, lam: ArrayLike, chi: ArrayLike) -> None:
        self.lam = _square(lam, "lam")
        self.N = self.lam.shape[-1]
        self.lags, self.input_weights = self.lam.size // self.N**2, np.empty((self.N, 0))
        self.nu, self.chi = _each(nu, "nu", self.N), _each(chi, "chi", self.N)
        for name, values in (("nu", self.nu), ("chi", self.chi)):
            if values.min() < 0 or values.max() > 1:
                raise ValueError(f"{name} must hold probabilities, from 0 to 1")
        wrong = np.flatnonzero(np.abs(np.abs(_side_by_side(self.lam)).sum(axis=1) - 1) > 1e-8)
        if len(wrong):
            raise ValueError(f"each row of |lam| must sum to 1, and row {listed(wrong)} does not")

    def __repr__(self) -> str:
        return f"VDAR(nu={self.nu!r}, lam={self.lam!r}, chi={self.chi!r})"

    def to_kim(self) -> KIM:
        """Eq. 9, which matches N + 1 of the 2^N pasts. See `largest_gap` for the others."""
        if self.lags > 1 or self.lam.min() < 0:
            raise ValueError("the map is for one lag and lam ≥ 0; fit the KIM to a simulation")
        floor = (1 - self.nu) * self.chi
        certain = np.flatnonzero((floor == 0) | (self.chi == 1))
        if len(certain):
            raise ValueError(
                f"spin {listed(certain)} (counting from 0) is certain after some pasts, which takes"
                " an infinite coupling; the map needs nu < 1 and 0 < chi < 1"
            )
        return KIM(*mapping.to_kim(_side_by_side(self.lam) * self.nu[:, None], floor))

    def _probability_up(self, pasts: Array, inputs: Array) -> Array:
        return copying_probability(self.nu, self.lam, self.chi, pasts)

    def _run(self, inputs: Array, start: Array, rng: np.random.Generator) -> Array:
        from spinfer.kinetic._kernels.vdar_simulation import simulate

        return simulate(self.nu, _side_by_side(self.lam), self.chi, len(inputs), start, rng)


def copying_probability(nu: Array, lam: Array, chi: Array, pasts: Array) -> Array:
    """VDAR's P(s_i = +1 | past) (CLMT, Eq. 6). A spin with NaN parameters gets NaN."""
    lam = _side_by_side(lam)
    copied = (pasts > 0).astype(float) @ lam.T - np.minimum(lam, 0).sum(axis=1)
    return nu * copied + (1 - nu) * chi


def _side_by_side(by_lag: Array) -> Array:
    """One column for each source at each lag."""
    return by_lag if by_lag.ndim == 2 else np.hstack(list(by_lag))


def _square(values: ArrayLike, name: str) -> Array:
    matrix = np.atleast_2d(finite(values, name))
    if matrix.ndim > 3 or matrix.shape[-2] != matrix.shape[-1]:
        raise ValueError(
            f"{name} must be a square matrix, or one for each lag, not shape {matrix.shape}"
        )
    return np.ascontiguousarray(matrix)


def _each(values: ArrayLike, name: str, N: int) -> Array:
    vector = finite(values, name)
    if vector.shape not in ((), (N,)):
        raise ValueError(f"{name} must be one number or {N} of them, not shape {vector.shape}")
    return np.full(N, vector)
