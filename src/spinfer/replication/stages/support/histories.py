"""Tables of spins, and their estimates, on disk: one row a simulation, its spins as packed bits."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa

from spinfer.core.arrays import Array
from spinfer.progress import track
from spinfer.replication.stages.support.task import Task

ARRAYS = ("spins", "J", "h", "groups")  # the columns that do not go into a summary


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
    N = sample["N"][0].as_py()
    spins = np.unpackbits(packed.reshape(-1, (N + 7) // 8), axis=1, count=N)
    spins *= 2
    spins -= 1
    return spins.view(np.int8)  # in which 255 is -1


def read(task: Task, truth: str = "J") -> Iterator[tuple[dict[str, Any], Array, Array]]:
    """Each simulation's labels, spins and true array."""
    label = f"{task.spec['experiment']} by {task.spec['method']}"
    samples = task.parts(task.inputs[0])
    for (point, simulation), sample in zip(simulations(task.spec, label), samples, strict=True):
        true = sample[truth][0].values.to_numpy()
        if truth == "J":
            true = true.reshape(point["N"], -1)
        known = {"method": task.spec["method"]} | point_columns(point) | {"simulation": simulation}
        yield known, unpack(sample), true


def point_columns(point: dict[str, Any], *also: str) -> dict[str, Any]:
    """The columns that tell an experiment's points apart."""
    named = ("couplings", "scenario", *also, "N", "T", "samples")
    return {key: point[key] for key in named if key in point} | point.get("swept", {})


def simulations(spec: dict[str, Any], label: str) -> Iterator[tuple[dict[str, Any], int]]:
    """Each point with each of the batch's repeats, under a bar of progress."""
    pairs = list(product(spec["points"], range(*spec["repeats"])))
    sizes = [point["N"] * point.get("T", point.get("samples")) for point, _ in pairs]
    return track(pairs, label, sizes)
