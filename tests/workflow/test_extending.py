"""A user's experiments, data sets and workflows."""

import html
import json
import re
import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from PIL import Image

from tests.workflow.checkout import (
    TINY,
    Checkout,
    assert_same_tables,
    example,
    only,
    shell,
    snakemake,
)

HOSTILE = ["<script>alert(1)</script>", "{{ 7 * 7 }}", r"$\frac{$", '"><img src=x>']


def test_the_documented_overlay_adds_a_figure(tmp_path):
    checkout = Checkout.fresh(tmp_path, yaml.safe_load(example("config/README.md", "weak:")))
    checkout.run("weak_recovery")
    table = pd.read_parquet(checkout.results / "tables/weak_recovery.parquet")
    np.testing.assert_allclose(table["mean"], table["true"], atol=0.1)


def test_a_users_estimator_is_scored_and_rerun_when_edited(tmp_path):
    overlay = only(**yaml.safe_load(example("config/README.md", "race:")))
    checkout = Checkout.fresh(tmp_path, overlay | {"plots": {"formats": ["svg", "eps"]}})
    (tmp_path / "mine.py").write_text("import helper\n" + example("config/README.md", "lstsq"))
    (tmp_path / "helper.py").write_text("")
    with checkout.sharing_kernels():
        checkout.run("race")
    table = pd.read_parquet(checkout.results / "tables/race.parquet")
    errors = table.groupby(["method", "strength"])["rmse"].mean()
    # Least squares is right to first order in the couplings, and too small beyond.
    assert errors["mine:least_squares", 0.2] == pytest.approx(errors["mean-field", 0.2], rel=0.1)
    assert errors["mine:least_squares", 1.2] > errors["mean-field", 1.2]
    assert {path.suffix for path in checkout.results.glob("figures/*")} == {".png", ".svg", ".eps"}
    (tmp_path / "helper.py").write_text("EDITED = True")
    expected = {"estimates/race/mine:least_squares/0", "tables/race", "figures/race"}
    assert checkout.planned("race") == expected


@pytest.mark.slow
def test_couplings_come_from_a_file_and_follow_its_edits(tmp_path):
    J = pd.DataFrame([[0, 0.4, 0], [0, 0, -0.3], [0, 0, 0.1]], list("abc"), list("abc"))
    ring = {"model": "kinetic", "couplings": "my J.csv", "T": 20_000, "repeats": 1}
    checkout = Checkout.fresh(tmp_path, only(experiments={"ring": ring}))
    J.to_csv(tmp_path / "my J.csv")
    target = "results/estimates/ring/likelihood/0.parquet"
    checkout.run(target)
    np.testing.assert_allclose(pd.read_parquet(tmp_path / target)["J"][0], J.stack(), atol=0.04)
    (2 * J).to_csv(tmp_path / "my J.csv")
    assert checkout.planned(target) == {"samples/ring/0", "estimates/ring/likelihood/0"}


@pytest.mark.slow
def test_a_sweep_over_samples_is_drawn_in_a_users_style(tiny, tmp_path):
    overlay = only(
        repeats=4,
        experiments={"symmetric": TINY["experiments"]["symmetric"] | {"N": 20}},
        figures={"fig05": {}},
        plots={"style": "mine.mplstyle", "width": 3},
    )
    overlay["experiments"]["symmetric"]["samples"] = [100, 10_000]
    checkout = Checkout.fresh(tmp_path, overlay)
    (tmp_path / "mine.mplstyle").write_text("figure.facecolor: FF0000")
    checkout.run("fig05")
    table = pd.read_parquet(checkout.results / "tables/fig05.parquet").set_index("samples")
    unswept = pd.read_parquet(tiny.results / "tables/fig05.parquet").query("N == 20")
    assert table.loc[100, "mean"].tolist() == unswept["mean"].tolist()
    assert (table.loc[10_000, "std"].to_numpy() < table.loc[100, "std"].to_numpy() / 2).all()
    with Image.open(checkout.results / "figures/fig05.png") as picture:
        assert (picture.width, picture.getpixel((0, 0))[:3]) == (900, (255, 0, 0))


def test_a_data_set_is_a_job_like_any_other(tiny, tmp_path):
    spins = pd.DataFrame(np.random.default_rng(1).integers(2, size=(300, 4)), columns=HOSTILE)
    dataset = {"model": "kinetic", "file": "my spins.csv", "method": "mean-field"}
    copy = tiny.copy(tmp_path).configure(TINY | {"datasets": {"mine": dataset}})
    spins.to_csv(tmp_path / "my spins.csv", index=False)
    with copy.sharing_kernels():
        copy.run()

    page = (copy.results / "report/index.html").read_text()
    assert "<h3>mine</h3>" in page
    assert all(name in html.unescape(page) for name in HOSTILE)
    assert HOSTILE[0] not in page
    assert HOSTILE[3] not in page

    record = json.loads(
        pq.read_metadata(copy.results / "datasets/mine.parquet").metadata[b"spinfer"]
    )
    assert {"numpy", "matplotlib", "networkx"} <= record["libraries"].keys()

    spins.to_csv(tmp_path / "my spins.csv", index=False)
    assert not copy.planned()
    spins[1:].to_csv(tmp_path / "my spins.csv", index=False)
    assert copy.planned() == {"datasets/mine", "report/index"}
    spins.to_csv(tmp_path / "my spins.csv", index=False)
    (copy.results / "datasets/mine/summary.txt").unlink()
    said = copy.run("--forcerun", "write_report", check=False).stdout
    assert "cannot read results/datasets/mine (" in said
    copy.edit("app/page/templates/fit.html")
    assert "datasets/mine" in copy.planned()


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["", "replication"])
def test_another_workflow_imports_ours(tiny, tmp_path, prefix):
    ours = Checkout.fresh(tmp_path / "spinfer")
    snakefile = example("docs/installing.md", "module spinfer:")
    if not prefix:
        snakefile = snakefile.replace('    prefix:\n        "replication"\n', "")
    (tmp_path / "Snakefile").write_text(snakefile)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"spinfer": TINY}))
    targets = [] if prefix else ["results/tables/fig05.parquet"]
    snakemake(tmp_path, *targets, "--cores", "2")
    assert_same_tables(tmp_path / prefix / "results", tiny.results)
    if prefix:
        assert (tmp_path / prefix / "results/report/index.html").exists()
        assert "Nothing to be done" in shell("snakemake --cores 2", tmp_path).stdout
        ours.edit("replication/figures/recovery.py")
        said = snakemake(tmp_path, "--dry-run").stdout
        assert "rule spinfer_plot:" in said
        assert "rule spinfer_sample:" not in said
        shutil.rmtree(tmp_path / ".snakemake")
        said = snakemake(tmp_path, "--dry-run", check=False).stdout
        assert "replication/results/figures/fig05.png is damaged, or was made" in said


HOST = """
configfile: "config.yaml"
before = repr(config)

rule all:
    input: "mine.txt"

module spinfer:
    snakefile: "spinfer/Snakefile"
    config: config["spinfer"]
    prefix: "replication"

use rule sample from spinfer as spinfer_sample
use rule * from spinfer exclude sample as spinfer_*
use rule estimate from spinfer as spinfer_estimate with:
    threads: 2

assert repr(config) == before

rule mine:
    input: "replication/results/tables/fig05.parquet"
    output: "mine.txt"
    shell: "python > {output}"
"""


def test_a_host_keeps_its_default_target_and_its_python(tiny, tmp_path):
    Checkout.fresh(tmp_path / "spinfer")
    (tmp_path / "Snakefile").write_text(HOST)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"spinfer": TINY}))
    (tmp_path / "python").write_text("#!/bin/sh\necho the host")
    (tmp_path / "python").chmod(0o755)
    said = shell(f'PATH="{tmp_path}:$PATH" snakemake --cores 2', tmp_path).stdout
    assert (tmp_path / "mine.txt").read_text() == "the host\n"
    assert re.search(r"rule spinfer_estimate:\n(    .*\n)*    threads: 2", said)
    assert not (tmp_path / "replication/results/figures").exists()
    assert_same_tables(tmp_path / "replication/results", tiny.results)
    assert "Nothing to be done" in snakemake(tmp_path, "--cores", "2").stdout


@pytest.mark.slow
def test_a_sweep_too_wide_for_a_command_line_runs(tmp_path):
    sweep = [step / 100 for step in range(50)]
    overlay = only(samples=2, repeats=1, experiments={"wide": {"J": sweep, "h": sweep, "N": [2]}})
    Checkout.fresh(tmp_path, overlay).run("results/samples/wide/0.parquet")
    sample = pd.read_parquet(tmp_path / "results/samples/wide/0.parquet")
    assert len(sample.groupby(["J", "h"])) == 2500
