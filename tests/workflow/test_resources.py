"""Jobs stay within the memory that they ask for. With -s, this prints the measurements."""

import subprocess
import sys

import pytest

from spinfer.replication.pipeline import settings
from spinfer.replication.pipeline.costs import WRAPPER_MB
from spinfer.replication.pipeline.plan import Plan
from tests.workflow.checkout import ENVIRONMENT, ROOT

ONE = {"J": 1.5, "h": 0.001}
TWO = {"J": [[1.4, 0.98], [0.98, 1.4]], "h": 0.001}
KIM = {"model": "kinetic", "couplings": "uniform", "repeats": 1}
MOMENTS = ["mean-field", "yule-walker"]
EXPERIMENTS = {
    "repeats": ONE | {"N": [1000, 8000], "repeats": 1000, "methods": ["clustering"]},
    "samples": ONE | {"N": [1000], "samples": 5_000_000, "repeats": 2, "methods": ["standard"]},
    "lattice": TWO | {"N": [2000], "repeats": 2, "methods": ["likelihood"]},
    "large_lattice": TWO | {"N": [6000], "repeats": 1, "methods": ["likelihood"]},
    "simulations": KIM | {"N": [100], "repeats": 500, "methods": MOMENTS},
    "spins": KIM | {"N": [3000], "methods": [*MOMENTS, "shrinkage"]},
    "timed": KIM | {"N": [5000], "methods": MOMENTS, "timed": True},
    "steps": KIM | {"N": [100], "T": [500_000], "methods": ["mean-field", "likelihood"]},
    "gaussian": KIM | {"N": [2000], "couplings": "gaussian", "methods": ["debiased"]},
    "sparse": KIM
    | {"N": [100], "T": [10_000], "couplings": "sparse"}
    | {"methods": ["likelihood", "lasso", "decimation"]},
}
# A process starts with its parent's peak, so a small one stands between the tests and the job.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, time.perf_counter() - start)
"""


def measure(job, folder):
    for earlier in job.after:
        if not (folder / earlier.outputs[0]).exists():
            measure(earlier, folder)
    (folder / job.outputs[0]).parent.mkdir(parents=True, exist_ok=True)
    stage = [sys.executable, "-m", f"spinfer.replication.stages.{job.stage}", "--log", "log"]
    said = subprocess.check_output(
        [sys.executable, "-c", METER, *stage, "--input", *job.inputs, "--output", *job.outputs],
        input=job.json,
        text=True,
        cwd=folder,
        env=ENVIRONMENT | {"OMP_NUM_THREADS": "1"},
    )
    megabytes, seconds = map(float, said.split())
    asked = job.cost.mem_mb(1)
    print(f"\n{job.outputs[0]}: {megabytes:.0f} of {asked} MB,", end=" ")
    print(f"{seconds:.1f} s against {job.cost.seconds:.1f} expected", end="")
    assert megabytes + WRAPPER_MB <= asked


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="memory is measured in Linux's units")
@pytest.mark.parametrize("name", [*EXPERIMENTS, "equivalence"])
def test_jobs_stay_within_their_memory(tmp_path, name):
    plan = Plan(settings.load(ROOT, {"experiments": EXPERIMENTS}))
    measure(plan.result(name), tmp_path)
    if "lattice" in name:
        measure(plan.job("find_peaks", name=name), tmp_path)
