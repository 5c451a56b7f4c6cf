"""FV's appendix, and their use of Eq. 17 as a test of criticality."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import gammainc

from spinfer.core.arrays import Array
from spinfer.equilibrium.model import Model
from spinfer.replication.studies.exact import population
from spinfer.replication.studies.repeats import draw, estimate_each

_SIZES = (100, 1000, 10_000)
_TESTED_SIZES = (100, 200, 1000, 4000, 10_000)


def approach_to_limits() -> Iterator[dict[str, Any]]:
    """Each quantity of Eqs. 29, 32 and 34 at finite N, beside the limit that FV give for it."""
    for J, h in ((0.5, 0.1), (1.5, 0.22)):
        for N in _SIZES:
            model = Model(J, h, N)
            m = model.solutions()[0].m[0]
            limit = (1 - m**2) / (1 - J * (1 - m**2))
            yield _row(29, model, N * _variance(model), limit)
    for N in _SIZES:
        yield _row(32, Model(1, 0, N), _distance_from_quartic_law(N), 0.0)
    # Eq. 35 puts the fourth derivative of the pressure at -2.
    limit = math.sqrt(24 / 2) * math.gamma(3 / 4) ** 2 / (math.pi * math.sqrt(2))
    for N in _SIZES:
        model = Model(1, 0, N)
        yield _row(34, model, math.sqrt(N) * _variance(model), limit)


def power_of_critical_test(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """How often Eq. 17 at the point of Fig. 11 exceeds 95% of its values at the critical point."""
    for N in _TESTED_SIZES:
        at = _critical_couplings(Model(1, 0, N), rng)
        near = _critical_couplings(Model(0.999, 0.0001, N), rng)
        threshold = np.quantile(at, 0.95)
        yield {"N": N, "threshold": threshold, "power": np.mean(near > threshold)}


def _critical_couplings(model: Model, rng: np.random.Generator) -> Array:
    """The J of Eq. 17, for each of 1000 repeats."""
    samples = draw(population(model), 1000, rng)
    return estimate_each(samples, model.sizes, "critical")[:, 0]


def _row(equation: int, model: Model, value: float, limit: float) -> dict[str, Any]:
    point = {"J": model.J[0, 0], "h": model.h[0], "N": model.sizes[0]}
    return {"equation": equation} | point | {"value": value, "limit": limit}


def _variance(model: Model) -> float:
    m, probability, _ = population(model)
    return float(np.cov(m[:, 0], aweights=probability, ddof=0))


def _distance_from_quartic_law(N: int) -> float:
    """The largest gap between the distribution functions of N^¼ m and of exp(-x⁴/12)."""
    m, probability, _ = population(Model(1, 0, N))
    x = N**0.25 * (m[:, 0] + 1 / N)  # each lattice point's cell ends half a step above it
    law = (1 + np.sign(x) * gammainc(1 / 4, x**4 / 12)) / 2
    return float(np.abs(probability.cumsum() - law).max())
