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
MISFIT = 0.1  # no shape is exact, so this share of a link's z may leak into the other tests

FORWARD, BACKWARD, GAP, SYNCHRONY = range(4)
_SHAPES = (shapes.SYNAPSES, shapes.SYNAPSES[::-1], shapes.GAPS, shapes.SYNCHRONY)
BARE = np.hstack(_SHAPES)  # as one spike alone would draw them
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

    `echoed` has a column for each shape, as all of the source's spikes draw it. The part that comes
    from the spike at lag 0 is `direct` × BARE.
    `dispersion` is the variance of its score, as a multiple of what Poisson counts would give.
    """

    def __init__(self, counts: Array, echoed: Array, direct: Array, dispersion: Array) -> None:
        self.counts, self.echoed = counts + PSEUDOCOUNT, echoed
        self.direct, self.dispersion = direct, dispersion
        self.chosen = np.zeros(len(FAMILY), bool)
        self.leaks = np.zeros(2)  # the variance that each direction's link adds to the other z
        self.start = np.full(len(counts), np.log(self.counts.mean()))
        self.whole = self._fit(self.chosen)
        self.start, self.scores = self.whole.baseline, self._score(self.whole)
        while self._add_best_family():
            self.whole = self._fit(self.chosen)
            self.scores = self._score(self.whole)

    def _add_best_family(self) -> bool:
        """Whether any enters. A synapse enters with its best shape, and the others with all."""
        z = self.scores.z
        evidence = np.where(SYNAPTIC, np.abs(z), _SIGN * z)
        has_entered = np.bincount(FAMILY, self.chosen) > 0
        evidence[has_entered[FAMILY]] = 0
        best = int(evidence.argmax())
        if evidence[best] <= ENTRY * np.sqrt(1 + self.leaks.sum()):
            return False
        family = FAMILY[best]
        if family == SYNCHRONY:  # the gaps come with it, as their shapes let its top take any form
            self.chosen |= ~SYNAPTIC
        elif family == GAP:
            self.chosen |= FAMILY == GAP
        else:
            self.leaks[family] = (MISFIT * z[best]) ** 2
            if evidence[best] > STRONG:
                fits = self._fit_each(self.chosen, z * (family == FAMILY))
                best = max(fits, key=lambda k: fits[k].likelihood)
            self.chosen[best] = True
        return True

    def link(self, direction: int) -> Link:
        """Its test and size beside the other families in the model."""
        own = np.equal(FAMILY, direction)
        found = self._beside_others(own) if self.chosen[own].any() else self.scores
        z, support, height, variance, extra = (values[own] for values in found)
        inflation = 1 + self.leaks[1 - direction]
        return Link(z / inflation**0.5, support / inflation, height, variance * inflation, extra)

    def _beside_others(self, own: Array) -> Link:
        """Score a family's shapes in the model without it. A strong link is fitted in full."""
        others = self.chosen & ~own
        found = self._score(self._fit(others))
        z = found.z * own
        if np.abs(z).max() > STRONG:
            dispersion = self.dispersion[np.abs(z).argmax()]
            found.support[:] = -np.inf  # of the shapes that are not worth a fit
            for k, curve in self._fit_each(others, z).items():
                found.support[k] = curve.likelihood / dispersion
                size = self._size(k, curve, place=int(others[:k].sum()))
                found.height[k], found.variance[k], found.extra[k] = size
        return found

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

    def _score(self, curve: Curve) -> Link:
        """Rao's score test of adding each shape to this model, and its size after one step.

        Few counts make a score skewed. So z is the signed root of the deviance of the scaled
        Poisson count that has the score's variance and skew.
        """
        score, information, skew = regression.score(
            self.counts, curve.mean, curve.slopes, self.echoed
        )
        step, variance = score / information, self.dispersion / information
        excess = step * skew  # of that count, over its mean
        # Bursts also widen the lower tail, which a Poisson count's skew would make too thin.
        excess = np.where(excess < 0, excess / np.maximum(self.dispersion, 1), excess)
        ratio = np.maximum(1 + excess, 0.001)
        ratio[np.abs(ratio - 1) < 1e-4] = 1.0001  # the next line is 0 / 0 at 1
        deviance_over_pearson = 2 * (ratio * np.log(ratio) - ratio + 1) / (ratio - 1) ** 2
        z, height = step * np.sqrt(deviance_over_pearson / variance), step * self.direct
        variance *= np.maximum(ratio, 1) * self.direct**2
        return Link(z, z**2 / 2, height, variance, height * (curve.mean @ BARE))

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
