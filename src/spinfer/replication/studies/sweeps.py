"""FV's claims about one group, tried over the values that the paper leaves open."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from spinfer.equilibrium.model import Model
from spinfer.replication.studies.exact import estimate_exactly, population
from spinfer.replication.studies.repeats import draw_counts, estimate_each


class Sweep(NamedTuple):
    J: Sequence[float]
    h: Sequence[float]
    N: Sequence[int]
    methods: Sequence[str] = ("standard",)
    spread: bool = False  # whether error bars are needed too
    minor_peak: bool = False


_SMALL_FIELDS = (0.0001, 0.0003, 0.001, 0.003, 0.01)
_SIZES = (200, 500, 1000, 2000, 4000, 8000)

SWEEPS = {
    "unique": Sweep([1.5], [0.22], [200, 500, 1000, 2000, 4000, 6000, 8000], spread=True),
    # Below h = 0.21, Eq. 4 has more than one solution at J = 1.5, which is another of FV's cases.
    "one state": Sweep(
        [0.6, 0.9, 1.1, 1.3, 1.5], [0.22, 0.3, 0.5], [100, 200, 1000, 8000], spread=True
    ),
    "symmetric": Sweep([1.1, 1.2, 1.5, 2], [0], [100, 1000, 10_000]),
    "metastable": Sweep([1, 1.1, 1.2, 1.3, 1.4, 1.5], _SMALL_FIELDS, _SIZES),
    "metastable spread": Sweep([1, 1.5], _SMALL_FIELDS, _SIZES, spread=True),
    "disjoint": Sweep(
        [1.5, 2], [0.0001, 0.001, 0.01], [100, 200, 500, 1000, 2000], ["sign-flip", "clustering"]
    ),
    "overlap": Sweep(
        [1.02, 1.03, 1.04, 1.05, 1.06, 1.07, 1.08, 1.09, 1.1],
        [0.00001, 0.0001, 0.001],
        [1000, 2000, 3000, 4000, 6000, 8000],
        ["sign-flip"],
    ),
    "overlap spread": Sweep(
        [1.02, 1.05, 1.08],
        [0.0001, 0.001],
        [100, 500, 1000, 2000, 8000],
        ["sign-flip"],
        spread=True,
    ),
    "minor peak": Sweep([1.5, 2], [0.001, 0.01, 0.1], [200, 1000, 2000], minor_peak=True),
}


def run(sweep: Sweep, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """A row for each point, method and parameter."""
    for J, h, N in product(sweep.J, sweep.h, sweep.N):
        source = population(Model(J, h, N), minor_peak=sweep.minor_peak)
        m = source.m[:, 0]
        point = {"J": J, "h": h, "N": N, "m": source.probability @ m}
        point["negative"] = source.probability @ (1 - np.sign(m)) / 2  # m = 0 counts half
        for method in sweep.methods:
            options = {"flip": "positive"} if method == "sign-flip" else {}
            exact, std = estimate_exactly(source, method, **options), np.full(2, np.nan)
            if sweep.spread:
                std = estimate_each(source, draw_counts(source, rng), method).std(axis=0, ddof=1)
            for values in zip("Jh", (J, h), exact, std, strict=True):
                own = dict(zip(("parameter", "true", "exact", "std"), values, strict=True))
                yield {"method": method} | point | own
