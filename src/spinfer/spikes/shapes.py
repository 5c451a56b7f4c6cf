"""The sharp shapes that a correlogram may have on top of its smooth baseline. Each peaks at 1."""

import numpy as np
from scipy.linalg import toeplitz

from spinfer.core.arrays import Array
from spinfer.spikes.correlograms import REACH, STEP

LAGS = np.arange(-REACH, REACH + 1) * STEP
_MS = 0.001

# A synapse is an alpha function, which starts after a delay and peaks one rise time later.
_ONSETS, _RISE_TIMES = np.arange(1, 13) * STEP, np.array([0.25, 0.5, 1, 2]) * _MS
DELAYS, RISES = (grid.ravel() for grid in np.meshgrid(_ONSETS, _RISE_TIMES))


def _synapses() -> Array:
    """As they are counted: rounding both spikes to a step blurs a lag by a triangle."""
    blur = np.linspace(-1, 1, 21)
    since = (LAGS[:, None, None] + blur * STEP - DELAYS[:, None]).clip(0) / RISES[:, None]
    shapes = (since * np.exp(-since)) @ (1 - np.abs(blur))
    return np.asarray(shapes / shapes.max(axis=0))


SYNAPSES = _synapses()
# A sorter misses spikes that overlap, up to 1.5 ms apart.
GAPS = (np.abs(np.arange(-REACH, REACH + 1))[:, None] <= np.arange(4)).astype(float)
# Synchrony is a bell around zero, or the two horns that a gap leaves of one.
_CENTRES, _WIDTHS = np.array([0, 0, 0, 1.5]) * _MS, np.array([1, 2, 4, 0.5]) * _MS
SYNCHRONY = np.exp(-0.5 * ((np.abs(LAGS[:, None]) - _CENTRES) / _WIDTHS) ** 2)


def echoed(autocorrelogram: Array) -> tuple[Array, Array]:
    """The synapses' shapes for one source, and the part of each one's height that is direct.

    The source's other spikes act too, so a link copies its autocorrelogram into the pair's
    (Spivak et al., Commun. Biol. 5, 520).
    """
    shapes = toeplitz(autocorrelogram[2 * REACH :]) @ SYNAPSES
    return shapes / shapes.max(axis=0), 1 / shapes.max(axis=0)


def spectrum(autocorrelogram: Array) -> Array:
    """A train's power at each frequency of a correlogram, as a multiple of a Poisson train's."""
    excess = autocorrelogram[REACH : 3 * REACH + 1] - autocorrelogram[:REACH].mean()
    return np.fft.rfft(np.fft.ifftshift(excess)).real.clip(0)


def power(shapes: Array) -> Array:
    """Each shape's power at the same frequencies."""
    return np.abs(np.fft.rfft(shapes, axis=0)) ** 2
