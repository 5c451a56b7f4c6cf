import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spinfer import kinetic
from spinfer.app import pictures
from spinfer.app.cli import main
from spinfer.app.kinetic import analyse
from spinfer.app.options import Options
from spinfer.data.dataset import Spins

DOCS = Path(__file__).parents[2] / "docs"


def said(analysis):
    return "\n".join(analysis.lines + analysis.checks)


def analyse_steps(spins, stretches=None, **given):
    stretches = np.zeros(len(spins), int) if stretches is None else stretches
    data = Spins(np.array(spins, np.int8), list("abcdefgh")[: len(spins[0])], stretches, None)
    return analyse(data, Options.from_mapping({"model": "kinetic", "file": "unread", **given}))


def test_one_unit_in_trials_of_two_steps():
    # Up follows up 3 times in 4 and down 1 time in 2: h + J = atanh(1/2) and h - J = 0.
    pairs = [[1, 1]] * 3 + [[1, -1], [-1, 1], [-1, -1]]
    result = analyse_steps(
        np.reshape(pairs * 10, (-1, 1)), np.arange(120) // 2, method="likelihood"
    )
    estimates = result.tables["parameters"]["estimate"].tolist()
    assert estimates == pytest.approx([np.arctanh(0.5) / 2] * 2, abs=1e-5)


@pytest.mark.parametrize("method", ["adjusted", "likelihood", "lasso", "naive"])
def test_only_links_between_units_count_as_help(method):
    coupled = kinetic.KIM(0.6 * np.eye(8, k=1)).simulate(1000, rng=3)
    persistent = kinetic.KIM(0.6 * np.eye(8)).simulate(1000, rng=3)
    assert "the links help to predict" in said(analyse_steps(coupled, method=method))
    assert "the links do not help to predict" in said(analyse_steps(persistent, method=method))


def test_one_unit_has_no_verdict_on_links():
    text = said(analyse_steps(kinetic.KIM(np.array([[0.5]])).simulate(300, rng=0)))
    assert "one unit has no link" in text
    assert "units gain" not in text


def test_the_check_counts_every_unit():
    spins = kinetic.KIM(0.6 * np.roll(np.eye(8), 1, axis=1)).simulate(1000, rng=3)
    spins[:900, :2] = -1
    assert re.search(r"[56] of 8 units gain, and 2 have no estimate", said(analyse_steps(spins)))


@pytest.mark.parametrize(("asked", "computed"), [({}, False), ({"errors": True}, True)])
def test_slow_standard_errors_wait_to_be_asked_for(monkeypatch, asked, computed):
    monkeypatch.setattr("spinfer.kinetic.likelihood._SLOW", 0)
    spins = np.random.default_rng(4).choice([-1, 1], (100, 2))
    result = analyse_steps(spins, method="likelihood", **asked)
    assert result.tables["parameters"]["se"].count() == (6 if computed else 0)
    assert ("--errors yes" in said(result)) != computed


def test_the_worked_example_prints_what_the_page_shows(tmp_path, monkeypatch, capsys):
    page = (DOCS / "series.md").read_text()
    monkeypatch.chdir(shutil.copytree(DOCS / "examples", tmp_path / "examples"))
    first, second = map(shlex.split, re.findall(r"^spinfer (.*)", page, re.MULTILINE))
    assert main(first) == 0
    [shown] = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    printed = capsys.readouterr().out
    pattern = r"(.*) +(\S+) +95% interval .* q = .*"
    links = re.findall(pattern, shown)
    assert len(links) == 4
    for (label, value), (found, number) in zip(links, re.findall(pattern, printed), strict=True):
        assert (found, float(number)) == (label, pytest.approx(float(value), abs=0.005))
    assert shown.split("  J[")[0] in printed
    assert Path("before/delays.png").exists()

    assert main([*second, "--out", "both"]) == 0
    changed = pd.read_csv("both/contrast.csv").query("q < 0.05")
    assert changed[["target", "source"]].to_numpy().tolist() == [["n2", "n1"]]


def test_an_input_that_adds_nothing_in_one_part_is_left_out_there(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(pictures, "save", lambda *_: None)
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(2, size=(600, 2)), columns=["a", "b"])
    table["phase"] = np.repeat(["rest", "task"], 300)
    table["light"] = rng.integers(2, size=600) * (table["phase"] == "task")
    table["odour"] = np.r_[rng.choice(["A", "B"], 300), rng.choice(["B", "C"], 300)]
    table.to_csv(tmp_path / "t.csv", index=False)
    command = f"fit kinetic {tmp_path}/t.csv --by phase --inputs light,odour --out {tmp_path}/out"
    assert main(command.split()) == 0
    assert capsys.readouterr().out.count("adds nothing in this part") == 2
    rows = pd.read_csv(tmp_path / "out/parameters.csv").query("parameter.str.startswith('input')")
    assert rows.groupby("part")["estimate"].count().to_dict() == {"rest": 2, "task": 4}


def test_units_that_share_spikes_get_no_link(tmp_path, capsys):
    rng = np.random.default_rng(0)
    a, b, c = rng.uniform(0, 60, (3, 600))
    trains = {"a": a, "b": np.r_[b, a[:250] + 0.0003], "c": c}
    np.savez(tmp_path / "cells.npz", **{name: np.sort(times) for name, times in trains.items()})
    assert main(["fit", "kinetic", str(tmp_path / "cells.npz"), "--bin", "1ms"]) == 0
    output = capsys.readouterr().out
    assert "Links: none of 4 pairs" in output
    assert "units a and b get no link: they are likely duplicates" in output
