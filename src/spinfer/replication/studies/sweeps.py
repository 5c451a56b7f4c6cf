"""The bias of FV's estimators: in the cases that they state, and over the values left open."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from spinfer.equilibrium.model import Model
from spinfer.equilibrium.parameters import join
from spinfer.replication.studies.exact import estimate_exactly, population
from spinfer.replication.studies.repeats import draw, estimate_each


class Sweep(NamedTuple):
    J: Sequence[Any]  # numbers for one group, and matrices for two equal ones
    h: Sequence[Any]
    N: Sequence[int]
    methods: Sequence[str] = ("standard",)
    repeats: int = 200  # enough for a bias; comparing error bars with each other takes 1000
    peak: str | None = None


_REMEDIES = ("sign-flip", "clustering")
_SMALL_FIELDS = (0.0001, 0.0003, 0.001, 0.003, 0.01)
_SIZES = (200, 500, 1000, 2000, 4000, 8000)
_ALL_SIZES = (100, *_SIZES, 10_000)
_PAIR_SIZES = (200, 400, 600, 1000, 2000)
_ONE_PEAK = Sweep([1.5, 2], [0.001, 0.1, 0.15], [200, 1000, 2000])

SWEEPS = {
    "unique": Sweep([1.5], [0.22], _SIZES, repeats=1000),
    # Below h = 0.21, Eq. 4 has more than one solution at J = 1.5, which is another of FV's cases.
    "one state": Sweep(
        [0.6, 0.9, 1.1, 1.3, 1.5], [0.22, 0.3, 0.5], [100, 200, 1000, 8000], repeats=1000
    ),
    "symmetric": Sweep([1.1, 1.2, 1.5, 2], [0], [100, 1000, 10_000]),
    "symmetric remedies": Sweep([1.5], [0], _ALL_SIZES, _REMEDIES),
    "metastable": Sweep([1, 1.1, 1.2, 1.3, 1.4, 1.5], _SMALL_FIELDS, _SIZES),
    "metastable spread": Sweep([1, 1.5], _SMALL_FIELDS, _SIZES, repeats=1000),
    "disjoint": Sweep([1.5, 2], [0.001, 0.01], [100, 200, 300, 500, 1000, 2000], _REMEDIES),
    "overlap": Sweep(
        [1.02, 1.03, 1.04, 1.05, 1.06, 1.07, 1.08, 1.09, 1.1],
        [0.00001, 0.0001, 0.001],
        [100, 1000, 2000, 3000, 4000, 6000, 8000],
        ["sign-flip"],
        repeats=0,
    ),
    "overlap spread": Sweep([1.02, 1.05, 1.08], [0.0001, 0.001], [1000, 2000, 8000], _REMEDIES),
    "minor peak": _ONE_PEAK._replace(peak="minor"),
    "major peak": _ONE_PEAK._replace(peak="major"),
    "critical": Sweep([1], [0], _ALL_SIZES, ["standard", "critical"]),
    "near critical": Sweep([0.999], [0.0001], _ALL_SIZES, ["standard", "critical"]),
    "Eq. 26": Sweep(
        [[[1.4, 0.98], [0.98, 1.4]]], [[0.001, 0.002]], _PAIR_SIZES, ["standard", *_REMEDIES]
    ),
    "Eq. 27": Sweep(
        [[[2.8, 0.7], [0.7, 2.8]]], [[0.32, -0.32]], _PAIR_SIZES, ["standard", *_REMEDIES]
    ),
}


def run(sweep: Sweep, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """A row for each point, method and parameter."""
    for J, h, N in product(sweep.J, sweep.h, sweep.N):
        if np.ndim(J) == 0:
            model, names, point = Model(J, h, N), ["J", "h"], {"J": J, "h": h, "N": N}
        else:
            model, names = Model(J, h, [N // 2, N // 2]), ["J11", "J12", "J22", "h1", "h2"]
            point = {"J": np.nan, "h": np.nan, "N": N}
        source = population(model, peak=sweep.peak)
        m = source.m.mean(axis=1)
        point["m"] = source.probability @ m
        point["negative"] = source.probability @ (1 - np.sign(m)) / 2  # m = 0 counts half
        samples = draw(source, sweep.repeats, rng)
        for method in sweep.methods:
            options = {"flip": "positive"} if method == "sign-flip" else {}
            columns: dict[str, Any] = {"parameter": names, "true": join(model.J, model.h)}
            columns["exact"] = estimate_exactly(source, method, **options)
            if sweep.repeats:
                estimates = estimate_each(samples, model.sizes, method, **options)
                columns |= {"mean": estimates.mean(axis=0), "std": estimates.std(axis=0, ddof=1)}
            for values in zip(*columns.values(), strict=True):
                yield {"method": method} | point | dict(zip(columns, values, strict=True))
