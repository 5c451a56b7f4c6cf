"""Jobs stay within the memory that they ask for. With -s, this prints the measurements."""

import re
import sys

import pytest

from tests.workflow.checkout import Checkout

WRAPPER_MB = 330  # the two Snakemakes that wrap a job under Slurm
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
    "pairs": {"model": "pairwise", "couplings": "sparse", "N": 200, "samples": 20_000, "repeats": 1}
    | {"methods": ["pseudo-likelihood", "decimation"]},
    "drive": {"model": "scenarios", "scenario": "slow-drive", "N": 50, "T": 100_000, "repeats": 1},
    "sparse": KIM
    | {"N": [100], "T": [10_000], "couplings": "sparse"}
    | {"methods": ["likelihood", "lasso", "decimation"]},
}
# Python runs this as each process starts, so a job's log ends with its peak.
METER = """
import atexit, sys

@atexit.register
def peak():
    if "spinfer.replication.stages.support.task" in sys.modules:
        print(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="memory is read from Linux's /proc")
@pytest.mark.parametrize("name", [*EXPERIMENTS, "equivalence"])
def test_jobs_stay_within_their_memory(tmp_path, name):
    checkout = Checkout.fresh(tmp_path, {"experiments": EXPERIMENTS})
    (tmp_path / "src/sitecustomize.py").write_text(METER)
    folder = {"timed": "timings", "equivalence": "map"}.get(name, "summaries")
    targets = [f"results/{folder}/{name}.parquet"]
    plan = checkout.run(*targets, "--dry-run").stdout
    request = re.compile(r"(\S+).*?resources: (?=.*?mem_mb=(\d+)).*?runtime=(\d+)", re.S)
    requests = [found.groups() for job in plan.split("log: ")[1:] if (found := request.match(job))]
    checkout.run(*targets, "--cores", "1")
    queued = [log for log in checkout.results.rglob("*.log") if log.parent.name != "summarize"]
    assert len(requests) == len(queued) > 0
    for log, asked, minutes in requests:
        said = (tmp_path / log).read_text()
        megabytes = int(re.search(r"VmHWM:\s*(\d+)", said)[1]) / 1024
        seconds = re.search(r"(\S+) s of CPU", said)[1]
        print(f"\n{log}: {megabytes:.0f} of {asked} MB, {seconds} s of {minutes} min", end="")
        assert megabytes + WRAPPER_MB <= int(asked)
