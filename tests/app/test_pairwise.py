"""`spinfer fit pairwise`, and its worked example."""

import itertools
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spinfer import pairwise
from spinfer.app.cli import main
from spinfer.methods import METHODS

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "votes.md").read_text().split("\n## Groups")[0]
COMMANDS = re.findall(r"^spinfer (.*)", PAGE, re.MULTILINE)
SYMPTOMS = ["panic", "worry", "insomnia", "fatigue", "sadness", "guilt"]


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(DOCS / "examples", tmp_path / "examples"))


def run(command, capsys):
    assert main(shlex.split(command)) == 0
    return capsys.readouterr().out


def pairs_in(output):
    return set(re.findall(r"J\[(\w+) – (\w+)\]", output))


def test_the_example_prints_what_the_page_shows(capsys):
    output, shown = run(COMMANDS[0], capsys), re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)
    assert [block in output for block in shown] == [True, True]
    assert len(pd.read_csv("symptoms/triplets.csv").dropna()) == 20
    assert pd.read_csv("symptoms/units_up.csv")["fitted"].sum() == pytest.approx(1)


@pytest.mark.parametrize("method", [name for name in METHODS["pairwise"] if name != "mean-field"])
def test_each_method_finds_the_chain(method, capsys):
    output = run(COMMANDS[1].replace("lasso", method), capsys)
    assert pairs_in(output) == set(itertools.pairwise(SYMPTOMS))


@pytest.mark.parametrize("option", ["weights", "cluster"])
def test_a_column_of_weights_or_clusters_reaches_the_fit(option, capsys):
    table = pd.read_csv("symptoms.csv")[SYMPTOMS].map({"yes": 1, "no": 0}.get).astype(float)
    column = np.random.default_rng(0).integers(1, 9, len(table))
    table.assign(count=column).to_csv("table.csv", index=False)
    output = run(f"fit pairwise table.csv --{option} count", capsys)
    fit = pairwise.fit(table, **{option.rstrip("s") + "s": column})
    assert "\n".join(fit.summary()) in output
    assert fit.summary() != pairwise.fit(table).summary()


def test_two_units_and_few_rows_need_no_triplets(capsys):
    Path("tiny.csv").write_text("a,b\n1,0\n0,1\n1,1\n0,0\n")
    assert "Links: none of 1 pairs" in run("fit pairwise tiny.csv --out tiny", capsys)
    assert pd.read_csv("tiny/units_up.csv")["observed"].tolist() == [0.25, 0.5, 0.25]


def test_the_clinics_differ_in_the_one_link_that_was_changed(capsys):
    contrast = run(COMMANDS[2], capsys).split("\nContrast of ")[1]
    assert re.findall(r"J\[(\w+)\W+(\w+)\]", contrast) == [("worry", "insomnia")]


def test_whole_weights_must_say_whether_they_count_rows(capsys):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(2, size=(400, 6)), columns=SYMPTOMS)
    table.assign(w=rng.integers(500, 5000, 400)).to_csv("survey.csv", index=False)
    assert main(["fit", "pairwise", "survey.csv", "--weights", "w"]) == 1
    counts, sampling = re.findall(r"--weights-are \w+", capsys.readouterr().err)
    output = run(f"fit pairwise survey.csv --weights w {sampling}", capsys)
    assert re.search(r"Links: (none|1) of 15.*make the rows worth 3\d\d\.", output, re.DOTALL)
    assert re.search(r"Links: 1\d of", run(f"fit pairwise survey.csv --weights w {counts}", capsys))


def test_numbered_sites_are_levels_on_request(tmp_path, capsys):
    rng, site = np.random.default_rng(0), np.arange(2000) % 100
    up = rng.random((2000, 4)) < rng.uniform(0.1, 0.9, 100)[site, None]
    table = (
        pd.DataFrame(1 * up, columns=list("abcd")).assign(site=site).sample(frac=1, random_state=0)
    )
    table.to_csv(tmp_path / "sites.csv", index=False)
    as_amount = run(f"fit pairwise {tmp_path}/sites.csv --inputs site", capsys)
    assert "Links: 6 of 6" in as_amount
    assert "'levels(site)'" in as_amount
    assert "Links: none" in run(
        f"fit pairwise {tmp_path}/sites.csv --inputs 'levels(site)'", capsys
    )
