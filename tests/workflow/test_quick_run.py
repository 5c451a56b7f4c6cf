"""The quick run, end to end, and what it leaves."""

import json
import re
import zipfile

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from spinfer.replication.stages.support import histories
from tests.workflow.checkout import QUICK, ROOT, example, snakemake

FIGURES = [f"fig{number:02}" for number in range(1, 18)] + ["mf_vs_yw"]


def test_it_draws_every_figure_and_writes_the_report(quick):
    expected = {f"figures/{name}.{suffix}" for name in FIGURES for suffix in ("png", "pdf")}
    assert expected | {"report/index.html", "report/claims.parquet"} <= quick.made().keys()


def test_the_terminal_shows_progress_and_little_else(quick):
    lines = [line for line in quick.said.splitlines() if line.strip() and "%" not in line]
    assert re.search(r"^(\d+) of \1 steps \(100%\) done$", quick.said, re.M)
    assert "Report: results/report/index.html" in lines
    assert len(lines) < 10, quick.said


def test_every_table_opens_in_pandas_and_records_what_made_it(quick):
    tables = list(quick.results.rglob("*.parquet"))
    assert len(tables) > 50
    for path in tables:
        record = json.loads(pq.read_metadata(path).metadata[b"spinfer"])
        assert len(pd.read_parquet(path)), path
        assert record["versions"]["numpy"] == np.__version__
        assert {"python", "scipy", "numba", "pandas", "pyarrow"} <= record["versions"].keys()
        is_exact = "points" in record and "repeats" not in record
        assert is_exact or record["seed"] == 2017, path
        if path.parts[-3] == "samples":
            assert record["experiment"] == path.parent.name
            assert {point["N"] for point in record["points"]} == set(pd.read_parquet(path)["N"])


def test_the_page_on_results_names_every_column(quick):
    page = set(re.findall(r"\w+", (ROOT / "results/README.md").read_text()))
    tables = [path for path in quick.results.rglob("*.parquet") if path.parent.name != "report"]
    assert {name for path in tables for name in pq.read_schema(path).names} <= page


def test_the_examples_on_results_run(quick, monkeypatch):
    monkeypatch.chdir(quick.folder)
    names = {}
    exec(example("results/README.md", "unpackbits"), names)
    exec(example("results/README.md", "read_metadata"), names)
    first = pq.read_table("results/samples/kim_accuracy/0.parquet").slice(0, 1)
    np.testing.assert_array_equal(names["spins"], histories.unpack(first))
    assert names["record"]["seed"] == 2017


def test_the_experiments_beyond_the_papers_find_what_is_there(quick):
    def means(table, *by):
        scores = pd.read_parquet(quick.results / f"tables/{table}.parquet")
        return scores.groupby(list(by)).mean(numeric_only=True)

    scenarios = means("links_by_scenario", "scenario", "method")
    assert scenarios.loc[("slow-drive", "likelihood"), "false"] > 45
    assert scenarios.loc[("slow-drive", "adjusted"), "false"] < 5
    assert (scenarios.loc["links", "found"] > 0.9 * scenarios.loc["links", "links"]).all()
    pairs = means("links_and_groups_links", "samples", "method").loc[3000]
    assert ((pairs["links"] == 24) & (pairs["found"] > 21) & (pairs["false"] < 4)).all()
    assert means("links_and_groups_groups", "samples").loc[1000, ["k", "placed"]].tolist() == [3, 1]


def test_timings_had_every_core_and_name_their_hardware(quick):
    times = pd.read_parquet(quick.results / "tables/mf_vs_yw_time.parquet")
    assert (times["threads"] == 2).all()
    assert times["hardware"].str.contains("cores").all()


@pytest.mark.slow
def test_snakemakes_own_report_has_the_captions(quick, tmp_path):
    snakemake(quick.copy(tmp_path).folder, "--report", "report.zip", *QUICK)
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        page = archive.read("report/report.html").decode()
    assert "The two remedies for symmetric states" in page
    assert "A computed verdict on every claim" in page
