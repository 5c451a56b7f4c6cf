"""The lags that serve as controls, and how a drive is interpolated from them to the model's."""

from typing import Any

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.kinetic.adjusted.constants import FASTEST_FADING, STIFFNESS, WINDOW
from spinfer.kinetic.adjusted.stretches import Predictor
from spinfer.kinetic.transitions import Transitions

# The fadings and frequencies that are tried. The shortest period is about six steps.
_GRID = np.meshgrid(np.linspace(FASTEST_FADING, 1, 81), np.linspace(0, 1, 51))


def lags_of(data: Transitions) -> Array:
    """The two lags past the model's, after the step and before. Those between may hold links."""
    return np.array([-data.lags - 2, -data.lags - 1, data.lags + 1, data.lags + 2])


def require(data: Transitions) -> None:
    """Refuse data whose average step has at most one of its controls within its trial."""
    if _shares(data, data.lags).sum() <= 1:
        raise NoEstimate(
            "the trials, or the stretches without gaps, are too short to tell a link from a"
            f" difference between them, which takes {2 * data.lags + 3} rows or more in each. If"
            " they cannot differ in their base rates, use method adjusted with --drives no"
            " (drives=False in Python). If blank cells make the gaps, --missing absent closes them"
        )


def weights(data: Transitions, fading: Any = 1.0, frequency: Any = 0.0) -> Array:
    """By least squares on the two shapes, and by default a straight line: (..., lags, controls)."""
    lags = np.arange(1, data.lags + 1)
    controls = _shapes(lags_of(data), fading, frequency)[..., None, :, :]
    shares = np.array([_shares(data, lag) for lag in lags.tolist()])[:, None]
    slopes = np.linalg.solve((controls * shares) @ controls.mT, controls)
    return np.einsum("...sl,...lsc->...lc", _shapes(lags, fading, frequency), slopes)


def learned_weights(fit: Predictor, bias: Array) -> Array:
    """For the fading and the frequency that best fit all the pairs' correlations past the lags."""
    data = fit.data
    lags = range(data.lags + 1, data.lags + WINDOW + 1)
    products, squares = np.zeros((len(lags), data.N, data.N)), np.full(data.N, 1e-12)
    for stretch in fit.stretches("timing the drive"):
        surprises = stretch.surprises_without(bias)
        now = stretch.at_steps(surprises)
        squares += np.einsum("ti,ti->i", now, now)
        for total, lag in zip(products, lags, strict=True):
            total += now.T @ stretch.at_steps(surprises, lag)
    products *= np.sqrt(len(data) / np.outer(squares, squares))
    roots = np.sqrt(np.tile([data.reaches(lag).mean() for lag in lags], 2)).clip(1e-6)
    first, second = np.triu_indices(data.N, 1)
    scores = np.vstack([products[:, first, second], products[:, second, first]]) / roots[:, None]

    shapes = _shapes(np.r_[lags, np.negative(lags)], *_GRID) * roots
    candidates = weights(data, *_GRID)
    explained = np.linalg.solve(shapes @ shapes.mT, shapes @ (scores @ scores.T) @ shapes.mT)
    bends = ((candidates - weights(data)) ** 2).sum(axis=-1).mean(axis=-1)
    merit = np.linalg.trace(explained) - STIFFNESS * np.sqrt(scores.shape[1]) * bends
    return np.asarray(candidates[np.unravel_index(merit.argmax(), merit.shape)])


def _shapes(lags: Array, fading: Array, frequency: Array) -> Array:
    """fading^|lag| times the cosine, and times the sine over the frequency: (..., 2, lags)."""
    fading, frequency = (np.asarray(each)[..., None, None] for each in (fading, frequency))
    waves = np.cos(frequency * lags), lags * np.sinc(frequency * lags / np.pi)
    return np.asarray(np.concatenate(waves, axis=-2) * fading ** np.abs(lags))


def _shares(data: Transitions, lag: int) -> Array:
    """Of the steps that have a surprise at this lag, the share that have each control."""
    usable = data.reaches(lag)
    counts = [(data.reaches(control) & usable).sum() for control in lags_of(data)]
    return np.array(counts) / max(usable.sum(), 1)
