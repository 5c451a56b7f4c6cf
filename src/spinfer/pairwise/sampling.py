"""Draws from a model that is too large to enumerate.

Many Gibbs chains run side by side. Where they fail to forget their starts, as in an ordered model,
each becomes a ladder of temperatures whose neighbours swap: non-reversible parallel tempering
(Syed, Bouchard-Côté, Deligiannidis & Doucet, 2022).
"""

import math

import numpy as np
import scipy.linalg  # noqa: F401  (the BLAS of compiled products, which one_thread must see)
from scipy import sparse

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel
from spinfer.core.odds import odds_of
from spinfer.core.threads import one_thread
from spinfer.progress import track

_CHAINS = 128
_LADDERS = 16
_BLOCK = 24  # spins whose fields come from one matrix product
_RECORDS = 48  # of each chain, in one trial of its memory
_FORGOTTEN = math.exp(-2)  # an autocorrelation
_PLAIN_SPACINGS = (1, 4, 16)  # sweeps between records; tempering is cheaper than any more
_TEMPERED_SPACINGS = (4, 16, 64, 256)


def draw(J: Array, h: Array, M: int, rng: np.random.Generator, budget: float = math.inf) -> Array:
    """M draws, unless a trial of tempering would cost over `budget` multiplications."""
    with one_thread():
        chains, gap = mixing_chains(J, h, rng, budget)
        return chains.record(-(-M // chains.count), gap).reshape(-1, len(h))[:M]


def mixing_chains(
    J: Array, h: Array, rng: np.random.Generator, budget: float = math.inf
) -> tuple[Chains, int]:
    """Chains in equilibrium, and the sweeps that they need between independent draws."""
    chains = Chains(J, h, np.ones(1), _CHAINS, rng)
    for spacing in _PLAIN_SPACINGS:
        if lag := chains.memory(spacing):
            return chains, 2 * lag  # which leaves an autocorrelation of 2%
    betas = _ladder(J, h, rng)
    chains = Chains(J, h, betas, _LADDERS, rng)
    for spacing in _TEMPERED_SPACINGS:
        if spacing * _RECORDS * _CHAINS * len(betas) * np.count_nonzero(J) > budget:
            raise ValueError("the model is large and ordered, so drawing from it would take long")
        if lag := chains.memory(spacing):
            return chains, 4 * lag  # a ladder's memory has a longer tail
    raise ValueError(
        "the model is too strongly coupled to sample: even with tempering, chains stay in the"
        " state where they began; use weaker couplings or fewer units"
    )


def _ladder(J: Array, h: Array, rng: np.random.Generator) -> Array:
    """Inverse temperatures from 1 to 0, spaced so that about a third of all swaps are refused."""
    scale = max(np.abs(J).sum(axis=1).max() + np.abs(h).max(), 1)
    betas = np.r_[np.geomspace(1, 0.1 / scale, 15), 0]
    for _ in range(3):
        chains = Chains(J, h, betas, _LADDERS // 2, rng)
        chains.advance(40)
        barrier = np.r_[0, np.cumsum(chains.advance(80) + 1e-3)]
        rungs = max(math.ceil(3 * barrier[-1]), 3) + 1
        betas = np.interp(np.linspace(0, barrier[-1], rungs), barrier, betas)
    return betas


class Chains:
    """`count` ladders of replicas. A replica is a column of `spins`, and keeps it when it swaps."""

    def __init__(
        self, J: Array, h: Array, betas: Array, count: int, rng: np.random.Generator
    ) -> None:
        self.count, self._betas, self._rng = count, betas, rng
        self._couplings, self._h = _split(J), h.astype(np.float32)
        self._replicas = rng.permutation(len(betas) * count).reshape(len(betas), count)
        self._spins = _starts(J, self._replicas.size, rng)
        self._exponent = (self._spins * (J @ self._spins / 2 + h[:, None])).sum(axis=0)
        self._generators = rng.integers(2**32, size=(4, self._replicas.size), dtype=np.uint32)
        self._sweeps = 0

    def advance(self, sweeps: int) -> Array:
        """Returns the share of swaps refused between each two neighbouring temperatures."""
        refused = np.zeros(len(self._betas) - 1)
        beta = np.empty(self._replicas.size, np.float32)
        for _ in range(sweeps):
            beta[self._replicas] = self._betas[:, None]
            _sweep(self._couplings, self._h, beta, self._generators, self._spins, self._exponent)
            self._sweeps += 1
            if len(refused):
                chance = self._rng.random(self._replicas.shape)
                first = self._sweeps % 2
                refused += _swap(self._replicas, self._betas, self._exponent, chance, first)
        return refused / (sweeps * self.count)

    def record(self, times: int, spacing: int) -> Array:
        """The states at β = 1, shape (times, count, N)."""
        states = np.empty((times, self.count, len(self._h)), np.int8)
        for time in track(range(times), "sampling"):
            self.advance(spacing)
            states[time] = self._spins.take(self._replicas[0], axis=1).T
        return states

    def memory(self, spacing: int) -> int | None:
        """The sweeps after which every spin and each leading mode is forgotten, if they are few.

        Means are taken over all the chains, so one that is stuck apart never forgets.
        """
        times = _RECORDS * max(_CHAINS // (2 * self.count), 1)
        self.advance(spacing * times // 3)
        values = self.record(times, spacing).astype(np.float32)
        values -= values.mean(axis=(0, 1))
        flat = values.reshape(-1, len(self._h))
        modes = flat[:: len(flat) // 8].T
        for _ in range(4):
            modes = np.linalg.qr(flat.T @ (flat @ modes))[0]
        values = np.concatenate([values, values @ modes], axis=2)
        # The floor keeps a spin that flipped once or twice from deciding.
        variance = np.einsum("tci,tci->i", values, values) / len(flat) + 0.01
        for lag in range(1, 9):
            products = np.einsum("tci,tci->i", values[lag:], values[:-lag])
            if (products / ((times - lag) * self.count) < _FORGOTTEN * variance).all():
                return lag * spacing
        return None


def _starts(J: Array, count: int, rng: np.random.Generator) -> Array:
    """Random states, and ordered ones that would show up a trap: aligned, or along J's modes."""
    spins = rng.standard_normal((J.shape[0], count), np.float32)
    modes, shift = spins[:, : count // 2], np.linalg.norm(J, axis=1).max() + 1e-9
    for _ in range(10):
        modes += J @ modes / shift
        modes /= np.abs(modes).max(axis=0)
    spins[:, : count // 8], spins[:, : count // 16] = 1, -1
    return np.where(spins > 0, np.float32(1), np.float32(-1))


def _split(J: Array) -> tuple[Array, Array, Array, Array]:
    """J as a dense part, which acts on a whole block of spins at once, and a sparse rest (CSR).

    The rest holds the couplings to earlier spins of the same block, or all of a sparse J.
    """
    J, unit = J.astype(np.float32), np.arange(len(J))
    if np.count_nonzero(J) < J.size / 4:
        dense, rest = J[:0], sparse.csr_array(J)
    else:
        earlier = np.tril(unit[:, None] // _BLOCK == unit // _BLOCK)
        dense, rest = J * ~earlier, sparse.csr_array(J * earlier)
    return dense, rest.indptr, rest.indices, rest.data


@kernel(nogil=True, fastmath={"reassoc", "contract", "nnan", "nsz"})
def _sweep(
    couplings: tuple[Array, ...],
    h: Array,
    beta: Array,
    generators: Array,
    spins: Array,
    exponent: Array,
) -> None:
    """Redraw each spin in turn. The inner loops run across replicas, and so are vectorized."""
    dense, first, source, J = couplings
    one, replicas = np.float32(1), spins.shape[1]
    thresholds, change = np.empty((_BLOCK, replicas), np.uint32), np.zeros(replicas, np.float32)
    for i in range(len(h)):
        if i % _BLOCK == 0:
            _fill_with_bits(generators, thresholds[: len(h) - i])
            if len(dense):
                fields = dense[i : i + _BLOCK] @ spins
            else:
                fields = np.zeros((_BLOCK, replicas), np.float32)
        field, own = fields[i % _BLOCK], spins[i]
        rest = first[i + 1] - (first[i + 1] - first[i]) % 4
        for k in range(first[i], rest, 4):  # four at a time, to read and write the field less
            a, b = spins[source[k]], spins[source[k + 1]]
            c, d = spins[source[k + 2]], spins[source[k + 3]]
            Ja, Jb, Jc, Jd = J[k], J[k + 1], J[k + 2], J[k + 3]
            for r in range(replicas):
                field[r] += Ja * a[r] + Jb * b[r] + Jc * c[r] + Jd * d[r]
        for k in range(rest, first[i + 1]):
            coupling, other = J[k], spins[source[k]]
            for r in range(replicas):
                field[r] += coupling * other[r]
        bias, bits = h[i], thresholds[i % _BLOCK]
        for r in range(replicas):
            total = field[r] + bias
            follows = np.float32(bits[r]) * (one + odds_of(beta[r] * total)) >= np.float32(2**32)
            new = one if follows == (total > 0) else -one
            change[r] += (new - own[r]) * total
            own[r] = new
    exponent += change


@kernel(nogil=True)
def _fill_with_bits(state: Array, rows: Array) -> None:
    """By Doty-Humphrey's SFC32, one for each replica. NumPy's generators are not vectorized."""
    a, b, c, counter = state[0], state[1], state[2], state[3]
    for row in range(len(rows)):
        for r in range(len(a)):
            x, y, z, count = a[r], b[r], c[r], counter[r]
            result = np.uint32(x + y + count)
            a[r], b[r], c[r] = y ^ (y >> 9), z + (z << 3), ((z << 21) | (z >> 11)) + result
            counter[r], rows[row, r] = count + 1, result


@kernel(nogil=True)
def _swap(replicas: Array, betas: Array, exponent: Array, chance: Array, first: int) -> Array:
    """Offer swaps between every other pair of rungs. Returns twice the count refused at each."""
    refused = np.zeros(len(betas) - 1)
    for rung in range(first, len(betas) - 1, 2):
        for ladder in range(replicas.shape[1]):
            cold, hot = replicas[rung, ladder], replicas[rung + 1, ladder]
            gain = (betas[rung] - betas[rung + 1]) * (exponent[hot] - exponent[cold])
            if gain >= 0 or chance[rung, ladder] < math.exp(gain):
                replicas[rung, ladder], replicas[rung + 1, ladder] = hot, cold
            else:
                refused[rung] += 2
    return refused
