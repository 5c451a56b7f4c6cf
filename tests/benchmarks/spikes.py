"""The fit to spike times: its speed beside pynapple, its memory, and its rates of error.

`python -m tests.benchmarks.spikes [WORD...]` prints the tables whose titles hold those words.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from spinfer import data, spikes
from tests.benchmarks.commands import seconds
from tests.spikes.networks import bursting, network, poisson, shadowed, synchronous

DATA = Path(__file__).parents[3] / "shared" / "data"
PEERS_PYTHON = Path(".venv-peers/bin/python")
PROGRAM = """
import re, sys, time, numpy as np
units, seconds, rng = int(sys.argv[1]), int(sys.argv[2]), np.random.default_rng(0)
rates = rng.lognormal(0, 1, units)
trains = [np.sort(rng.uniform(0, seconds, int(r * seconds))) for r in 5 * rates / rates.mean()]
{}
run(trains[:3])
start = time.process_time()
run(trains)
print(time.process_time() - start, re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""
OURS = "from spinfer import spikes\ndef run(trains): spikes.fit(trains).links()"
PYNAPPLE = """
import pynapple as nap
def run(trains):
    group = nap.TsGroup({i: nap.Ts(train) for i, train in enumerate(trains)})
    nap.compute_crosscorrelogram(group, 0.0005, 0.03)
"""
NETWORKS = {
    "30 minutes, 2 to 10 Hz": {},
    "10 minutes": {"seconds": 600},
    "0.5 to 40 Hz": {"rates": (0.5, 40)},
    "a strong drive": {"drive": 1},
    "a rhythm of 8 Hz": {"rhythm": 8},
    "a rhythm of 40 Hz": {"rhythm": 40},
    "bursts": {"bursts": 0.5},
}


def speed():
    """Processor time on one thread, for units that fire at 5 Hz on average."""
    jobs = [
        ("spinfer: the whole fit", sys.executable, OURS, 300, 3600),
        ("pynapple: the correlograms alone", PEERS_PYTHON, PYNAPPLE, 300, 3600),
        ("spinfer: the whole fit", sys.executable, OURS, 1000, 7200),
    ]
    for name, python, code, units, length in jobs:
        command = ["env", "OMP_NUM_THREADS=1", python, "-c", PROGRAM.format(code)]
        output = subprocess.check_output([*command, str(units), str(length)])
        taken, kilobytes = map(float, output.split())
        size = f"{units} units, {length / 3600:g} h"
        yield {"job": name, "size": size, "seconds": taken, "peak memory (GB)": kilobytes / 1e6}


def command_speed():
    """The whole command, from an `.npz` file, by the clock."""
    rng = np.random.default_rng(0)
    rates = rng.lognormal(0, 1, 300)
    trains = {f"n{i}": poisson(rng, r, 3600) for i, r in enumerate(5 * rates / rates.mean())}
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/trains.npz", **trains)
        for command in ("spinfer fit spikes trains.npz", "spinfer fit spikes trains.npz --out fit"):
            yield {"job": command, "size": "300 units, 1 h", "seconds": seconds(command, folder)}


def detection(runs=10):
    for name, settings in NETWORKS.items():
        tables = []
        for seed in range(100, 100 + runs):
            trains, J, delay = network(np.random.default_rng(seed), **settings)
            others = ~np.eye(len(J), dtype=bool)
            tables.append(spikes.fit(trains).links().assign(J=J[others], lag=delay[others]))
        links = pd.concat(tables)
        linked, found = links["J"] != 0, links["q"] < 0.05
        ranks, true = rankdata(-links["p"])[linked], links[linked]
        yield {
            "network": name,
            "found": found[linked].mean(),
            "false discoveries": (~linked[found]).mean(),
            "Matthews": np.corrcoef(linked, found)[0, 1],
            "ROC area": (ranks.mean() - (len(ranks) + 1) / 2) / (~linked).sum(),
            "slope of J": true["estimate"] @ true["J"] / (true["J"] @ true["J"]),
            "coverage": ((true["estimate"] - true["J"]).abs() < 1.96 * true["se"]).mean(),
            "delay's error (ms)": 1000 * (true["delay"] - true["lag"]).abs().median(),
        }


def _unlinked(rng):
    rates = np.geomspace(0.5, 20, 250)
    yield "Poisson", [[poisson(rng, rate) for rate in rates] for _ in range(4)]
    yield "bursts", [[bursting(rng, rate) for rate in rates] for _ in range(2)]
    trains = [poisson(rng, 5) for _ in range(40)]
    yield "a gap", [shadowed(trains, gap) for gap in (0.0005, 0.001, 0.0015)]
    yield "synchrony", [synchronous(rng, 40, jitter) for jitter in (0.0003, 0.001, 0.002)]
    if DATA.is_dir():
        cells = [
            data.read_spikes(DATA / "purkinje/spikes.csv", where=f"condition={condition}")
            for condition in ("ctl", "bicu")
        ]
        retinas = [
            data.read_spikes(DATA / "retina" / name)
            for name in ("wong1993_p0.times", "P9_CTRL_MY1_1A.txt")
        ]
        for name, sets in (("Purkinje cells", cells * 10), ("retinas", retinas * 2)):
            sets = [list(trains.values()) for trains in sets]
            yield f"{name}, shifted", [_shifted(trains, rng) for trains in sets]
            yield (
                f"{name}, jittered",
                [[t + rng.uniform(-0.025, 0.025, len(t)) for t in trains] for trains in sets],
            )


def _shifted(trains, rng):
    length = max(map(max, trains))
    return [(train + rng.uniform(0, length)) % length for train in trains]


def calibration():
    """How often p falls below each level, as a multiple of that level. 1 is uniform."""
    for name, sets in _unlinked(np.random.default_rng(0)):
        links = pd.concat(spikes.fit(trains).links() for trains in sets).dropna(subset="p")
        levels = [level for level in (0.05, 0.01, 1e-3, 1e-4) if level * len(links) > 5]
        ratios = {f"{level:g}": (links["p"] < level).mean() / level for level in levels}
        yield {"trains": name, "pairs": len(links), "links": (links["q"] < 0.05).sum()} | ratios


def contrasts(runs=20):
    """Two recordings of one network: how often a pair, or the whole, seems to have changed."""
    found = []
    for seed in range(runs):
        trains = network(np.random.default_rng(seed)).trains
        halves = [t[t < 900] for t in trains], [t[t >= 900] for t in trains]
        found.append(spikes.fit(halves[0]).contrast(spikes.fit(halves[1])))
    pairs = np.mean([(each.to_frame()["p"] < 0.05).mean() for each in found])
    yield {"pairs with p < 0.05": pairs, "whole": np.mean([each.p < 0.05 for each in found])}


if __name__ == "__main__":
    for measure in (speed, command_speed, detection, calibration, contrasts):
        if all(word in measure.__name__ for word in sys.argv[1:]):
            print(pd.DataFrame(measure()).round(3).to_string(index=False), end="\n\n", flush=True)
