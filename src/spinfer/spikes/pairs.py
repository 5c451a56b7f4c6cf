"""Give the model each pair's counts and shapes, and sum up what it finds for each direction."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, softmax

from spinfer.core.arrays import Array
from spinfer.spikes import correlograms, model, shapes
from spinfer.spikes.regression import STIFFNESS

_CENTRE = model.BARE[:, ~model.SYNAPTIC]  # the gaps and synchrony, which have no echoes
_BENDS = (2 * np.sin(np.pi * np.fft.rfftfreq(len(shapes.LAGS)))) ** 4  # the spectrum of D'D


class Summary(NamedTuple):
    """One direction of each pair. The sizes are means over the shapes, by their likelihood."""

    excites: Array  # the mean over the shapes of 1/p, for a positive link
    inhibits: Array
    height: Array  # a spike of the source multiplies the target's rate by up to 1 + height
    variance: Array  # of the height, within and between the shapes
    delay: Array
    extra: Array  # the target's spikes that the link adds, in all


class Recording:
    """The correlograms of all the pairs, and what each unit's own rhythm does to them."""

    def __init__(self, steps: list[Array]) -> None:
        self.counts = correlograms.count(steps)
        own = correlograms.autocorrelograms(steps)
        self.synapses, self.direct = map(np.array, zip(*map(shapes.echoed, own), strict=True))
        self.spectra = np.array([shapes.spectrum(each) for each in own])
        self.power = np.array([shapes.power(each) for each in self.synapses])

    def pairs(self, source: int, targets: Array) -> Iterator[model.Pair]:
        counts = correlograms.between(self.counts, source, targets).astype(float)
        dispersions = self._dispersions(source, targets, counts.mean(axis=1))
        whole = np.ones(_CENTRE.shape[1])
        for target, observed, dispersion in zip(targets, counts, dispersions, strict=True):
            echoed = np.hstack([self.synapses[source], self.synapses[target, ::-1], _CENTRE])
            direct = np.concatenate([self.direct[source], self.direct[target], whole])
            yield model.Pair(observed, echoed, direct, dispersion)

    def summarize(self, source: int, targets: Array) -> Array:
        """The fields of `Summary`, as [field, target, direction]."""
        links = [
            [pair.link(model.FORWARD), pair.link(model.BACKWARD)]
            for pair in self.pairs(source, targets)
        ]
        z, supports, heights, variances, extras = np.moveaxis(np.array(links), 2, 0)
        weights = softmax(supports, axis=2)
        height = (weights * heights).sum(axis=2)
        spread = variances + (heights - height[..., None]) ** 2
        return np.array(
            Summary(
                excites=(1 / ndtr(-z).clip(1e-300)).mean(axis=2),
                inhibits=(1 / ndtr(z).clip(1e-300)).mean(axis=2),
                height=height,
                variance=(weights * spread).sum(axis=2),
                delay=weights @ shapes.DELAYS,
                extra=(weights * extras).sum(axis=2),
            )
        )

    def _dispersions(self, source: int, targets: Array, means: Array) -> Array:
        """The variance of each shape's score, over that for Poisson trains.

        The noise in the correlogram of two independent trains has the product of their spectra.
        The smooth baseline absorbs the low frequencies, and `passed` is the share that it leaves
        to the score. The rest of the score's variance is the baseline's own uncertainty.
        """
        passed = 1 - 1 / (1 + STIFFNESS * _BENDS / (means[:, None] + model.PSEUDOCOUNT))
        noise = passed * self.spectra[source] * self.spectra[targets] + 1 - passed
        both = np.stack([passed * noise, passed], axis=1)  # for these trains, and for Poisson's
        powers = self.power[source], self.power[targets], shapes.power(_CENTRE)
        variances = np.concatenate([both @ power for power in powers], axis=2)
        return variances[:, 0] / variances[:, 1]
