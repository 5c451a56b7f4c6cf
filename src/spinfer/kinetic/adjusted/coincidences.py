"""Under a right model, no unit's surprise foretells another.

A link that the model lacks ties two units' surprises at its own lag, and a drive at all the lags.
"""

from functools import cached_property

import numpy as np

from spinfer.core import prior
from spinfer.kinetic.adjusted.constants import EVIDENCE, MOST_LAGS, ROUGHNESS, SHARPNESS, WINDOW
from spinfer.kinetic.adjusted.stretches import Predictor
from spinfer.logistic.counts import count

_DUPLICATE = 1e-3  # an eigenvalue, as a share of the largest, below which units are copies


class Coincidences:
    """How each target's residual goes with each source's surprise, at lags past the model's.

    `z` has their normal scores, shape (lags, N, N). `information` is what a source's surprise has
    on a coupling, for each unit of its own variance, and `skew` that of their coincidences.
    `nearest` counts those of the first two lags, and `same_step` has the residuals' correlations.
    `partial` counts those within a step given the other units, as a coupling is.
    """

    def __init__(self, fit: Predictor) -> None:
        data = fit.data
        lags = range(data.lags + 1, max(data.lags, MOST_LAGS) + WINDOW + 1)
        products, information = np.zeros((len(lags), data.N, data.N)), np.zeros((data.N,) * 2)
        same_step, third = np.zeros((data.N,) * 2), np.zeros(data.N)
        for stretch in fit.stretches("correlating surprises"):
            residuals = stretch.residuals
            for total, lag in zip(products, lags, strict=True):
                total += residuals.T @ stretch.at_steps(stretch.surprises, lag)
            information += stretch.variances().T @ stretch.at_steps(stretch.surprises, lags[0]) ** 2
            same_step += residuals.T @ residuals
            third += np.einsum("ti,ti,ti->i", residuals, residuals, residuals)
        shares = np.array([data.reaches(lag).mean() for lag in lags]).clip(1e-9)
        information, second = information.clip(1e-12) / shares[0], same_step.diagonal().clip(1e-12)
        self.same_step = same_step / np.sqrt(np.outer(second, second))
        self.information, self.skew = information / second, np.outer(third / second, third / second)
        pairs = zip(products, shares, strict=True)
        self.z = np.array([count(each, information * share, self.skew).z for each, share in pairs])
        self.nearest = count(products[:2].sum(axis=0), information * shares[:2].sum(), self.skew)
        self._within_step = count(same_step, information, self.skew)
        # An entry of the inverse, negated, is what two units share beyond all the others.
        partial = -np.linalg.pinv(self.same_step, _DUPLICATE, hermitian=True)
        self.partial = count(partial * np.sqrt(np.outer(second, second)), information, self.skew)

    @cached_property
    def further_lags(self) -> int:
        """How many more lags it takes to reach the next one at which links end abruptly."""
        between = self.z[:, ~np.eye(len(self.skew), dtype=bool)]
        # Over two lags, since bins share a fixed delay between two neighbouring ones.
        drops = [prior.evidence(drop) for drop in (between[:-2] - between[2:]) / np.sqrt(2)]
        needed = EVIDENCE + np.log(len(drops))
        for lag, drop in enumerate(drops[:-2]):
            if drop > needed:
                later, drive = max(drops[lag + 1 :]), prior.evidence(between[lag + 1])
                if drop > needed + SHARPNESS * later + ROUGHNESS * drive:
                    return lag + 1
        return 0

    def evidence_of_drive(self) -> float:
        """From each pair's scores, summed over the lags in both directions."""
        both_ways = (self.z + self.z.mT)[:, *np.triu_indices(len(self.skew), 1)]
        return prior.evidence(both_ways.sum(axis=0) / np.sqrt(2 * len(self.z)))

    def evidence_within_step(self) -> float:
        return prior.evidence(self._within_step.z[np.triu_indices(len(self.skew), 1)])

    def shows_own_memory(self) -> bool:
        own = self.z.diagonal(0, 1, 2)
        summed = own.sum(axis=0) / np.sqrt(len(own))
        return max(prior.evidence(own), prior.evidence(summed)) > EVIDENCE
