"""Kinetic samples and estimates on disk: one row a simulation, its history as packed bits."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from spinfer.core.arrays import Array
from spinfer.progress import track
from spinfer.replication.stages.support.task import Task

POINT = ["couplings", "N", "T"]
SCORES = ["method", *POINT, "simulation", "bias", "rmse", "estimated"]


def row(scalars: dict[str, Any], **arrays: Array) -> pa.Table:
    """One row, in which each array is flattened into a cell."""
    cells = {
        name: pa.LargeListArray.from_arrays([0, values.size], values.ravel())
        for name, values in arrays.items()
    }
    return pa.table({name: [value] for name, value in scalars.items()} | cells)


def pack(spins: Array) -> bytes:
    """Eight spins a byte, the first in the highest bit, with each step padded to whole bytes."""
    blocks = np.array_split(spins, 1 + spins.size // 10_000_000)
    return b"".join(np.packbits(block > 0, axis=1).tobytes() for block in blocks)


def unpack(sample: pa.Table) -> Array:
    packed = np.frombuffer(sample["spins"][0].as_buffer(), np.uint8)
    spins = np.unpackbits(
        packed.reshape(sample["T"][0].as_py(), -1), axis=1, count=sample["N"][0].as_py()
    )
    spins *= 2
    spins -= 1
    return spins.view(np.int8)


def scored(
    task: Task, estimate: Callable[[Array], dict[str, tuple[Array, Array]]]
) -> Iterator[pa.Table]:
    """Each simulation's named estimates of J and h, with CLMT's scores.

    Bias and RMSE are relative to the mean size of a coupling, over the spins with an estimate.
    """
    sizes = [p["N"] * p["T"] for p in task.spec["points"] for _ in range(*task.spec["repeats"])]
    label = f"{task.spec['experiment']} by {task.spec['method']}"
    for _, sample in zip(track(sizes, label, sizes), task.parts(task.inputs[0]), strict=True):
        known = sample.select([*POINT, "simulation"]).to_pylist()[0]
        true = sample["J"][0].values.to_numpy().reshape(known["N"], -1)
        for method, (J, h) in estimate(unpack(sample)).items():
            error = (J - true)[np.isfinite(J)] / np.abs(true).mean()
            scores = {
                "bias": error.mean() if error.size else np.nan,
                "rmse": np.sqrt(np.mean(error**2)) if error.size else np.nan,
                "estimated": error.size / J.size,
            }
            yield row({"method": method} | known | scores, J=J, h=h)
