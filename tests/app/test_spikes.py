"""`spinfer fit spikes`, on simulated files and on public ones that are kept beside the checkout."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spinfer import data, spikes
from spinfer.app import pictures
from spinfer.app.cli import main
from spinfer.app.pictures import correlograms
from spinfer.app.pictures.lettering import Lettering
from tests.spikes.networks import following, poisson

DATA = Path(__file__).parents[3] / "shared" / "data"
public = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")


def save(path, **conditions):
    lines = [
        pd.DataFrame({"drug": condition, "unit": name, "time": times})
        for condition, trains in conditions.items()
        for name, times in trains.items()
    ]
    pd.concat(lines).to_csv(path, index=False)
    return str(path)


def test_a_drug_removes_one_of_two_links(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(pictures, "save", lambda *_: None)
    rng, conditions = np.random.default_rng(0), {}
    for condition, gain in (("no", 0.08), ("yes", 0)):
        a = poisson(rng, 8)
        targets = {"b": following(rng, a, gain, 0.002), "c": following(rng, a, 0.02, 0.004)}
        conditions[condition] = {"a": a, **targets}
    path, out = save(tmp_path / "spikes.csv", **conditions), tmp_path / "fit"
    assert main(["fit", "spikes", path]) == 1
    assert "--by drug" in capsys.readouterr().err
    assert main(["fit", "spikes", path, "--by", "drug", "--out", str(out)]) == 0

    links, contrast = (
        pd.read_csv(out / f"{name}.csv").query("q < 0.01") for name in ("links", "contrast")
    )
    assert links[["part", "source", "target"]].agg("".join, axis=1).tolist() == [
        "noab",
        "noac",
        "yesac",
    ]
    assert contrast[["source", "target"]].to_numpy().tolist() == [["a", "b"]]
    expected = spikes.fit(data.read_spikes(path, where="drug=no")).links().query("q < 0.01")
    assert links["gain"][:2].tolist() == pytest.approx(expected["gain"].tolist())

    curves, drawn = (
        pd.read_csv(out / f"{name}.csv").query("part == 'no'") for name in ("correlograms", "links")
    )
    [(name, figure)] = correlograms.pages(curves, drawn, Lettering("abc"))
    assert (name, figure.axes[0].get_title()[:5]) == ("correlograms", "a → b")
    lags, fitted = figure.axes[0].lines[-1].get_data()
    assert 2 <= np.asarray(lags)[np.argmax(fitted)] <= 3


def test_a_binned_fit_names_duplicates_and_this_command(tmp_path, capsys):
    rng = np.random.default_rng(0)
    a = poisson(rng, 10, 60)
    path = save(tmp_path / "a.csv", no={"a": a, "b": following(rng, a, 0.4, 0, 0.0001, seconds=60)})
    assert main(["fit", "kinetic", path, "--bin", "20ms", "--method", "mean-field"]) == 0
    summary = " ".join(capsys.readouterr().out.split())
    assert "likely duplicates" in summary
    assert "a and b" in summary
    assert "one bin of 0.02 s" in summary
    assert "spinfer fit spikes" in summary


def test_the_manuals_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs" / "spikes.md").read_text()
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    assert main(["fit", "spikes", "three.npz"]) == 0
    assert re.findall(r"```text\n(.*?)```", page, re.DOTALL)[0] in capsys.readouterr().out


def test_options_for_bins_are_refused(capsys):
    assert main(["fit", "spikes", "a.csv", "--bin", "5ms"]) == 1
    assert "has no option 'bin'" in capsys.readouterr().err


@public
def test_the_simulated_benchmark():
    links = spikes.fit(data.read_spikes(DATA / "synapses/spikes.csv")).links()
    true = pd.read_csv(DATA / "synapses/links.csv", dtype="string").assign(linked=1)
    linked = links.merge(true, how="left")["linked"].fillna(0)
    assert np.corrcoef(linked, links["q"] < 0.05)[0, 1] > 0.9


@public
def test_the_retina_drives_the_thalamus_and_not_the_reverse():
    lines, found = pd.read_csv(DATA / "thalamus/spikes.csv.gz"), []
    for _, pair in lines.groupby("pair"):
        links = spikes.fit(dict(list(pair.groupby("cell")["time"]))).links()
        found += links.query("q < 0.05")["source"].tolist()
    assert found == ["retina"] * 8


@public
def test_a_real_nwb_file():
    trains = data.read_spikes(DATA / "nwb/A8604-211122.nwb")
    assert list(map(len, trains.values())) == [11_020, 4_690, 5_644]
