"""After any fault, a run ends with a clean run's tables or says what to do."""

import os
import re
import resource
import shutil
import signal
import time
from contextlib import suppress

import pytest

from tests.workflow.checkout import TINY, Checkout, assert_same_tables, only

TABLE = "results/tables/fig05.parquet"


def wait_for(run, words):
    assert any(words in line for line in run.stdout), f"the run never said {words!r}"


def kill(run):
    with suppress(ProcessLookupError):
        os.killpg(run.pid, signal.SIGKILL)
    run.communicate()


def test_a_second_run_is_kept_out_and_a_killed_one_resumes(tiny, tmp_path):
    checkout = Checkout.fresh(tmp_path / "a path with 'spaces'", TINY)
    first = checkout.start()
    try:
        wait_for(first, "2 of ")
        os.killpg(first.pid, signal.SIGSTOP)
        second = checkout.run(check=False)
    finally:
        kill(first)
    assert second.returncode
    assert "Another run is working in this folder. Wait" in second.stdout
    checkout.run()
    assert_same_tables(checkout.results, tiny.results)
    assert checkout.made().keys() == tiny.made().keys()


@pytest.mark.slow
@pytest.mark.parametrize("delay", [0, 0.1, 0.3, 0.6])
@pytest.mark.parametrize("after", ["Using", "1 of ", "3 of ", "4 of ", "5 of "])
def test_a_run_killed_at_any_moment_resumes(tiny, tmp_path, after, delay):
    checkout = Checkout.fresh(tmp_path, TINY)
    run = checkout.start()
    wait_for(run, after)
    time.sleep(delay)
    kill(run)
    checkout.run()
    assert_same_tables(checkout.results, tiny.results)
    assert checkout.made().keys() == tiny.made().keys()
    assert not checkout.planned()


@pytest.mark.parametrize("after", [pytest.param("Building", marks=pytest.mark.slow), "1 of "])
def test_ctrl_c_gives_no_traceback_and_blames_nothing(tmp_path, after):
    slow = only(experiments={"symmetric": {"N": [20], "repeats": 1000}}, figures={"fig05": {}})
    run = Checkout.fresh(tmp_path, slow).start(TABLE)
    wait_for(run, after)
    time.sleep(0.1)
    os.killpg(run.pid, signal.SIGINT)
    said = run.communicate(timeout=30)[0]
    assert run.returncode
    assert said.splitlines()[-1] == "Interrupted. Run again to resume."
    assert not re.search("Traceback|memory|Error", said), said


def test_an_estimator_that_failed_and_was_mended_leaves_nothing_stale(tiny, tmp_path):
    copy = tiny.copy(tmp_path)
    source = tmp_path / "src/spinfer/equilibrium/sign_flip.py"
    text = source.read_text()
    source.write_text(text + "\nimport warnings\nwarnings.warn('on my way')\n1 / 0\n")
    assert "ZeroDivisionError" in copy.run(TABLE, check=False).stdout
    assert "on my way" in (copy.results / "logs/estimate/symmetric/sign-flip/0.log").read_text()
    source.write_text(text + "\nMENDED = True\n")
    assert copy.planned(TABLE) >= {"estimates/symmetric/sign-flip/0", "tables/fig05"}


@pytest.mark.slow
def test_a_full_disk_is_named_and_leaves_no_half_file(tiny, tmp_path):
    copy = tiny.copy(tmp_path)
    shutil.rmtree(copy.results / "figures")
    full = copy.run(
        check=False,
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert full.returncode
    assert "cannot write results/figures/fig05.png" in full.stdout
    assert "free some space and run again" in full.stdout
    assert not list(copy.results.glob("figures/*"))
    assert copy.planned() == {"figures/fig05", "report/index"}


def test_truncated_and_deleted_files_are_remade(tiny, tmp_path):
    copy = tiny.copy(tmp_path)
    sample = copy.results / "samples/symmetric/0.parquet"
    written = sample.stat()
    os.truncate(sample, written.st_size // 2)
    os.utime(sample, ns=(written.st_atime_ns, written.st_mtime_ns))
    (copy.results / "estimates/symmetric/sign-flip/0.parquet").unlink()
    copy.run(TABLE)
    assert sample.read_bytes().endswith(b"PAR1")
    assert_same_tables(copy.results, tiny.results)


def test_every_rules_results_are_checked_for_damage(quick, tmp_path):
    copy = quick.copy(tmp_path)
    for name in copy.made():
        os.truncate(copy.results / name, 100)
    said = copy.run("--dry-run").stdout
    assert f"{len(copy.made())} results count as missing" in said


def test_a_file_damaged_inside_is_refused_with_the_cure(tiny, tmp_path):
    copy = tiny.copy(tmp_path)
    with (copy.results / "estimates/symmetric/sign-flip/0.parquet").open("r+b") as file:
        file.seek(30)
        file.write(b"??")
    said = copy.run(TABLE, check=False).stdout
    assert "cannot read results/estimates/symmetric/sign-flip/0.parquet" in said
    assert "delete it and run again" in said


def test_a_stages_error_is_one_line(tmp_path):
    minor = {"J": 0.5, "h": 0.1, "N": [1000], "peak": "minor", "methods": ["standard"]}
    checkout = Checkout.fresh(tmp_path, only(experiments={"minor_peak": minor}))
    failed = checkout.run("results/samples/minor_peak/0.parquet", check=False)
    [line] = [line for line in failed.stdout.splitlines() if "no minor peak" in line]
    assert failed.returncode
    assert line.startswith("spinfer: results/samples/minor_peak/0.parquet: ")
    assert "Traceback" not in failed.stdout
    assert "libraries" not in failed.stdout


@pytest.mark.parametrize(
    ("overlay", "words"),
    [
        ({"sead": 1}, "unknown key 'sead'; did you mean 'seed'?"),
        (
            {"figures": {"plot": {"kind": "recovery", "experiment": "unique"}}},
            "figures.plot: a rule has this name; choose another",
        ),
    ],
)
def test_a_bad_configuration_stops_the_run_in_one_line(tmp_path, overlay, words):
    failed = Checkout.fresh(tmp_path, overlay).run(check=False)
    assert failed.returncode
    assert failed.stdout.splitlines()[1:] == [f"Invalid configuration: {words}"]
    assert not (tmp_path / "results").exists()
