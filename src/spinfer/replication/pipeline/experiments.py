"""An experiment's settings as the points at which it is run."""

from itertools import accumulate, pairwise, product
from typing import Any, TypeAlias

Settings: TypeAlias = dict[str, Any]


def groups(experiment: Settings) -> int:
    return len(experiment["J"]) if _is_matrix(experiment.get("J")) else 1


def swept(experiment: Settings) -> list[str]:
    """The settings that take more than one value."""
    keys = ["N", "T", "couplings"] + ["J", "h"] * (not _is_matrix(experiment.get("J")))
    return [key for key in keys if len(_each(experiment.get(key))) > 1]


def points(experiment: Settings) -> list[Settings]:
    """Every combination of the swept settings, each with all that defines its model."""
    if experiment["model"] == "kinetic":
        return [
            {"couplings": couplings, "h": float(experiment["h"]), "N": N, "T": T}
            for couplings, N in product(_each(experiment["couplings"]), experiment["N"])
            for T in experiment.get("T") or [experiment["steps_per_spin"] * N]
        ]
    J, h, k = experiment["J"], experiment["h"], groups(experiment)
    if _is_matrix(J):
        models = [(J, h if isinstance(h, list) else [h] * k)]
    else:
        models = [
            ([[a]], [b]) for a, b in product(dict.fromkeys(_each(J)), dict.fromkeys(_each(h)))
        ]
    shares = experiment.get("shares", [1] * k)
    return [
        {
            "J": [list(map(float, row)) for row in J],
            "h": list(map(float, h)),
            "N": N,
            "sizes": _divide(N, shares),
        }
        for (J, h), N in product(models, experiment["N"])
    ]


def models(experiment: Settings) -> list[Settings]:
    return points(experiment)


def batches(experiment: Settings, size: int) -> list[range]:
    """The repeats that each job takes."""
    repeats = range(experiment["repeats"])
    return [repeats[first : first + size] for first in repeats[::size]]


def _divide(N: int, shares: list[float]) -> list[int]:
    edges = [round(N * part / sum(shares)) for part in accumulate(shares, initial=0)]
    return [end - start for start, end in pairwise(edges)]


def _is_matrix(J: object) -> bool:
    return isinstance(J, list) and isinstance(J[0], list)


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
