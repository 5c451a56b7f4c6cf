"""The package in clean environments, outside the checkout."""

import json
import shutil
import sys

import pyarrow.parquet as pq
import pytest
import yaml

from tests.workflow.checkout import TINY, Checkout, assert_same_tables, example, shell

pytestmark = pytest.mark.slow
PAGE = "docs/installing.md"
COMMIT = (
    "git init -q; git add .; git -c user.name=Test -c user.email=test@example.org commit -qm All"
)


@pytest.mark.parametrize("way", ["pip wheel", "git+file"])
def test_an_installed_package_runs_in_an_empty_folder(quick, tmp_path, way):
    clone, study = Checkout.fresh(tmp_path / "clone").folder, tmp_path / "my study"
    shell(COMMIT, clone)
    shell([sys.executable, "-m", "venv", "environment"], tmp_path)
    env = {"PATH": f"{tmp_path}/environment/bin:/usr/bin:/bin", "CLONE": str(clone)}
    shell(example(PAGE, way), tmp_path, env=env)
    shutil.rmtree(clone)

    study.mkdir()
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
