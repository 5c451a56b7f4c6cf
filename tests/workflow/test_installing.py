"""The package in clean environments, outside the checkout."""

import json
import shutil
import sys

import pyarrow.parquet as pq
import pytest
import yaml

from tests.workflow.checkout import ROOT, TINY, Checkout, assert_same_tables, example, shell

pytestmark = pytest.mark.slow
PAGE = "docs/installing.md"
COMMIT = (
    "git init -q; git add .; git -c user.name=Test -c user.email=test@example.org commit -qm All"
)


def installed(way, folder):
    """The environment of a user who has followed the page, and no longer has the clone."""
    clone = Checkout.fresh(folder / "clone").folder
    shell(COMMIT, clone)
    shell([sys.executable, "-m", "venv", "environment"], folder)
    env = {"PATH": f"{folder}/environment/bin:/usr/bin:/bin", "CLONE": str(clone)}
    shell(example(PAGE, way), folder, env=env)
    shutil.rmtree(clone)
    return env


def hand_over_kernels(checkout, environment):
    """Spare minutes of compiling. A kernel's file is used only with the source that made it."""
    [packages] = environment.glob("lib/*/site-packages")
    for kernel in checkout.folder.glob("src/**/*.nbc"):
        copy = packages / kernel.relative_to(checkout.folder / "src")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernel, copy)


def test_a_package_from_git_fits_and_names_the_reader_that_it_lacks(tiny, tmp_path):
    env = installed("git+file", tmp_path)
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(TINY))
    shell("spinfer run --configfile tiny.yaml", tmp_path, env=env)
    assert_same_tables(tmp_path / "results", tiny.results)

    survey = ROOT / "tests/data/surveys/labelled.rds"
    said = shell(["spinfer", "fit", "pairwise", survey], tmp_path, env=env, check=False).stdout
    assert "pip install rdata" in said
    habits = ROOT / "docs/examples/habits.csv"
    shell(["spinfer", "fit", "pairwise", habits, "--out", "fit"], tmp_path, env=env)
    assert "Methods" in (tmp_path / "fit/index.html").read_text()


def test_a_wheel_runs_in_an_empty_folder(quick, tmp_path):
    env, study = installed("pip wheel", tmp_path), tmp_path / "my study"
    study.mkdir()
    hand_over_kernels(quick, tmp_path / "environment")
    shell(example(PAGE, "spinfer run --configfile"), study, env=env)
    assert_same_tables(study / "results", quick.results)
    assert Checkout(study, ()).made().keys() == quick.made().keys()

    (study / "mine.yaml").write_text(example("config/README.md", "weak:"))
    shell("spinfer run weak_recovery --configfile mine.yaml", study, env=env)
    assert (study / "results/figures/weak_recovery.png").exists()
    shell("test -x environment/lib/*/site-packages/spinfer/bundle/profiles/*/status.sh", tmp_path)


@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not installed")
def test_jobs_run_in_the_conda_environment(tiny, tmp_path):
    checkout = Checkout.fresh(tmp_path, TINY)
    shell(example(PAGE, "--sdm conda").strip() + " --configfile overlay.yaml", tmp_path)
    assert_same_tables(checkout.results, tiny.results)
    python = yaml.safe_load((tmp_path / "envs/conda.yaml").read_text())["dependencies"][0]
    record = pq.read_metadata(checkout.results / "tables/fig05.parquet").metadata[b"spinfer"]
    assert json.loads(record)["versions"]["python"].startswith(python.removeprefix("python="))
