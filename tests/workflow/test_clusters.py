"""Both profiles, on the real Slurm that `.ci/slurm start` brings up."""

import os
import shutil
import signal
import time
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
import yte

from spinfer.replication.pipeline import orphans
from tests.workflow.checkout import (
    ENVIRONMENT,
    ROOT,
    TINY,
    Checkout,
    assert_same_tables,
    example,
    shell,
)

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
IMPATIENT = ("--slurm-init-seconds-before-status-checks", "2")
each_profile = pytest.mark.parametrize("profile", ["slurm", "generic"])
ONE_JOB = "results/estimates/symmetric/sign-flip/0.parquet"  # queued with its samples


def assert_same_estimates(ours, theirs):
    found, expected = (pd.read_parquet(each.folder / ONE_JOB) for each in (ours, theirs))
    assert found["estimate"].count() == 16
    pd.testing.assert_frame_equal(found, expected)


def queued(checkout):
    """The jobs submitted from a checkout, in order."""
    listing = shell("scontrol --oneliner show jobs", checkout.folder).stdout.splitlines()
    jobs = [dict(word.partition("=")[::2] for word in line.split()) for line in listing]
    ours = [job for job in jobs if job.get("WorkDir") == str(checkout.folder)]
    return sorted(ours, key=lambda job: int(job["JobId"]))


def all_but_the_drawings(finished):
    """Every Parquet file of a run, and a single figure."""
    files = finished.results.rglob("*.parquet")
    return ["fig05", *(str(path.relative_to(finished.folder)) for path in files)]


@needs_slurm
@pytest.mark.slow
@each_profile
def test_the_quick_run_gives_a_local_runs_tables(quick, tmp_path, profile):
    checkout = Checkout.fresh(tmp_path)
    command = example("docs/clusters.md", f"--profile profiles/{profile}").strip()
    # Figures are drawn where Snakemake runs, whatever the profile, so one run is enough for them.
    targets = " ".join(all_but_the_drawings(quick)) if profile == "generic" else ""
    shell(
        f"{command} --configfile config/quick.yaml {' '.join(IMPATIENT)} -- {targets}",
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
    run = checkout.start(ONE_JOB, "--profile", f"profiles/{profile}", *IMPATIENT)
    while run.poll() is None and not queued(checkout):
        time.sleep(0.1)
    shell(["scancel", queued(checkout)[0]["JobId"]], tmp_path)
    said = run.communicate()[0]
    assert run.returncode == 0, said
    first, second = (int(job["MinMemoryNode"].rstrip("M")) for job in queued(checkout))
    assert second == 2 * first
    assert_same_estimates(checkout, tiny)


@needs_slurm
@pytest.mark.slow
@each_profile
def test_a_killed_runs_jobs_are_not_duplicated_also_in_another_directory(tiny, tmp_path, profile):
    checkout, study = Checkout.fresh(tmp_path / "clone", TINY), Checkout(tmp_path / "study", ())
    options = ("--profile", f"profiles/{profile}", "--directory", str(study.folder), *IMPATIENT)
    options += ("--slurm-logdir", str(tmp_path / "logs"))
    study.folder.mkdir()
    held = fake(tmp_path, sbatch=f'exec {shutil.which("sbatch")} --hold "$@"')  # or it might finish
    first = checkout.start(ONE_JOB, *options, env=held)
    while first.poll() is None and not queued(study):
        time.sleep(0.1)
    os.killpg(first.pid, signal.SIGKILL)
    first.communicate()
    checkout.run(ONE_JOB, *options)
    assert [job["JobState"] for job in queued(study)] == ["CANCELLED", "COMPLETED"]
    assert_same_estimates(study, tiny)
    if profile == "generic":
        assert len(list(study.folder.glob(".snakemake/slurm_logs/*.done"))) == 1


def fake(folder, **commands):
    """An environment in which these commands are the given lines of shell."""
    for name, line in commands.items():
        (folder / name).write_text(f"#!/bin/sh\n{line}\n")
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}:{ENVIRONMENT['PATH']}"}


@pytest.fixture
def left_queued(tmp_path, monkeypatch):
    """Cancel an earlier run's jobs, with `squeue` as given. Returns what `scancel` was told."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(orphans.time, "sleep", lambda _: None)
    (tmp_path / ".snakemake").mkdir()
    orphans.cancel(will_submit=True)

    def cancel(squeue):
        monkeypatch.setenv("PATH", fake(tmp_path, squeue=squeue, scancel="echo $* >told")["PATH"])
        orphans.cancel(will_submit=False)
        return (tmp_path / "told").read_text().split()

    return cancel


def test_only_this_folders_jobs_are_cancelled_and_never_the_run_itself(left_queued, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "4")
    jobs = '"1|spinfer_a|$PWD" "2|other|$PWD" "3|spinfer|/" "4|spinfer|$PWD"'
    assert left_queued(f"[ -e told ] || printf '%s\\n' {jobs}") == ["--quiet", "1"]
    left_queued(DOWN)  # the last run submitted nothing, so Slurm is not asked


def test_a_job_that_never_ends_or_a_silent_slurm_stops_the_run(left_queued, monkeypatch):
    with pytest.raises(SystemExit, match="Cannot ask Slurm"):
        left_queued(DOWN)
    monkeypatch.setattr(orphans.time, "monotonic", count(step=10).__next__)
    with pytest.raises(SystemExit, match="Jobs 1 of an earlier run will not end"):
        left_queued('echo "1|spinfer|$PWD"')


def status_in(folder, **commands):
    script = ROOT / "profiles/generic/status.sh"
    return shell([script, "7"], folder, env=fake(folder, **commands)).stdout.strip()


DOWN = "echo 'error: Socket timed out on send/recv operation' >&2; exit 1"
FORGOTTEN = "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1"
NO_ACCOUNTS = "echo 'Slurm accounting storage is disabled' >&2; exit 1"


@pytest.mark.parametrize(
    ("squeue", "sacct", "status"),
    [
        ("echo COMPLETED", DOWN, "success"),
        ("echo TIMEOUT", DOWN, "failed"),
        ("echo PREEMPTED", DOWN, "running"),
        ("echo REQUEUE_HOLD", DOWN, "running"),
        (DOWN, DOWN, "running"),
        (DOWN, NO_ACCOUNTS, "running"),
        (DOWN, "true", "running"),
        (DOWN, "echo PREEMPTED", "running"),
        (DOWN, "echo COMPLETED", "success"),
        (FORGOTTEN, DOWN, "running"),
        (FORGOTTEN, "echo COMPLETED", "success"),
        (FORGOTTEN, "echo CANCELLED by 1000", "failed"),
        (FORGOTTEN, "echo PREEMPTED", "failed"),
        (FORGOTTEN, NO_ACCOUNTS, "failed"),
        ("true", "echo OUT_OF_MEMORY", "failed"),
    ],
)
def test_a_jobs_status(tmp_path, squeue, sacct, status):
    assert status_in(tmp_path, squeue=squeue, sacct=sacct) == status


def test_a_success_that_slurm_has_forgotten_is_known_by_its_mark(tmp_path):
    (tmp_path / ".snakemake/slurm_logs").mkdir(parents=True)
    script = (ROOT / "profiles/generic/jobscript.sh").read_text()
    for code, status in ((1, "failed"), (0, "success")):
        job = script.format(properties="", exec_job=f"cd /; exit {code}")
        shell(job, tmp_path, check=False, env={"SLURM_JOB_ID": "7"})
        assert status_in(tmp_path, squeue=FORGOTTEN, sacct=NO_ACCOUNTS) == status


def slurm_profile(monkeypatch, folder, storage, age):
    settings = f"printf 'AccountingStorageType = {storage}\\nMinJobAge = {age} sec\\n'"
    monkeypatch.setenv("PATH", fake(folder, scontrol=settings)["PATH"])
    return yte.process_yaml((ROOT / "profiles/slurm/config.yaml").read_text())


def test_the_slurm_profile_asks_the_accounts_where_there_are_any(monkeypatch, tmp_path):
    profile = partial(slurm_profile, monkeypatch, tmp_path)
    assert "slurm-status-command" not in profile("accounting_storage/slurmdbd", 2)
    assert profile("accounting_storage/none", 300)["slurm-status-command"] == "squeue"
    with pytest.raises(SystemExit, match="Use --profile profiles/generic"):
        profile("(null)", 2)


@pytest.mark.parametrize("action", ["start", "stop"])
def test_the_script_leaves_a_real_clusters_configuration_alone(tmp_path, action):
    real = tmp_path / "slurm.conf"
    real.write_text("ClusterName=real\n")
    refused = shell([ROOT / ".ci/slurm", action], ROOT, check=False, env={"SLURM_CONF": str(real)})
    assert refused.returncode
    assert "belongs to a real cluster" in refused.stdout
    assert real.read_text() == "ClusterName=real\n"
