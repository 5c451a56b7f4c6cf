"""J and h as the one vector that the likelihood methods optimize."""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core.arrays import Array, listed, widen
from spinfer.equilibrium.histogram import GroupEstimate, Histogram

upper = cache(np.triu_indices)  # the places of J's upper triangle, for k groups


class Parameters:
    """J's upper triangle followed by h, less the couplings that the sample cannot show."""

    def __init__(self, data: Histogram) -> None:
        self.data, self.k = data, len(data.sizes)
        seen = (data.present > 0).astype(float)
        self.paired = seen.T @ seen > 0  # whether any sample has a pair of spins with this coupling
        np.fill_diagonal(self.paired, (data.present > 1).any(axis=0))
        self.free = join(self.paired, np.ones(self.k, bool))

    def __len__(self) -> int:
        return int(self.free.sum())

    def unpack(self, vector: Array) -> tuple[Array, Array]:
        """J and h, with zero for a coupling that is left out."""
        full = np.zeros(len(self.free))
        full[self.free] = vector
        return split(full, self.k)

    def estimate(
        self, vector: Array, covariance: Array, influences: Array | None, *notes: str
    ) -> GroupEstimate:
        """With NaN for a coupling that is left out, on which no cluster has any influence."""
        if self.data.rows is not None and self.data.has_errors:
            notes += self.data.rows.notes
            if np.isnan(covariance).any():
                notes += ("an estimate that rests on a single sample or cluster has no error",)
        else:
            covariance = covariance * np.nan
            notes += ("the weights are probabilities, so there are no standard errors",)
        if influences is not None:
            influences = np.where(self.free, widen(influences, self.free, (1,)), 0)
        if not self.free.all():
            pairs = np.array(coupling_labels(self.data.names))[~self.free[: -self.k]]
            notes += (f"no method can estimate {listed(pairs)}: no pair of spins has it",)
        J, h = split(widen(vector, self.free, (0,)), self.k)
        return GroupEstimate(J, h, widen(covariance, self.free, (0, 1)), notes, None, influences)


def statistics(sums: Array, N: int) -> Array:
    """What multiplies each parameter in the exponent, S J S / 2N + h S, for each row S of sums."""
    first, second = upper(sums.shape[1])
    scale = np.where(first == second, 0.5, 1.0) / N
    return np.hstack([scale * sums[:, first] * sums[:, second], sums])


def coupling_labels(names: tuple[str, ...]) -> list[str]:
    return [f"J[{a}, {b}]" for a, b in combinations_with_replacement(names, 2)]


def join(J: ArrayLike, h: ArrayLike) -> Array:
    """The full vector of a symmetric J and an h."""
    return np.append(np.asarray(J)[upper(np.size(h))], h)


def split(vector: Array, k: int) -> tuple[Array, Array]:
    """The symmetric J and the h of a full vector."""
    J = np.empty((k, k))
    J[upper(k)] = J.T[upper(k)] = vector[:-k]
    return J, vector[-k:]
