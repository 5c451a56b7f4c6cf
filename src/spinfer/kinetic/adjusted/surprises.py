"""A unit's surprise is its spin less the prediction. Under a right model, none foretells another.

A link that the model lacks ties two units' surprises at its own lag, and a drive at all the lags.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from spinfer.core import prior
from spinfer.core.arrays import Array
from spinfer.core.runs import blocks
from spinfer.core.threads import stop_if_interrupted
from spinfer.kinetic.adjusted.constants import EVIDENCE, MOST_LAGS, ROUGHNESS, SHARPNESS
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic.counts import count
from spinfer.progress import track

_VALUES = 1 << 18  # in a stretch, so that its arrays stay in cache


class Stretch:
    """Consecutive rows, with a margin on both sides. Its arrays have one row a unit.

    Outside the steps that were fitted, nothing is predicted, and so there is no surprise.
    """

    def __init__(self, data: Transitions, fields: Array, rows: range, block: int) -> None:
        self.block, margin = block, 2 * data.lags + MOST_LAGS + 4
        wanted = np.arange(rows.start - margin, rows.stop + margin)
        known, ends = wanted.clip(0, fields.shape[1] - 1), [wanted[0], wanted[-1] + 1]
        self._core, self._trials = slice(margin, -margin), data.edges.searchsorted(known, "right")
        self._is_step = np.isin(wanted, data.steps[slice(*data.steps.searchsorted(ends))])
        spins = (data.rows(known).T * (wanted == known)).astype(np.float32, order="C")
        self.present, self._means = np.abs(spins), data.means.astype(np.float32)[:, None]
        self.spins = spins - self._means * self.present
        self._fields = fields.take(known, axis=1).astype(np.float32)

    def surprises_without(self, bias: Array) -> Array:
        """If this bias, shape (N, L, N), is first taken out of the couplings."""
        pasts = (np.roll(self.spins, lag + 1, axis=1) for lag in range(bias.shape[1]))
        shift = sum(bias[:, lag] @ past for lag, past in enumerate(pasts))
        return self._surprises(self._fields - shift)

    @cached_property
    def surprises(self) -> Array:
        return self._surprises(self._fields)

    @cached_property
    def residuals(self) -> Array:
        """The surprises at the steps themselves."""
        return self.at_steps(self.surprises)

    def variances(self) -> Array:
        """Those that the model expects of the residuals."""
        return self.at_steps((1 - np.tanh(self._fields) ** 2) * self.present)

    def at_steps(self, values: Array, lag: int = 0) -> Array:
        """The values `lag` rows before each step, within its trial. Other rows get zero."""
        moved = slice(self._core.start - lag, self._core.stop - lag or None)
        usable = self._is_step[self._core] & (self._trials[moved] == self._trials[self._core])
        return values[:, moved] if usable.all() else values[:, moved] * usable

    def reaches(self, lag: int) -> Array:
        """Which rows are steps that have another step `lag` rows before."""
        return self.at_steps(self._is_step[None], lag)[0]

    def _surprises(self, fields: Array) -> Array:
        return (self.spins + (self._means - np.tanh(fields)) * self.present) * self._is_step


def stretches(data: Transitions, fields: Array, label: str, count: int = 1) -> Iterator[Stretch]:
    """They cover the steps, and each lies within one of `count` equal blocks of those."""
    firsts = data.steps[np.searchsorted(blocks(len(data), count), range(count))]
    every = max(_VALUES // data.N, 2000)
    cuts = np.union1d(firsts, [*range(firsts[0], data.steps[-1] + 1, every), data.steps[-1] + 1])
    for first, last in track(list(pairwise(cuts)), label):
        stop_if_interrupted()
        yield Stretch(data, fields, range(first, last), firsts.searchsorted(first, "right") - 1)


class Coincidences:
    """How each target's residual goes with each source's surprise, at lags past the model's.

    `z` has their normal scores, shape (lags, N, N). `information` is what a source's surprise has
    on a coupling, for each unit of its own variance, and `skew` that of their coincidences.
    `nearest` counts those of the first two lags, and `same_step` has the residuals' correlations.
    """

    def __init__(self, data: Transitions, fields: Array) -> None:
        lags = range(data.lags + 1, max(data.lags, MOST_LAGS) + 5)
        products, information = np.zeros((len(lags), data.N, data.N)), np.zeros((data.N,) * 2)
        same_step, third = np.zeros((data.N,) * 2), np.zeros(data.N)
        for stretch in stretches(data, fields, "correlating surprises"):
            residuals = stretch.residuals
            for total, lag in zip(products, lags, strict=True):
                total += residuals @ stretch.at_steps(stretch.surprises, lag).T
            information += stretch.variances() @ stretch.at_steps(stretch.surprises, lags[0]).T ** 2
            same_step += residuals @ residuals.T
            third += np.vecdot(residuals**2, residuals)
        shares = np.array([data.reaches(lag).mean() for lag in lags]).clip(1e-9)
        information, second = information.clip(1e-12) / shares[0], same_step.diagonal().clip(1e-12)
        self.same_step = same_step / np.sqrt(np.outer(second, second))
        self.information, self.skew = information / second, np.outer(*[third / second] * 2)
        pairs = zip(products, shares, strict=True)
        self.z = np.array([count(each, information * share, self.skew).z for each, share in pairs])
        self.nearest = count(products[:2].sum(axis=0), information * shares[:2].sum(), self.skew)
        self.within_step = count(same_step, information, self.skew)

    def further_lags(self) -> int:
        """How many more lags it takes to reach the next one at which links end abruptly."""
        between = self.z[:, ~np.eye(len(self.skew), dtype=bool)]
        # Over two lags, since bins share a fixed delay between two neighbouring ones.
        drops = [prior.evidence(drop) for drop in (between[:-2] - between[2:]) / np.sqrt(2)]
        for lag in range(len(drops) - 2):
            beyond = SHARPNESS * max(drops[lag + 1 :]) + ROUGHNESS * prior.evidence(
                between[lag + 1]
            )
            if drops[lag] > EVIDENCE + np.log(len(drops)) + max(beyond, 0):
                return lag + 1
        return 0

    def evidence_of_drive(self) -> float:
        """From each pair's scores, summed over the lags in both directions."""
        both_ways = (self.z + self.z.mT)[:, *np.triu_indices(len(self.skew), 1)]
        return prior.evidence(both_ways.sum(axis=0) / np.sqrt(2 * len(self.z)))

    def evidence_within_step(self) -> float:
        return prior.evidence(self.within_step.z[np.triu_indices(len(self.skew), 1)])

    def shows_own_memory(self) -> bool:
        own = self.z.diagonal(0, 1, 2)
        return (
            max(prior.evidence(own), prior.evidence(own.sum(axis=0) / len(own) ** 0.5)) > EVIDENCE
        )
