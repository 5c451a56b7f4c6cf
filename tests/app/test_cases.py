"""Files that were once misread, kept beside the checkout. The values are those of their notes."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from spinfer.app import pictures
from spinfer.app.cli import main

CASES = Path(__file__).parents[3] / "shared" / "cases"
pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="the cases are not here")
LIST = "long-presence-only/counts.csv --long site,species,count"


@pytest.fixture
def fit(tmp_path, monkeypatch):
    monkeypatch.chdir(CASES)
    monkeypatch.setattr(pictures, "save", lambda *_: None)

    def fit(command):
        assert main(["fit", *shlex.split(command), "--out", str(tmp_path)]) == 0
        return pd.read_parquet(tmp_path / "parameters.parquet")

    return fit


@pytest.mark.parametrize(
    ("arguments", "J", "h"),
    [
        ("constant-columns-unnamed/hauls.csv --threshold 0", 0.7875, -0.0939),
        ("constant-columns-unnamed/items.csv", 0.7996, -0.0089),
        ("constant-columns-unnamed/likert.csv --quantile 0.5", 0.4663, -0.0714),
        (f"{LIST} --threshold 0", 0.6020, 0.0065),
        (f"{LIST} --threshold 2 --missing absent", 0.7391, -0.1793),
        (f"{LIST} --up 1,2,3,4,5,6,7 --down ''", 0.6020, 0.0065),
        (
            "long-presence-only/mutations.tsv --long sample,gene,type --up SNP --down ''",
            0.602,
            0.0065,
        ),
        ("qualtrics-three-headers/export.csv --columns Q* --up 1 --down 2", 0.3713, -0.0063),
        ("sparse-header-as-title/export.csv --columns cooks,bakes", 0.2954, 0.2389),
        ("species-dropped-as-counter/plots.csv --threshold 0", 0.2183, -0.2293),
        ("ticks-as-ones/ones.csv --down ''", 0.6614, -0.1187),
        ("where-column-fitted/survey.csv --where finished=1", 0.5975, -0.0107),
    ],
)
def test_tables(fit, arguments, J, h):
    estimates = fit(f"equilibrium {arguments} --fields group")["estimate"]
    assert estimates.tolist() == pytest.approx([J, h], abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "steps", "known"),
    [
        ("dates-from-may/prices.csv --change", 118, {}),
        ("diary-overnight/diary.csv --columns sad,tense --trial person", 400, {0: 0.8737}),
        ("market-holidays/prices.csv --change", 250, {}),
        ("one-wild-spike/spikes.csv --bin 20ms --stop 30s", 1499, {6: 0.077}),
        ("panel-by-date/panel.csv", 597, {0: 0.788}),
        ("paused-recording/spikes.csv --bin 20ms --silence cut", 1494, {}),
        ("savetxt-unit-names/spikes.txt --bin 20ms --exclude 1", 149, {}),
        ("spike-times-in-columns/two.txt --bin 20ms", 498, {}),
        ("time-zone-east/prices.csv --change", 198, {}),
        ("trial-ends-at-last-spike/spikes.csv --bin 20ms", 1800, {9: -1.42, 10: -1.30, 11: -1.66}),
        ("unit-named-id/states.csv --change --columns I*", 498, {}),
        ("yfinance-two-headers/prices.csv --change --columns Close*", 58, {}),
    ],
)
def test_series(fit, capsys, arguments, steps, known):
    estimates = fit(f"kinetic {arguments} --method likelihood")["estimate"]
    assert f" {steps:,} steps" in capsys.readouterr().out.split("Check")[0]
    assert estimates[list(known)].tolist() == pytest.approx(list(known.values()), abs=6e-3)
