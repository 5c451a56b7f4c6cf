"""Choose the model of one pair's correlogram, and test its two links.

The shapes come in four families: a synapse in each direction, a sorter's gap, and synchrony. The
baseline and the synapses follow Kobayashi et al., Nat. Commun. 10, 4468, and Ren et al.,
J. Neurophysiol. 124, 1588. tests/spikes/reference.py does the same with dense matrices.
"""

from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.spikes import regression, shapes
from spinfer.spikes.regression import Curve, factor

PSEUDOCOUNT = 0.01  # at each lag, which keeps the baseline finite
ENTRY = 2.5  # the z at which a family enters the model
STRONG = 4.0  # the z beyond which a score no longer tells a link's shape and size
MISFIT = 0.1  # the share of a link's z that its imperfect shape may leak into another z

FORWARD, BACKWARD, GAP, SYNCHRONY = range(4)
_SHAPES = (shapes.SYNAPSES, shapes.SYNAPSES[::-1], shapes.GAPS, shapes.SYNCHRONY)
BARE = np.hstack(_SHAPES)  # without echoes
FAMILY = np.repeat(range(4), [each.shape[1] for each in _SHAPES])
SYNAPTIC = FAMILY < GAP
_SIGN = np.where(FAMILY == GAP, -1, 1)  # a gap is a dip, and synchrony a peak
_DISTANT = np.abs(shapes.LAGS) > 0.025


class Link(NamedTuple):
    """One direction's test and size, with an entry for each shape."""

    z: Array
    support: Array  # the log-likelihood, up to a constant
    height: Array  # one spike of the source multiplies the target's rate by up to 1 + height
    variance: Array  # of the height
    extra: Array  # the target's spikes that the link adds


class Pair:
    """A correlogram and its model. The families enter best first, while one has z above ENTRY.

    `echoed` has a column for each shape, of which `direct` × BARE is from the spike at lag 0.
    `dispersion` is the variance of its score, as a multiple of what Poisson counts would give.
    """

    def __init__(self, counts: Array, echoed: Array, direct: Array, dispersion: Array) -> None:
        self.counts, self.echoed = counts + PSEUDOCOUNT, echoed
        self.direct, self.dispersion = direct, dispersion
        self.chosen, self.leaks = np.zeros(len(FAMILY), bool), np.zeros(2)
        self.start = np.full(len(counts), np.log(self.counts.mean()))
        waiting = np.ones(len(FAMILY), bool)
        while True:
            self.whole = self._fit(self.chosen)
            self.scores = self._score(self.whole)
            if not self.chosen.any():
                self.start = self.whole.baseline
            z = self.scores[0]
            evidence = waiting * np.where(SYNAPTIC, np.abs(z), _SIGN * z)
            best = evidence.argmax()
            if evidence[best] <= ENTRY * np.sqrt(1 + self.leaks.sum()):
                break
            # With synchrony come the gaps, whose shapes let its top take any form.
            entering = ~SYNAPTIC if FAMILY[best] == SYNCHRONY else FAMILY[best] == FAMILY
            waiting &= ~entering
            if SYNAPTIC[best]:
                self.leaks[FAMILY[best]] = (MISFIT * z[best]) ** 2
                if evidence[best] > STRONG:
                    fits = self._fit_each(self.chosen, z * entering)
                    best = max(fits, key=lambda k: fits[k].likelihood)
                self.chosen[best] = True
            else:
                self.chosen |= entering

    def link(self, direction: int) -> Link:
        """Its test and size beside the other families in the model."""
        own = direction == FAMILY
        others, found = self.chosen & ~own, self.scores
        if self.leaks[direction]:
            found = self._score(self._fit(others))
            z = found[0] * own
            if np.abs(z).max() > STRONG:
                found[1], dispersion = -np.inf, self.dispersion[np.abs(z).argmax()]
                for k, curve in self._fit_each(others, z).items():
                    found[1, k] = curve.likelihood / dispersion
                    found[2:, k] = self._size(k, curve, others[:k].sum())
        inflation = 1 + self.leaks[1 - direction]
        z, support, height, variance, extra = found[:, own]
        return Link(z / inflation**0.5, support / inflation, height, variance * inflation, extra)

    def baseline(self) -> Array:
        """With what the links add at distant lags, through the source's other spikes."""
        columns = np.flatnonzero(self.chosen)
        added = [
            factor(theta, self.echoed[_DISTANT, k].mean(), SYNAPTIC[k])[0]
            for k, theta in zip(columns, self.whole.theta, strict=True)
        ]
        return np.asarray(np.exp(self.whole.baseline) * np.prod(added))

    def _fit(self, chosen: Array) -> Curve:
        columns = chosen.nonzero()[0]
        return Curve(*regression.fit(self.counts, self.echoed, SYNAPTIC, columns, self.start))

    def _fit_each(self, others: Array, z: Array) -> dict[int, Curve]:
        """Beside the others, each shape that has half the largest z."""
        close, every = np.flatnonzero(np.abs(z) >= np.abs(z).max() / 2), np.arange(len(z))
        return {k: self._fit(others | (every == k)) for k in close.tolist()}

    def _score(self, curve: Curve) -> Array:
        """The rows of a `Link` for every shape, by one step from this model.

        Few counts make a score skewed. So z is the signed root of the deviance of the scaled
        Poisson count that has the score's variance and skew.
        """
        score, information, skew = regression.score(
            self.counts, curve.mean, curve.slopes, self.echoed
        )
        step, variance = score / information, self.dispersion / information
        excess = step * skew  # of that count, over its mean
        # Bursts can ring on either side of the mean, so a shortfall is less of a surprise.
        excess = np.where(excess < 0, excess / np.maximum(self.dispersion, 1), excess)
        ratio = np.maximum(1 + excess, 0.001)
        ratio[np.abs(ratio - 1) < 1e-4] = 1.0001
        deviance = 2 * (ratio * np.log(ratio) - ratio + 1) / (ratio - 1) ** 2
        z, height = step * np.sqrt(deviance / variance), step * self.direct
        variance *= np.maximum(ratio, 1) * self.direct**2
        return np.array(Link(z, z**2 / 2, height, variance, height * (curve.mean @ BARE)))

    def _size(self, k: int, curve: Curve, place: int) -> tuple[float, float, float]:
        """The height, its variance and the extra spikes, from a fit with shape k at this place."""
        theta, shape = curve.theta[place], self.echoed[:, k]
        levels = shape[_DISTANT].mean() + np.array([0, self.direct[k]])
        (usual, peak), slopes = factor(theta, levels, True)
        variance = self.dispersion[k] * curve.covariance()[place, place]
        with_it = factor(theta, shape.copy(), True)[0]
        without = factor(theta, shape - self.direct[k] * BARE[:, k], True)[0]
        return (
            peak / usual - 1,
            (peak / usual * (slopes[1] - slopes[0])) ** 2 * variance,
            curve.mean @ (1 - without / with_it),
        )
