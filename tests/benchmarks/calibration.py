"""The table of docs/series.md: `python -m tests.benchmarks.calibration`."""

from functools import partial

import numpy as np
import pandas as pd

from spinfer.kinetic import fit
from spinfer.replication.scenarios import SCENARIOS
from tests.kinetic.test_adjusted import DATA, raster, shifted

REPEATS = 40


def cases():
    for name, scenario in SCENARIOS.items():
        yield name, partial(scenario, 20, 20_000)
    if DATA.is_dir():
        cells = raster("purkinje/spikes.csv", "neuron", "time", 0.02, "condition == 'ctl'")
        yield "shifted Purkinje cells", lambda rng: (shifted(cells, rng), None)
        retina = raster("retina/wong1993_p0.times", "Channel", "Time", 0.1)
        yield "shifted retina", lambda rng: (shifted(retina, rng), None)


def rates(spins, J, method):
    links = fit(spins, method).links()
    true = np.zeros(len(links), bool) if J is None else J[~np.eye(len(J), dtype=bool)] != 0
    found = links["q"] < 0.05
    return {
        "unlinked with p < 0.05": (links["p"][~true].dropna() < 0.05).mean(),
        "false-discovery rate": (found & ~true).sum() / max(found.sum(), 1),
        "links found": found[true].mean(),
    }


if __name__ == "__main__":
    rows = [
        {"case": name, "method": method} | rates(*history, method)
        for name, simulate in cases()
        for seed, history in enumerate(
            map(simulate, map(np.random.default_rng, range(100, 100 + REPEATS)))
        )
        for method in (("likelihood", "adjusted") if seed < 3 else ("adjusted",))
    ]
    print(pd.DataFrame(rows).groupby(["case", "method"], sort=False).mean().round(3).to_string())
