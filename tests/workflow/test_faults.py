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

ESTIMATES = "estimates/symmetric/sign-flip/0.parquet"
TABLE = "results/tables/fig05.parquet"


def wait_for(run, words):
    assert any(words in line for line in run.stdout), f"the run never said {words!r}"


def kill(run):
    with suppress(ProcessLookupError):
        os.killpg(run.pid, signal.SIGKILL)
    run.communicate()


def start_and_kill(checkout, after, delay):
    run = checkout.start()
    wait_for(run, after)
    time.sleep(delay)
    kill(run)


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
    checkout.run(TABLE)
    assert_same_tables(checkout.results, tiny.results)


@pytest.mark.slow
@pytest.mark.parametrize("delay", [0, 0.1, 0.3, 0.6])
def test_a_run_killed_at_its_start_and_after_each_job_resumes(tiny, tmp_path, delay):
    checkout = Checkout.fresh(tmp_path, TINY)
    start_and_kill(checkout, "Using", delay)
    for _job in tiny.results.rglob("*.log"):
        if (checkout.results / "report/index.html").exists():
            break
        start_and_kill(checkout, "1 of ", delay)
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


def test_a_job_that_failed_for_a_passing_reason_leaves_nothing_stale(tiny, tmp_path):
    copy = tiny.copy(tmp_path)
    with (tmp_path / "src/spinfer/equilibrium/inversion/sign_flip.py").open("a") as source:
        source.write("\nimport os, warnings\nwarnings.warn('on my way')\nos.environ['MENDED']\n")
    assert "KeyError" in copy.run(f"results/{ESTIMATES}", check=False).stdout
    assert "on my way" in (copy.results / "logs/estimate/symmetric/sign-flip/0.log").read_text()
    shutil.rmtree(copy.results / "exact")  # or it alone would outdate the table
    assert copy.planned(TABLE) >= {"estimates/symmetric/sign-flip/0", "tables/fig05"}


@pytest.mark.slow
def test_a_full_disk_is_named_and_leaves_no_half_file(tiny, tmp_path):
    copy = tiny.copy(tmp_path)
    shutil.rmtree(copy.results / "figures")
    full = copy.run_in_new_python(
        check=False,
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert full.returncode
    assert "cannot write results/figures/fig05.png" in full.stdout
    assert "free some space and run again" in full.stdout
    assert not list(copy.results.glob("figures/*"))
    assert copy.planned() == {"figures/fig05", "report/index"}


@pytest.mark.parametrize(
    ("damaged", "target"),
    [
        (ESTIMATES, "tables/fig05.parquet"),
        ("figures/fig05.png", "report/index.html"),
        pytest.param("tables/fig05.parquet", "report/index.html", marks=pytest.mark.slow),
        pytest.param("samples/symmetric/0.parquet", ESTIMATES, marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize("damage", ["inside", pytest.param("cut", marks=pytest.mark.slow)])
def test_a_damaged_input_stops_its_reader_with_the_cure(tiny, tmp_path, damaged, target, damage):
    copy = tiny.copy(tmp_path)
    path = copy.results / damaged
    content, written = path.read_bytes(), path.stat()
    path.write_bytes(content[:30] + (b"??" + content[32:] if damage == "inside" else b""))
    os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns))
    (copy.results / target).unlink()
    said = copy.run(f"results/{target}", check=False).stdout
    assert re.search(f"cannot read results/{damaged} .*; delete it and run again", said)
    path.unlink()
    assert {damaged.split(".")[0], target.split(".")[0]} <= copy.planned(f"results/{target}")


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
