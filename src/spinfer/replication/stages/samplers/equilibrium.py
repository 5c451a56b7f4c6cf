"""Exact samples of FV's magnetizations."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from spinfer.equilibrium.histogram import histogram
from spinfer.equilibrium.model import Model
from spinfer.equilibrium.peaks import Peak, find_peaks
from spinfer.progress import track
from spinfer.replication.stages.support import seeds
from spinfer.replication.stages.support.histograms import magnetization_columns, point_columns


def histograms(spec: dict[str, Any]) -> Iterator[pd.DataFrame]:
    repeats = range(*spec["repeats"])
    for point in track(spec["points"], f"sampling {spec['experiment']}"):
        model = Model(point["J"], point["h"], point["sizes"])
        source = _minor_peak(model) if "peak" in spec else model
        streams = (seeds.generator(spec, point, repeat) for repeat in repeats)
        samples = (source.sample(point["samples"], rng=rng) for rng in streams)
        merged = [histogram(m, point["sizes"]) for m in samples]
        yield pd.DataFrame(
            point_columns(point)
            | {"repeat": np.repeat(repeats, [len(each.weights) for each in merged])}
            | magnetization_columns(np.vstack([each.m for each in merged]))
            | {"count": np.concatenate([each.weights for each in merged]).astype(int)}
        )


def _minor_peak(model: Model) -> Peak:
    peaks = find_peaks(model)
    if len(peaks) < 2:
        raise ValueError(f"{model} has no minor peak to sample; raise J, or lower h or N")
    return peaks[-1]
