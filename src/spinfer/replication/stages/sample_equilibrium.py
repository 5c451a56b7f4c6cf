"""Draw exact samples of the magnetizations."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from spinfer.equilibrium.model import Model
from spinfer.equilibrium.peaks import Peak, find_peaks
from spinfer.progress import track
from spinfer.replication.stages.support import histograms, seeds
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    task.write(_tables(task.spec))


def _tables(spec: dict[str, Any]) -> Iterator[pd.DataFrame]:
    for point in track(spec["points"], f"sampling {spec['experiment']}"):
        model = Model(point["J"], point["h"], point["sizes"])
        source = _minor_peak(model) if "peak" in spec else model
        samples = (
            (repeat, source.sample(point["samples"], rng=seeds.generator(spec, point, repeat)))
            for repeat in range(*spec["repeats"])
        )
        yield histograms.to_table(point, samples)


def _minor_peak(model: Model) -> Peak:
    peaks = find_peaks(model)
    if len(peaks) < 2:
        raise ValueError(f"{model} has no minor peak to sample; raise J, or lower h or N")
    return peaks[-1]


if __name__ == "__main__":
    run(main)
