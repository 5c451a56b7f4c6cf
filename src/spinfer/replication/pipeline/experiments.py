"""An experiment's settings as the points at which it is run.

A point holds all that defines its model and its sample. Under `swept` it has the further columns,
if any, that tell it from the experiment's other points.
"""

from itertools import accumulate, pairwise, product
from typing import Any

type Settings = dict[str, Any]

_SWEEPABLE = ("N", "T", "samples", "couplings", "strength", "scenario", "J", "h")


def group_count(experiment: Settings) -> int:
    return len(experiment["J"]) if is_matrix(experiment.get("J")) else 1


def swept(experiment: Settings) -> list[str]:
    """The settings that take more than one value."""
    values = {key: each(experiment[key]) for key in _SWEEPABLE if key in experiment}
    if "J" in experiment:
        values |= {"J": _couplings(experiment), "h": _fields(experiment)}
    return [key for key in values if len(values[key]) > 1]


def points(experiment: Settings) -> list[Settings]:
    """Every combination of the swept settings."""
    found, varying = models(experiment), swept(experiment)
    if "samples" in experiment:
        sized = [model | {"samples": M} for model in found for M in each(experiment["samples"])]
        if "samples" in varying:
            return [_marked(point, {"samples": point["samples"]}) for point in sized]
        return sized
    return [
        model | {"T": T}
        for model in found
        for T in experiment.get("T") or [experiment["steps_per_spin"] * model["N"]]
    ]


def models(experiment: Settings) -> list[Settings]:
    """The points, but for the size of their samples."""
    if "scenario" in experiment:
        return [
            {"scenario": s, "N": N} for s, N in product(experiment["scenario"], experiment["N"])
        ]
    return _of_groups(experiment) if "J" in experiment else _of_networks(experiment)


def files(experiment: Settings) -> list[str]:
    """The couplings that are read, not drawn."""
    return [name for name in each(experiment.get("couplings", [])) if "." in str(name)]


def is_matrix(value: object) -> bool:
    return isinstance(value, list) and isinstance(value[0], list)


def each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _of_groups(experiment: Settings) -> list[Settings]:
    k, fields, found = group_count(experiment), _fields(experiment), []
    for J, h, N in product(_couplings(experiment), fields, experiment["N"]):
        model = {"J": J, "h": h, "N": N, "sizes": _divide(N, experiment.get("shares", [1] * k))}
        if k > 1 and len(fields) > 1:
            model = _marked(model, {f"h{group + 1}": value for group, value in enumerate(h)})
        found.append(model)
    return found


def _of_networks(experiment: Settings) -> list[Settings]:
    fields, strengths, found = each(experiment["h"]), each(experiment.get("strength", 1)), []
    for couplings, strength, h, N in product(
        each(experiment["couplings"]), strengths, fields, experiment["N"]
    ):
        model = {"couplings": couplings, "h": float(h), "N": N, "strength": float(strength)}
        columns = {"field": float(h)} if len(fields) > 1 else {}
        if len(strengths) > 1:
            columns["strength"] = float(strength)
        found.append(_marked(model, columns))
    return found


def _couplings(experiment: Settings) -> list[list[list[float]]]:
    J = experiment["J"]
    matrices = [J] if is_matrix(J) else [[[value]] for value in dict.fromkeys(each(J))]
    return [[list(map(float, row)) for row in matrix] for matrix in matrices]


def _fields(experiment: Settings) -> list[list[float]]:
    """Beside a matrix J, a list has one value a group, and so a sweep is a list of lists."""
    h, k = experiment["h"], group_count(experiment)
    is_one_vector = is_matrix(experiment["J"]) and not is_matrix(h) and len(each(h)) == k
    vectors = [h] if is_one_vector else each(h)
    # A single value serves every group.
    full = (each(vector) * k if len(each(vector)) == 1 else vector for vector in vectors)
    return [list(map(float, vector)) for vector in dict.fromkeys(map(tuple, full))]


def _marked(point: Settings, columns: Settings) -> Settings:
    return point | {"swept": point.get("swept", {}) | columns} if columns else point


def _divide(N: int, shares: list[float]) -> list[int]:
    edges = [round(N * part / sum(shares)) for part in accumulate(shares, initial=0)]
    return [end - start for start, end in pairwise(edges)]
