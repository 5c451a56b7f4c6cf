"""Public data sets, kept beside the checkout. The counts are those of their descriptions."""

from pathlib import Path

import pytest

from spinfer.app.options import Options
from spinfer.data import dataset
from spinfer.data.wording import Account

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")


def load(model, file, **options):
    options = Options.from_mapping({"model": model, "file": DATA / file, **options})
    return dataset.load(options, Account())


def test_supreme_court():
    data = load("equilibrium", "rehnquist/rehnquist.csv")
    assert data.values.shape == (464, 9)


def test_senate():
    coding = {"transpose": True, "up": "1,2,3", "down": "4,5,6", "na": "0,7,8,9"}
    with pytest.raises(ValueError, match=r"0 of 645 rows are complete.*BUSH.*CORZINE.*MENENDEZ"):
        load("equilibrium", "senate109/votes.csv", **coding)
    parties = {"groups": DATA / "senate109/legislators.csv", "group-column": "party"}
    data = load("equilibrium", "senate109/votes.csv", missing="absent", **coding, **parties)
    assert [(data.values == spin).sum() for spin in (1, -1)] == [40_207, 22_650]
    assert [data.groups.count(party) for party in ("R", "D", "Indep")] == [56, 45, 1]


def test_united_nations():
    options = {"long": "rcid,country_code,vote", "na": "abstain", "missing": "absent"}
    data = load("kinetic", "unvotes/votes.csv", **options)
    assert data.values.shape == (647, 193)
    assert [(data.values == spin).sum() for spin in (1, -1)] == [92_179, 9_112]
    assert "NA" in data.names


def test_rainfall():
    with pytest.raises(ValueError, match="0 of 18,262 rows are complete"):
        load("kinetic", "trentino/precipitation.csv", threshold=0)
    data = load("kinetic", "trentino/precipitation.csv", threshold=0, missing="absent")
    assert (data.values.shape, data.stretches.max()) == ((18_262, 59), 0)
    assert (data.values > 0).mean() == pytest.approx(0.33, abs=0.005)


def test_purkinje_cells():
    with pytest.raises(ValueError, match="--trial condition"):
        load("kinetic", "purkinje/spikes.csv", bin="20ms")
    data = load("kinetic", "purkinje/spikes.csv", bin="0.1ms", where="condition=ctl")
    assert ((data.values > 0).sum(), len(data.names)) == (12_866, 8)


def test_retinas():
    assert load("kinetic", "retina/wong1993_p0.times", bin=1).names == [
        f"c{i + 1}" for i in range(39)
    ]
    mouse = load("kinetic", "retina/P9_CTRL_MY1_1A.txt", bin="1ms")
    assert (len(mouse.names), (mouse.values > 0).sum()) == (26, 26_911 - 77)
