"""Large files to what a fit takes, each in a process of its own so that its memory shows."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

PROGRAM = """
import json, re, sys, time
from spinfer.app.options import Options
from spinfer.data import dataset, wording
start = time.perf_counter()
dataset.load(Options.from_mapping(json.loads(sys.argv[1])), wording.Account())
peak = re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]
print(time.perf_counter() - start, peak)
"""


def spikes(rng, count=35_000_000):
    rates = rng.lognormal(0, 1, 1000)
    neurons = rng.choice(1000, count, p=rates / rates.sum())
    return {"neuron": neurons, "time": rng.exponential(7200 / count, count).cumsum().round(5)}


def table(rng):
    return {f"u{i}": rng.integers(2, size=100_000, dtype=np.int8) for i in range(1000)}


def measure():
    jobs = {
        "35 million spikes: 1000 neurons, two hours at 5 ms": (spikes, {"bin": "5ms"}),
        "100,000 rows of 1000 units, as 0/1": (table, {}),
    }
    for name, (make, options) in jobs.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "data.csv"
            pyarrow.csv.write_csv(pa.table(make(np.random.default_rng(0))), path)
            given = json.dumps({"model": "kinetic", "file": str(path)} | options)
            output = subprocess.check_output([sys.executable, "-c", PROGRAM, given])
        seconds, kilobytes = map(float, output.split())
        yield {"CSV file": name, "seconds": seconds, "peak memory (GB)": kilobytes / 1e6}
