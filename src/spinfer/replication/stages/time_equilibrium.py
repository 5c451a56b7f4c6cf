"""Time the equilibrium methods on each point's first sample."""

from functools import partial

import pandas as pd

from spinfer.equilibrium.fitting import fit
from spinfer.replication.stages.support import histograms, timing
from spinfer.replication.stages.support.fitters import fitter
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    rows = []
    for point, [(_, m, counts), *_] in histograms.read(task):
        calls = {
            method: partial(
                fitter(fit, method, options, task.spec), m.repeat(counts, axis=0), point["sizes"]
            )
            for method, options in task.spec["methods"].items()
        }
        timing.measure(calls, budget=0.0)  # to warm up
        rows += [histograms.describe(point) | row for row in timing.measure(calls, budget=0.15)]
    task.write(pd.DataFrame(rows))


if __name__ == "__main__":
    run(main)
