"""Time an experiment's methods on each point's first sample."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from spinfer import progress
from spinfer.replication.stages.support import fitters, histograms, histories, timing
from spinfer.replication.stages.support.task import Task


def main(task: Task) -> None:
    fits = {method: fitters.fitter(task.spec, method) for method in task.spec["options"]}
    rows = []
    for known, data, warm_up in _samples(task):
        with progress.shown(False):
            for fit in fits.values():
                fit(*warm_up)
        calls = {name: partial(fit, *data) for name, fit in fits.items()}
        rows += [known | row for row in timing.measure(calls, budget=0.3)]
    task.write(pd.DataFrame(rows))


def _samples(task: Task) -> Iterator[tuple[dict[str, Any], list[Any], list[Any]]]:
    """Each point's labels, a fit's arguments, and those of a fit that warms up."""
    if task.spec["model"] == "equilibrium":
        for point, repeats in histograms.read(task):
            _, m, counts = repeats[0]
            data = [m.repeat(counts, axis=0), point["sizes"]]
            yield histograms.point_columns(point), data, data
    else:
        points = task.spec["points"]
        first = (part for part in task.parts(task.inputs[0]) if part["simulation"][0].as_py() == 0)
        costs = [1e10 + point["N"] ** 3 for point in points]  # a fixed time, and a matrix solve
        for point, sample in zip(progress.track(points, "timing", costs), first, strict=True):
            spins = histories.unpack(sample)
            corner = spins[:3000, :300].copy()  # enough to compile the same kernels
            yield histories.point_columns(point, "h"), [spins], [corner]
