"""Pseudo-likelihood (Aurell & Ekeberg, Phys. Rev. Lett. 108, 090201), summed over groups."""

from collections.abc import Iterator

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.core.newton import Point, maximize
from spinfer.core.result import NoEstimate
from spinfer.equilibrium.histogram import Estimate, Histogram
from spinfer.equilibrium.parameters import Parameters, split

_SPIN = np.array([1.0, -1.0])
_BLOCK = 1 << 20  # numbers in a temporary array


def estimate(data: Histogram) -> Estimate:
    """Given all the others, a spin s of group l is logistic with the field::

        h_l + Σ_r J_lr (S_r - s δ_lr) / N        S_r = the sum of group r's spins

    Over the up and down spins of each group this is one weighted logistic regression.
    It never uses the weights of the peaks, so it is right however they were sampled.
    """
    data.require_spread()
    regression = _Regression(Parameters(data))
    vector, point, converged = maximize(regression.evaluate, np.zeros(len(regression.parameters)))
    if not converged:
        narrow = [name for name, S in zip(data.names, data.sums.T, strict=True) if len(set(S)) < 4]
        raise NoEstimate(
            f"the spins of group {listed(narrow or data.names)} are perfectly separated by the"
            " others, so the likelihood has no finite maximum; collect more samples, or use"
            " method standard for a rough estimate"
        )
    covariance, notes = np.full_like(point.curvature, np.nan), []
    if data.counted:
        covariance = regression.jackknife(vector, point.curvature)
        if np.isnan(covariance).any():
            notes = ["the fit rests on single samples, so it has no standard errors; collect more"]
    return regression.parameters.estimate(vector, covariance, *notes)


class _Regression:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters, self.data = parameters, parameters.data
        J, h = split(np.arange(len(parameters.free)), parameters.k)
        # A group's field involves k + 1 of the parameters: these are their places.
        self.places = np.column_stack([J, h]).astype(int)

    def evaluate(self, vector: Array) -> Point:
        free = self.parameters.free
        value, gradient, curvature = 0.0, np.zeros(len(free)), np.zeros((len(free),) * 2)
        for rows in self._blocks(self.parameters.k + 1):
            weights = self.data.weights[rows]
            for place, inputs, log_p, score, bend in self._terms(vector, rows):
                inputs = inputs.reshape(len(place), -1)
                value += (log_p @ weights).sum()
                gradient[place] += inputs @ (score * weights).ravel()
                curvature[np.ix_(place, place)] += (inputs * (bend * weights).ravel()) @ inputs.T
        return Point(value, gradient[free], curvature[np.ix_(free, free)])

    def jackknife(self, vector: Array, curvature: Array) -> Array:
        """The covariance Σ δ δᵀ over the samples, with δ_s = (H - H_s)⁻¹ g_s.

        The plain sandwich leaves out H_s, and its intervals fail when a peak holds few samples.
        With many samples that carry little weight each, δ_s ≈ H⁻¹ (g_s + H_s H⁻¹ g_s) instead.
        """
        free, inverse = self.parameters.free, np.linalg.inv(curvature)
        padded = np.zeros((len(free),) * 2)
        padded[np.ix_(free, free)] = inverse
        covariance, fourth = np.zeros_like(inverse), np.zeros(len(inverse))
        for rows in self._blocks(len(free)):
            terms = list(self._terms(vector, rows))
            count = len(self.data.weights[rows])
            gradient, leverage = np.zeros((len(free), count)), np.zeros(count)
            for place, inputs, _, score, bend in terms:
                gradient[place] += (inputs * score).sum(axis=1)
                spread = np.tensordot(padded[np.ix_(place, place)], inputs, 1)
                leverage += (bend * (spread * inputs).sum(axis=0)).sum(axis=0)
            first, pull = padded @ gradient, gradient.copy()
            for place, inputs, _, _, bend in terms:
                pull[place] += (inputs * (bend * (inputs * first[place, None]).sum(0))).sum(1)
            delta = (padded @ pull)[free].T
            heavy = np.flatnonzero(leverage > 1e-3)
            for start in range(0, len(heavy), 64 + _BLOCK // padded.size):
                some = heavy[start : start + 64 + _BLOCK // padded.size]
                own = np.zeros((len(some), *padded.shape))
                for place, inputs, _, _, bend in terms:
                    x = inputs[..., some].transpose(2, 0, 1)
                    own[:, place[:, None], place] += (x * bend.T[some, None]) @ x.mT
                rest = curvature - own[:, free][:, :, free]
                if (np.linalg.det(inverse @ rest) < 1e-10).any():
                    return covariance * np.nan
                delta[some] = np.linalg.solve(rest, gradient[free].T[some, :, None])[..., 0]
            covariance += (delta.T * self.data.weights[rows]) @ delta
            fourth += self.data.weights[rows] @ (delta * delta) ** 2
        widening = _widening(2 * covariance.diagonal() ** 2 / np.maximum(fourth, 1e-300))
        return covariance * np.outer(widening, widening)

    def _blocks(self, width: int) -> Iterator[slice]:
        size = max(_BLOCK // (8 * width), 1)
        return (slice(start, start + size) for start in range(0, len(self.data.sums), size))

    def _terms(self, vector: Array, rows: slice) -> Iterator[tuple[Array, ...]]:
        """For each group: its places, its inputs, and log p with two derivatives in the field.

        The last two axes run over up and down spins, and over the distinct samples.
        """
        coefficients = np.column_stack(self.parameters.unpack(vector))
        sums, present = self.data.sums[rows].T, self.data.present[rows].T
        total, spin = self.data.sizes.sum(), _SPIN[:, None]
        for group, place in enumerate(self.places):
            inputs = np.ones((len(place), 2, sums.shape[1]))
            inputs[:-1] = sums[:, None] / total
            inputs[group] -= spin / total
            count = (present[group] + spin * sums[group]) / 2
            margin = (
                2 * spin * (coefficients[group] @ inputs.reshape(len(place), -1)).reshape(2, -1)
            )
            odds = np.exp(-np.abs(margin))
            wrong = np.where(margin > 0, odds, 1) / (1 + odds)
            log_p = np.minimum(margin, 0) - np.log1p(odds)
            bend = 4 * odds / (1 + odds) ** 2
            yield place, inputs, count * log_p, 2 * spin * count * wrong, count * bend


def _widening(freedom: Array) -> Array:
    """How much to widen errors that few samples dominate: Student's 97.5% quantile at their
    effective degrees of freedom, over that at 60, beyond which nothing changes."""

    def quantile(n: Array | int) -> Array:
        return np.asarray(1 + 1.21 / n + 1.44 / n**2 + 1.3 / n**3)  # over the normal's

    return quantile(freedom.clip(2, 60)) / quantile(60)
