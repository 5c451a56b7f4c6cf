"""Simulated series with known links, most of them with something else that looks like links."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic.models import KIM

Scenario = Callable[[int, int, np.random.Generator], tuple[Array, Array]]


def bursts(N: int, T: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Independent units that switch between the rates 0.02 and 0.5 about every 50 steps."""
    bursting = (np.cumsum(rng.random((T, N)) < 1 / 50, axis=0) + rng.integers(2, size=N)) % 2
    up = rng.random((T, N)) < np.where(bursting, 0.5, 0.02)
    return np.where(up, 1, -1).astype(np.int8), np.zeros((N, N))


def driven(
    N: int,
    T: int,
    rng: np.random.Generator,
    time: float = 200,
    fields: int = 1,
    signed: bool = False,
    linked: bool = False,
) -> tuple[Array, Array]:
    """A KIM under hidden AR(1) fields of standard deviation 0.5 and the given time constant.

    Each unit feels one field, with a loading from 0.5 to 1.5, or a Gaussian one if `signed`.
    If `linked`, a tenth of the couplings between different units are ±0.08.
    """
    J = np.zeros((N, N))
    if linked:
        J = rng.choice([-0.08, 0, 0.08], (N, N), p=[0.05, 0.9, 0.05]) * (1 - np.eye(N))
    loadings = np.zeros((N, max(fields, 1)))
    if fields:
        sizes = rng.normal(size=N) if signed else rng.uniform(0.5, 1.5, N)
        field_of_unit = np.arange(N) * fields // N
        loadings[np.arange(N), field_of_unit] = sizes
    hidden = 0.5 * autoregression(T, loadings.shape[1], time, rng)
    return KIM(J, 0, loadings).simulate(T, rng=rng, inputs=hidden), J


def autoregression(T: int, count: int, time: float, rng: np.random.Generator) -> Array:
    """Stationary AR(1) series of variance one, shape (T, count)."""
    decay, series = np.exp(-1 / time), rng.normal(size=(T, count))
    series[1:] *= np.sqrt(1 - decay**2)
    for shift in 2 ** np.arange(T.bit_length()):  # each pass doubles how far back the sums reach
        series[shift:] += decay**shift * series[:-shift]
    return series


# Each takes N, T and a generator, and gives the spins and the true J.
SCENARIOS: dict[str, Scenario] = {
    "links": partial(driven, fields=0, linked=True),
    "bursts": bursts,
    "slow-drive": driven,
    "fast-drive": partial(driven, time=20),
    "signed-drive": partial(driven, signed=True),
    "two-drives": partial(driven, fields=2),
    "links-and-drive": partial(driven, linked=True),
}
