"""Time the kinetic methods on each point's first history."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from spinfer.core.arrays import Array
from spinfer.kinetic.fitting import fit
from spinfer.progress import track
from spinfer.replication.stages.support import histories, timing
from spinfer.replication.stages.support.fitters import fitter
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    points, options = task.spec["points"], task.spec["methods"]
    methods = {method: fitter(fit, method, options[method], task.spec) for method in options}
    samples = (each for each in task.parts(task.inputs[0]) if each["simulation"][0].as_py() == 0)
    costs = [1e10 + point["N"] ** 3 for point in points]
    rows = []
    for point, sample in zip(track(points, "timing", costs), samples, strict=True):
        spins = histories.unpack(sample)
        timing.measure(_calls(spins[:3000, :300].copy(), methods), budget=0.0)  # to warm up
        known = histories.describe(point, "h")
        rows += [known | row for row in timing.measure(_calls(spins, methods), budget=0.3)]
    task.write(pd.DataFrame(rows))


def _calls(spins: Array, methods: dict[str, Any]) -> dict[str, Callable[[], object]]:
    return {name: partial(method, spins) for name, method in methods.items()}


if __name__ == "__main__":
    run(main)
