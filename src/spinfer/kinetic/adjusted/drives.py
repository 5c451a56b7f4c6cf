"""The part of each fitted coupling that a shared drive accounts for.

A source's *stand-in* is its spin with the surprise of that step replaced by one interpolated from
the steps around. It carries the same drive, but cannot act on the target. So what it seems to do is
the coupling's bias: it is a negative control (Lipsitch et al., Epidemiology 21, 383), and the spin
less its stand-in is an instrument.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from spinfer.core import prior
from spinfer.core.arrays import Array
from spinfer.kinetic.adjusted import controls
from spinfer.kinetic.adjusted.coincidences import Coincidences
from spinfer.kinetic.adjusted.constants import EVIDENCE, FASTEST_FADING, OVERGUESS
from spinfer.kinetic.adjusted.instruments import Instruments, learned_instruments
from spinfer.kinetic.adjusted.stretches import Predictor
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic.counts import count

_MOST_ROUNDS = 4


class Bias(NamedTuple):
    couplings: Array  # (target, lag, source)
    covariance: Array  # (target, source, lag, lag)
    influences: Array | float = 0.0  # (block, target, source, lag)
    chance: float = 1.0  # that there is any drive


def no_bias(data: Transitions) -> Bias:
    N, L = data.N, data.lags
    return Bias(np.zeros((N, L, N)), np.zeros((N, N, L, L)), chance=0.0)


def bias_of(fit: Predictor, known: Coincidences, evidence: float) -> Bias:
    """Weighted by the chance of a drive, so that a true KIM keeps its plain fit."""
    data = fit.data
    evidence = max(evidence, _faded(data.lags) * known.evidence_within_step())
    chance = float(expit(evidence - EVIDENCE))
    if chance < 0.01:
        return no_bias(data)
    late = _share_of_late_links(known)
    found = _measured(fit, known)
    doubted = late * found.couplings
    covariance = found.covariance + np.einsum("iaj,ibj->ijab", doubted, doubted)
    covariance += _from_reverse_links(data, known, found.instruments.weights)
    covariance += _from_faded_drives(known, found.couplings)
    bias = _within_reason(Bias(found.couplings - doubted, covariance, found.influences()))
    return Bias(chance * bias.couplings, chance * bias.covariance, chance * bias.influences, chance)


def _measured(fit: Predictor, known: Coincidences) -> _Measurement:
    """Couplings that have absorbed a drive would hide it from the surprises, so a guess goes first.

    It is as much of each coupling as the two units share within a step. They may also share noise
    that does not last, so a guess well above the bias that it reveals is scaled down to that.
    """
    within = known.partial
    shared = np.sqrt(_squares_between(within.weight, within.variance))
    guess = fit.J.clip(-shared, shared).swapaxes(0, 1)

    def size(bias: Array) -> float:
        """Along what shows within a step, whose noise is not that of either bias."""
        return max(float(np.vdot(bias.sum(axis=1), within.weight)), 1e-30)

    scale, visible = 1.0, 1 - _faded(fit.data.lags)
    for _ in range(_MOST_ROUNDS):
        found = _Measurement(learned_instruments(fit, scale * guess), known)
        excess = visible * (scale - size(found.couplings) / size(guess))
        if excess <= OVERGUESS * scale:
            break
        scale -= excess
    return found


class _Measurement:
    """Two-stage least squares on the residuals, with their coincidences on the scale of J.

    `couplings` and `covariance` are as in `Bias`.
    """

    def __init__(self, instruments: Instruments, known: Coincidences) -> None:
        N, L = len(known.skew), len(instruments.weights)
        own = np.abs(instruments.relevance.diagonal())  # of either sign, if there are no surprises
        unmixing = np.linalg.inv(instruments.relevance)
        effects = instruments.effects(instruments.products.sum(axis=0))
        information = np.tile(known.information, L)
        coincidences = count(effects, information * own, np.tile(known.skew, L))
        others = 1 - np.tile(np.eye(N), L)  # a unit's own history has taken up its own stand-in
        on_scale = coincidences.weight * own * others
        self.couplings = ((on_scale @ unmixing.T) * others).reshape(N, L, N)

        # The information is that at the counts seen, and not at those expected without a drive.
        information *= (coincidences.observed + 0.5) / (coincidences.expected + 0.5)
        precision = information.reshape(N, L, N).mean(axis=1)
        np.fill_diagonal(precision, np.inf)
        noise = (unmixing @ instruments.noise() @ unmixing.T).reshape(L, N, L, N)
        self.covariance = np.einsum("ajbj->jab", noise) / precision[:, :, None, None]
        self.instruments, self._information, self._unmixing = instruments, information, unmixing

    def influences(self) -> Array:
        effects = self.instruments.effects(self.instruments.products)
        effects -= effects.mean(axis=0)
        effects /= self._information
        influences = effects @ self._unmixing.T.astype(np.float32)
        return np.asarray(influences.reshape(-1, *self.couplings.shape).mT)


def _within_reason(bias: Bias) -> Bias:
    """Under a standard normal prior. A unit without surprises would leave a bias unbounded."""
    variances = np.maximum(bias.covariance.diagonal(0, 2, 3), np.sum(bias.influences**2, axis=0))
    kept = 1 / (1 + variances)
    return bias._replace(
        couplings=bias.couplings * kept.mT,
        covariance=bias.covariance * np.sqrt(kept[..., None] * kept[..., None, :]),
        influences=bias.influences * kept.astype(np.float32),
    )


def _one_sided(known: Coincidences) -> Array:
    """The square of what the controls before a step show beyond those after it, and beyond noise.

    A drive shows on both sides, and a link on one. The transpose is for the controls after it.
    """
    before, after = known.nearest.weight, known.nearest.weight.T
    noise = known.nearest.variance + known.nearest.variance.T
    return np.asarray(((before - after) ** 2 - 2 * noise).clip(0) * (before**2 > after**2))


def _share_of_late_links(known: Coincidences) -> Array:
    """If links end past the model's lags, this share of a bias is theirs, and only a doubt."""
    if not known.further_lags:
        return np.zeros(())
    shares = np.sqrt(_one_sided(known) / (known.nearest.weight**2).clip(1e-12))
    return np.asarray(shares.clip(0, 1)[:, None])


def _from_reverse_links(data: Transitions, known: Coincidences, weights: Array) -> Array:
    """The controls after a step may hold the slow tail of a link the other way, and no drive."""
    shares = weights[:, controls.lags_of(data) < 0].sum(axis=1)
    return np.asarray(_one_sided(known).T[:, :, None, None] * np.outer(shares, shares))


def _from_faded_drives(known: Coincidences, bias: Array) -> Array:
    """With many lags, a drive may fade before the controls. It still shows within a step.

    So what shows there beyond the bias counts as an error. It is the same at each lag until the
    drive ends, at a lag with a geometric law.
    """
    lags, within = np.arange(bias.shape[1]), known.partial
    unexplained = _squares_between(within.weight - bias[:, 0], within.variance)
    lasts_for_both = FASTEST_FADING ** (2 * np.maximum.outer(lags, lags))
    return np.asarray(_faded(len(lags)) ** 2 * unexplained[:, :, None, None] * lasts_for_both)


def _squares_between(estimates: Array, variances: Array) -> Array:
    """The expected square of each pair's true value, and zero for a unit with itself."""
    squares, between = np.zeros_like(estimates), ~np.eye(len(estimates), dtype=bool)
    squares[between] = prior.expected_squares(estimates[between], variances[between])
    return squares


def _faded(lags: int) -> float:
    """The share of a drive's variance that the lags after the first can hide from the controls."""
    return 1 - FASTEST_FADING ** (2 * (lags - 1))
