"""A user's experiments, data sets and workflows."""

import html

import numpy as np
import pandas as pd
import pytest
import yaml

from tests.workflow.checkout import TINY, Checkout, assert_same_tables, example, only, shell

HOSTILE = ["<script>alert(1)</script>", "{{ 7 * 7 }}", r"$\frac{$", '"><img src=x>']


def test_the_documented_overlay_adds_a_figure(tmp_path):
    checkout = Checkout.fresh(tmp_path, yaml.safe_load(example("config/README.md", "weak:")))
    checkout.run("weak_recovery")
    table = pd.read_parquet(checkout.results / "tables/weak_recovery.parquet")
    np.testing.assert_allclose(table["mean"], table["true"], atol=0.1)


def test_a_data_set_is_a_job_like_any_other(tiny, tmp_path):
    spins = pd.DataFrame(np.random.default_rng(1).integers(2, size=(300, 4)), columns=HOSTILE)
    dataset = {"model": "kinetic", "file": "my spins.csv"}
    copy = tiny.copy(tmp_path).configure(TINY | {"datasets": {"mine": dataset}})
    spins.to_csv(tmp_path / "my spins.csv", index=False)
    copy.run()

    page = (copy.results / "report/index.html").read_text()
    assert "<h3>mine</h3>" in page
    assert all(name in html.unescape(page) for name in HOSTILE)
    assert HOSTILE[0] not in page
    assert HOSTILE[3] not in page

    spins.to_csv(tmp_path / "my spins.csv", index=False)
    assert not copy.planned()
    spins[1:].to_csv(tmp_path / "my spins.csv", index=False)
    assert copy.planned() == {"datasets/mine", "report/index"}
    spins.to_csv(tmp_path / "my spins.csv", index=False)
    (copy.results / "datasets/mine/summary.txt").unlink()
    assert copy.planned() == {"datasets/mine", "report/index"}


@pytest.mark.parametrize("prefix", ["", "replication"])
def test_another_workflow_imports_ours(tiny, tmp_path, prefix):
    ours = Checkout.fresh(tmp_path / "spinfer")
    snakefile = example("docs/installing.md", "module spinfer:")
    if not prefix:
        snakefile = snakefile.replace('    prefix:\n        "replication"\n', "")
    (tmp_path / "Snakefile").write_text(snakefile)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"spinfer": TINY}))
    theirs = "snakemake --cores 2 " + ("" if prefix else "results/tables/fig05.parquet")
    shell(theirs, tmp_path)
    assert_same_tables(tmp_path / prefix / "results", tiny.results)
    if prefix:
        assert (tmp_path / prefix / "results/report/index.html").exists()
        assert "Nothing to be done" in shell(theirs, tmp_path).stdout
        table = tmp_path / prefix / "results/tables/fig05.parquet"
        table.write_bytes(table.read_bytes()[:200])
        shell(theirs, tmp_path)
        assert_same_tables(tmp_path / prefix / "results", tiny.results)
        ours.edit("replication/figures/recovery.py")
        said = shell("rm -r .snakemake; snakemake --dry-run", tmp_path).stdout
        assert "rule spinfer_plot:" in said
        assert "rule spinfer_sample:" not in said


def test_a_sweep_too_wide_for_a_command_line_runs(tmp_path):
    sweep = [step / 100 for step in range(50)]
    overlay = only(samples=2, repeats=1, experiments={"wide": {"J": sweep, "h": sweep, "N": [2]}})
    Checkout.fresh(tmp_path, overlay).run("results/samples/wide/0.parquet")
    sample = pd.read_parquet(tmp_path / "results/samples/wide/0.parquet")
    assert len(sample.groupby(["J", "h"])) == 2500
