"""Both profiles, on the real Slurm that `.ci/slurm start` brings up."""

import os
import shutil
import time
from pathlib import Path

import pytest

from tests.workflow.checkout import ROOT, TINY, Checkout, assert_same_tables, example, shell

CONFIGURATION = Path("/etc/slurm/slurm.conf")
needs_slurm = pytest.mark.skipif(
    not (
        shutil.which("sbatch")
        and "SLURM_CONF" not in os.environ
        and CONFIGURATION.exists()
        and "ClusterName=spinfer-test" in CONFIGURATION.read_text()
    ),
    reason="no Slurm for tests here: `.ci/slurm start` starts one",
)
each_profile = pytest.mark.parametrize("profile", ["slurm", "generic"])


def queued(checkout):
    """The jobs submitted from a checkout, in order."""
    listing = shell("scontrol --oneliner show jobs", checkout.folder).stdout.splitlines()
    jobs = [dict(word.partition("=")[::2] for word in line.split()) for line in listing]
    ours = [job for job in jobs if job.get("WorkDir") == str(checkout.folder)]
    return sorted(ours, key=lambda job: int(job["JobId"]))


@needs_slurm
@pytest.mark.slow
@each_profile
def test_the_quick_run_gives_a_local_runs_tables(quick, tmp_path, profile):
    checkout = Checkout.fresh(tmp_path)
    command = example("docs/clusters.md", f"--profile profiles/{profile}").strip()
    shell(
        f"{command} --configfile config/quick.yaml",
        tmp_path,
        env={"ACCOUNT": "physics", "PARTITION": "test"},
    )
    assert_same_tables(checkout.results, quick.results)
    jobs = queued(checkout)
    assert 10 <= len(jobs) < 40
    assert {(job["JobState"], job["Account"]) for job in jobs} == {("COMPLETED", "physics")}
    alone = [job for job in jobs if job["OverSubscribe"] == "NO"]
    assert len(alone) == len(list(checkout.results.glob("timings/*"))) > 0
    assert {job["NumCPUs"] for job in alone} == {"4"}


@needs_slurm
@pytest.mark.slow
@each_profile
def test_a_job_that_the_scheduler_ends_is_retried_with_more_memory(tiny, tmp_path, profile):
    checkout = Checkout.fresh(tmp_path, TINY)
    run = checkout.start("results/tables/fig05.parquet", "--profile", f"profiles/{profile}")
    while run.poll() is None and not queued(checkout):
        time.sleep(0.1)
    shell(["scancel", queued(checkout)[0]["JobId"]], tmp_path)
    said = run.communicate()[0]
    assert run.returncode == 0, said
    first, second = (int(job["MinMemoryNode"].rstrip("M")) for job in queued(checkout))
    assert second == 2 * first
    assert_same_tables(checkout.results, tiny.results)


@pytest.mark.parametrize("action", ["start", "stop"])
def test_the_script_leaves_a_real_clusters_configuration_alone(tmp_path, action):
    real = tmp_path / "slurm.conf"
    real.write_text("ClusterName=real\n")
    refused = shell([ROOT / ".ci/slurm", action], ROOT, check=False, env={"SLURM_CONF": str(real)})
    assert refused.returncode
    assert "belongs to a real cluster" in refused.stdout
    assert real.read_text() == "ClusterName=real\n"
