"""Equilibrium samples on disk: each repeat's distinct magnetizations, with their counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from spinfer.core.arrays import Array
from spinfer.replication.stages.support.task import Task


def point_columns(point: dict[str, Any]) -> dict[str, float]:
    """The columns that tell an experiment's points apart. J and h are NaN for several groups."""
    J, h = (point["J"][0][0], point["h"][0]) if len(point["h"]) == 1 else (np.nan, np.nan)
    return {"N": point["N"], "J": J, "h": h} | point.get("swept", {})


def parameter_names(point: dict[str, Any]) -> list[str]:
    """Of J's upper triangle followed by h."""
    k = len(point["h"])
    if k == 1:
        return ["J", "h"]
    couplings = [f"J{a + 1}{b + 1}" for a, b in zip(*np.triu_indices(k), strict=True)]
    return couplings + [f"h{group + 1}" for group in range(k)]


def magnetization_columns(m: Array, prefix: str = "m") -> dict[str, Array]:
    return {f"{prefix}{group + 1}": column for group, column in enumerate(m.T)}


def read(task: Task) -> Iterator[tuple[dict[str, Any], list[tuple[int, Array, Array]]]]:
    """Each point, with the number, magnetizations and counts of each of its repeats."""
    for point, table in zip(task.spec["points"], task.parts(task.inputs[0]), strict=True):
        m = np.column_stack([table[f"m{group + 1}"] for group in range(len(point["h"]))])
        repeats, starts = np.unique(table["repeat"], return_index=True)
        parts = (np.split(values, starts[1:]) for values in (m, table["count"].to_numpy()))
        yield point, list(zip(repeats.tolist(), *parts, strict=True))
