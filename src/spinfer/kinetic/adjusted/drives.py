"""The part of each fitted coupling that a shared drive accounts for.

A source's *stand-in* is its spin with the surprise of that step replaced by one interpolated from
the steps around. It carries the same drive, but cannot act on the target. So what it seems to do is
the coupling's bias: it is a negative control (Lipsitch et al., Epidemiology 21, 383), and the spin
less its stand-in is an instrument.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from spinfer.core.arrays import Array
from spinfer.kinetic.adjusted import controls
from spinfer.kinetic.adjusted.constants import BLOCKS, EVIDENCE, FASTEST_FADING, USUAL_BIAS
from spinfer.kinetic.adjusted.surprises import Coincidences, Stretch, stretches
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic.counts import count

_MOST_ROUNDS = 4
_SETTLED = 0.3  # errors of the bias, by which it last moved


class Bias(NamedTuple):
    couplings: Array  # (target, lag, source)
    covariance: Array  # (target, source, lag, lag)
    influences: Array | float = 0.0  # (block, target, source, lag)
    strength: float = 1.0  # of the instruments, in the direction in which they are weakest
    chance: float = 1.0  # that there is any drive


def no_bias(data: Transitions) -> Bias:
    N, L = data.N, data.lags
    return Bias(np.zeros((N, L, N)), np.zeros((N, N, L, L)), chance=0.0)


def bias_of(data: Transitions, fields: Array, known: Coincidences, evidence: float) -> Bias:
    """Weighted by the chance of a drive, so that a true KIM keeps its plain fit."""
    evidence = max(evidence, _faded(data.lags) * known.evidence_within_step())
    chance = float(expit(evidence - EVIDENCE))
    if chance < 0.01:
        return no_bias(data)
    line, late = controls.weights(data), _share_of_late_links(known)
    found = first = _bias(data, fields, known, None, line)
    # Couplings that hold a drive distort the surprises too, so each estimate is taken out in turn.
    for _ in range(_MOST_ROUNDS):
        earlier, variances = found.couplings, found.covariance.diagonal(0, 2, 3).mT.clip(1e-12)
        trusted = (earlier * (1 - late) / (1 + variances / USUAL_BIAS**2)).astype(np.float32)
        learned = controls.learned_weights(data, fields, trusted)
        for share in (1, 0.5, 0.25, 0):  # a stand-in that overshoots the drive leaves no instrument
            weights = line + share * (learned - line)
            found = _bias(data, fields, known, trusted, weights)
            if found.strength > first.strength / 2:
                break
        if np.mean((found.couplings - earlier) ** 2 / variances) < _SETTLED**2:
            break
    doubted = late * found.couplings
    covariance = found.covariance + np.einsum("iaj,ibj->ijab", doubted, doubted)
    covariance += _from_reverse_links(data, known, weights)
    covariance += _from_faded_drives(known, found.couplings)
    found = _within_reason(Bias(found.couplings - doubted, covariance, found.influences))
    weighted = chance * found.couplings, chance * found.covariance, chance * found.influences
    return Bias(*weighted, chance=chance)


def _bias(
    data: Transitions, fields: Array, known: Coincidences, earlier: Array | None, weights: Array
) -> Bias:
    """Two-stage least squares on the residuals, with their coincidences on the scale of J."""
    N, L = data.N, data.lags
    effects, moments = _moments(data, fields, earlier, weights)
    (of_stand_ins, mixed), (_, of_sources) = (np.hsplit(half, 2) for half in np.vsplit(moments, 2))
    # Only what the sources do not explain of a stand-in can show in the residuals.
    slopes = np.linalg.solve(of_sources, mixed.T)
    effects = effects[..., : N * L] - effects[..., N * L :] @ slopes.astype(np.float32)
    relevance = of_sources - mixed  # the covariance of each instrument with each source
    own, unmixing = relevance.diagonal(), np.linalg.inv(relevance)
    information = np.tile(known.information, L)
    coincidences = count(effects.sum(axis=0), information * own, np.tile(known.skew, L))
    others = 1 - np.tile(np.eye(N), L)  # a unit's own history has taken up its own stand-in
    couplings = (((coincidences.weight * own * others) @ unmixing.T) * others).reshape(N, L, N)

    information *= (coincidences.observed + 0.5) / (coincidences.expected + 0.5)
    noise = unmixing @ (of_stand_ins - mixed @ slopes) @ unmixing.T
    precision = information.reshape(N, L, N).mean(axis=1)
    np.fill_diagonal(precision, np.inf)
    covariance = np.einsum("ajbj->jab", noise.reshape(L, N, L, N)) / precision[:, :, None, None]
    influences = ((effects - effects.mean(axis=0)) / information) @ unmixing.T
    scale = np.sqrt(of_sources.diagonal())
    strength = np.linalg.eigvalsh((relevance + relevance.T) / 2 / np.outer(scale, scale))[0]
    return Bias(couplings, covariance, influences.reshape(-1, N, L, N).mT.astype("f4"), strength)


def _moments(
    data: Transitions, fields: Array, earlier: Array | None, weights: Array
) -> tuple[Array, Array]:
    """The products of the centred columns with each block's residuals, and with each other."""
    width = 2 * data.N * data.lags + 1
    effects = np.zeros((min(BLOCKS, len(data)), data.N, width), np.float32)
    moments, weights = np.zeros((width, width)), weights.astype(np.float32)
    for stretch in stretches(data, fields, "measuring the drive", len(effects)):
        surprises = stretch.surprises if earlier is None else stretch.surprises_without(earlier)
        columns = _columns(stretch, surprises, controls.lags_of(data), weights)
        moments += columns @ columns.T
        effects[stretch.block] += stretch.residuals @ columns.T
    means = moments[-1, :-1] / moments[-1, -1]
    effects = effects[..., :-1] - effects[..., -1:] * means.astype(np.float32)
    return effects, moments[:-1, :-1] - np.outer(moments[-1, :-1], means)


def _columns(stretch: Stretch, surprises: Array, lags: Array, weights: Array) -> Array:
    """Every source's stand-in at each lag, then the sources themselves, then a constant."""
    around = np.array([stretch.at_steps(surprises, control) for control in lags])
    sources, stand_ins = [], []
    for lag, interpolated in enumerate(np.tensordot(weights, around, 1), 1):
        sources.append(stretch.at_steps(stretch.spins, lag))
        prediction = sources[-1] - stretch.at_steps(surprises, lag)
        stand_ins.append(prediction + interpolated * stretch.reaches(lag))
    return np.vstack([*stand_ins, *sources, stretch.reaches(0)])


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
    if not known.further_lags():
        return np.zeros(())
    shares = np.sqrt(_one_sided(known) / (known.nearest.weight**2).clip(1e-12))
    return np.asarray(shares.clip(0, 1)[:, None])


def _from_reverse_links(data: Transitions, known: Coincidences, weights: Array) -> Array:
    """The controls after a step may hold the slow tail of a link the other way, and no drive."""
    shares = weights[:, controls.lags_of(data) < 0].sum(axis=1)
    return np.asarray(_one_sided(known).T[:, :, None, None] * np.outer(shares, shares))


def _from_faded_drives(known: Coincidences, bias: Array) -> Array:
    """With many lags, a drive may fade before the controls. It still shows within a step.

    So what shows there beyond the bias, and beyond noise, counts as an error at every lag.
    """
    lags, within = bias.shape[1], known.within_step
    unexplained = ((within.weight - bias[:, 0]) ** 2 - 2 * within.variance).clip(0)
    np.fill_diagonal(unexplained, 0)
    return np.asarray(_faded(lags) ** 2 * unexplained[:, :, None, None] * np.eye(lags))


def _faded(lags: int) -> float:
    """The share of a drive's variance that the lags after the first can hide from the controls."""
    return 1 - FASTEST_FADING ** (2 * (lags - 1))
