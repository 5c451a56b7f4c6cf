"""The sums of products from which the drive's bias is measured.

A source's *instrument* is its surprise, less the one interpolated from the steps around. The
source less its instrument is its stand-in.
"""

from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.linalg import eigvalsh

from spinfer.core.arrays import Array
from spinfer.kinetic.adjusted import controls
from spinfer.kinetic.adjusted.stretches import Predictor, Stretch, block_edges


class Instruments:
    """With these `weights` of the controls, and from surprises without the bias `known`.

    Matrices have a row and a column for each source at each lag, and all columns are centred.
    `relevance` has the product of each instrument with each source, and `products` those of
    each block's residuals with the instruments and then the sources.
    """

    def __init__(self, fit: Predictor, weights: Array, known: Array) -> None:
        data, self.weights = fit.data, weights
        firsts, width = data.steps[block_edges(data)[:-1]], 2 * data.N * data.lags + 1
        effects = np.zeros((len(firsts), data.N, width), np.float32)
        moments = np.zeros((width, width))
        for stretch in fit.stretches("measuring the drive"):
            surprises = stretch.surprises_without(known)
            columns = _columns(stretch, surprises, controls.lags_of(data), weights)
            moments += columns.T @ columns
            edges = np.append(firsts - stretch.rows.start, len(columns)).clip(0, len(columns))
            for total, (first, end) in zip(effects, pairwise(edges), strict=True):
                if first < end:
                    total += stretch.residuals[first:end].T @ columns[first:end]
        means = moments[-1, :-1] / moments[-1, -1]
        self.products = effects[..., :-1] - effects[..., -1:] * means.astype(np.float32)
        centred = moments[:-1, :-1] - np.outer(moments[-1, :-1], means)
        halves = [np.hsplit(half, 2) for half in np.vsplit(centred, 2)]
        (self._of_instruments, self.relevance), (_, self._of_sources) = halves

    def effects(self, products: Array) -> Array:
        """From the residuals' `products`, those with what the sources do not explain of a stand-in.

        Only that part of it can show in the residuals.
        """
        with_instruments, with_sources = np.split(products, 2, axis=-1)
        return np.asarray(with_sources @ self._slopes.astype(np.float32) - with_instruments)

    def noise(self) -> Array:
        """The products of those parts with each other."""
        return np.asarray(self._of_instruments - self.relevance @ self._slopes)

    def are_strong(self, relevance: Array) -> bool:
        """Whether in no direction is this relevance under half that of the weakest instrument."""
        scale = np.sqrt(self._of_sources.diagonal())
        shares = (relevance + relevance.T) / 2 / np.outer(scale, scale)
        return bool(eigvalsh(shares.astype(np.float32))[0] > shares.diagonal().min() / 2)

    @cached_property
    def _slopes(self) -> Array:
        return np.linalg.solve(self._of_sources, self.relevance.T)


def learned_instruments(fit: Predictor, known: Array) -> Instruments:
    """With the learned weights, drawn back toward a straight line until they are strong enough.

    A stand-in that overshoots the drive would leave no instrument.
    """
    bent = Instruments(fit, controls.learned_weights(fit, known), known)
    if bent.are_strong(bent.relevance):
        return bent
    straight = Instruments(fit, controls.weights(fit.data), known)
    for share in (0.5, 0.25):  # the relevance is linear in the weights
        relevance = share * bent.relevance + (1 - share) * straight.relevance
        if bent.are_strong(relevance):
            return Instruments(fit, share * bent.weights + (1 - share) * straight.weights, known)
    return straight


def _columns(stretch: Stretch, surprises: Array, lags: Array, weights: Array) -> Array:
    """Every source's instrument at each lag, then the sources themselves, then a constant."""
    around = np.array([stretch.at_steps(surprises, control) for control in lags])
    instruments, sources = [], []
    for lag, interpolated in enumerate(np.tensordot(weights.astype(np.float32), around, 1), 1):
        interpolated[~stretch.reaches(lag)] = 0
        instruments.append(stretch.at_steps(surprises, lag) - interpolated)
        sources.append(stretch.sources(lag))
    return np.hstack([*instruments, *sources, stretch.reaches(0)[:, None]])
