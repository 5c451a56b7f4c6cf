"""The default fits through each interface, at a usual size and with ten times the rows or units.

`python -m tests.benchmarks.interfaces [MODEL...]` prints the table. The command and the workflow
also read the file, check the fit, and write its page.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from spinfer import equilibrium, kinetic, pairwise, spikes
from spinfer.replication.scenarios import driven
from tests.benchmarks.commands import seconds
from tests.benchmarks.pairwise import linked_items
from tests.spikes.networks import poisson


def series(units, rows):
    return driven(units, rows, np.random.default_rng(1), time=50, linked=True)[0]


def votes(units, rows):
    fields = np.random.default_rng(1).normal(0, 0.3, units)
    return equilibrium.UnitModel(np.array([[0.8]]), fields, np.zeros(units, int)).sample(
        rows, rng=1
    )


def trains(units, rows):
    rng = np.random.default_rng(1)
    rates = enumerate(np.geomspace(1, 15, units))
    return {f"n{unit}": poisson(rng, rate, seconds=rows) for unit, rate in rates}


# How to draw the data, the library's fit, and the usual units and rows (for spikes, seconds).
MODELS = {
    "kinetic": (series, lambda spins: kinetic.fit(spins).links(), 20, 10_000),
    "pairwise": (linked_items, lambda spins: pairwise.fit(spins).links(), 30, 1000),
    "equilibrium": (votes, equilibrium.fit_table, 50, 1000),
    "spikes": (trains, lambda times: spikes.fit(times).links(), 30, 900),
}


def saved(data, folder):
    if isinstance(data, dict):
        np.savez(folder / "data.npz", **data)
        return "data.npz"
    pd.DataFrame(data).add_prefix("u").to_csv(folder / "data.csv", index=False)
    return "data.csv"


def through_each(model, data, fit):
    start = time.perf_counter()
    fit(data)
    library = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        file = saved(data, Path(folder))
        overlay = {"datasets": {"mine": {"model": model, "file": file}}}
        Path(folder, "mine.yaml").write_text(yaml.safe_dump(overlay))
        return {
            "library (s)": library,
            "command (s)": seconds(f"spinfer fit {model} {file} --out fit", folder),
            "workflow (s)": seconds(
                "spinfer run results/datasets/mine.parquet --configfile mine.yaml", folder
            ),
        }


def measure(models=tuple(MODELS)):
    for model in models:
        draw, fit, units, rows = MODELS[model]
        through_each(model, draw(units, rows), fit)  # to compile
        for size in ((units, rows), (units, 10 * rows), (10 * units, rows)):
            row = {"model": model, "units": size[0], "rows, or seconds": size[1]}
            yield row | through_each(model, draw(*size), fit)


if __name__ == "__main__":
    print(pd.DataFrame(measure(sys.argv[1:] or MODELS)).round(2).to_string(index=False))
