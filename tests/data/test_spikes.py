"""Where the trials of a spike file start and end, and the inputs that go with it."""

import numpy as np
import pandas as pd
import pytest

from spinfer.app.options import Options
from spinfer.data import dataset
from spinfer.data.files import text as text_files
from spinfer.data.spikes import raster


def spikes_of(up, **columns):
    """One line for each true entry [bin, unit], in the middle of a bin of 10 ms."""
    bins, units = np.nonzero(up)
    return pd.DataFrame({**columns, "unit": units, "time": (bins + 0.5) / 100})


UP = np.random.default_rng(0).random((600, 3)) < 0.3
UP[[0, 299, 300, -1], 0] = True


@pytest.mark.parametrize("seed", range(5))
def test_binning_agrees_with_a_loop(tmp_path, account, monkeypatch, seed):
    monkeypatch.setattr(raster, "_CHUNK", 64)
    monkeypatch.setattr(text_files, "_BLOCK", 20_000)
    rng = np.random.default_rng(seed)
    trial, unit, ms = rng.integers([[3], [12], [900]], size=(3, 4000))
    lines = pd.DataFrame({"trial": trial, "unit": unit, "time": ms / 1000})
    lines.to_csv(path := tmp_path / "spikes.csv", index=False)
    given = {"bin": "7ms", "start": 0.1, "stop": "0.8s", "exclude": "5"}
    data = dataset.load(Options.from_mapping({"model": "kinetic", "file": path} | given), account)

    expected, outside = np.zeros((3, 100, 12), int), 0
    for k, i, t in zip(pd.factorize(trial)[0], unit, ms, strict=True):
        if 100 <= t < 800:
            expected[k, (t - 100) // 7, i] = 1
        else:
            outside += i != 5
    assert data.values.toarray().tolist() == np.delete(expected, 5, 2).reshape(300, 11).tolist()
    assert f"{outside} spikes (outside --start to --stop)" in account.left_out


def test_a_pause_stops_the_fit_until_it_is_cut_or_kept(follow):
    paused = np.r_[UP[:300], np.zeros((5000, 3), bool), UP[300:]]
    cures = follow(spikes_of(paused).to_csv(index=False), bin="10ms")
    assert (cures["silence cut"].values > 0).tolist() == UP.tolist()
    assert cures["silence cut"].stretches.tolist() == [0] * 300 + [1] * 300
    assert (cures["silence keep"].values > 0).tolist() == paused.tolist()


def test_a_stray_time(follow):
    cures = follow(spikes_of(UP).to_csv(index=False) + "1,500\n", bin="10ms")
    assert (cures["stop"].values > 0).tolist() == UP.tolist()


def test_silences_of_every_length_are_real(load):
    times = np.random.default_rng(1).lognormal(-3, 2, 2000).cumsum()
    data = load(pd.DataFrame({"unit": 1, "time": times}).to_csv(index=False), bin="10ms")
    assert (len(data.values), data.stretches.max()) == (int(times[-1] * 100) + 1, 0)


def test_trials_share_their_end_and_silent_ones_count(load):
    up = np.random.default_rng(2).random((100, 10, 2)) < 0.08
    up[-1, -1, 0] = True
    assert not up.any(axis=(1, 2)).all()
    text = pd.concat(spikes_of(part, trial=i) for i, part in enumerate(up, 1)).to_csv(index=False)
    data = load(text, bin="10ms")
    assert (data.values.shape, (data.values > 0).sum()) == ((1000, 2), up.sum())
    assert np.bincount(data.stretches).tolist() == [10] * 100
    assert len(load(text, bin="10ms", trials=120).values) == 1200


def test_a_rejected_trial_is_not_taken_for_a_silent_one(load):
    text = pd.concat(spikes_of(UP, trial=i) for i in (1, 2, 5)).to_csv(index=False)
    assert len(load(text, bin="10ms").values) == 1800


def test_a_short_session_is_not_padded(load):
    text = pd.concat([spikes_of(UP, trial=1), spikes_of(UP[:300], trial=2)]).to_csv(index=False)
    assert np.bincount(load(text, bin="10ms").stretches).tolist() == [600, 300]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a\tb\n0.05\t0.15\n0.25\t0.35\n0.36\t\n", {}),
        ("a,b\n0.05,0.15\n0.25,0.35\n0.36\n", {}),
        (",a,b\n0,0.05,0.15\n1,0.25,0.35\n2,0.36,NaN\n", {}),
        ("a,0.05,0.25,0.36\nb,0.15,0.35\n", {"transpose": True}),
    ],
)
def test_a_train_of_times_for_each_unit(load, text, options):
    data = load(text, bin=0.1, **options)
    assert data.names == ["a", "b"]
    assert (data.values.T > 0).tolist() == [[1, 0, 1, 1], [0, 1, 0, 1]]


def test_units_numbered_as_numpy_saves_them(load, tmp_path):
    np.savetxt(path := tmp_path / "spikes.txt", spikes_of(UP)[["time", "unit"]])
    assert load(path, bin="10ms", exclude="1").names == ["0", "2"]


def test_states_that_take_turns_on_one_clock_leave_no_silence(load):
    up = UP.copy()
    up[::20, 0] = up[19::20, 0] = True
    lines = spikes_of(up)
    text = lines.assign(state=np.where(lines["time"] // 0.2 % 2, "run", "rest")).to_csv(index=False)
    running = up[np.arange(600) // 20 % 2 == 1].tolist()
    both = load(text, bin="10ms", by="state")
    for data in (
        both.take(np.flatnonzero(both.parts == "run")),
        load(text, bin="10ms", where="state=run"),
    ):
        assert (data.values > 0).tolist() == running
        assert np.bincount(data.stretches).tolist() == [20] * 15


def test_conditions_are_parts(follow):
    text = pd.concat(spikes_of(UP, drug=name) for name in ("no", "yes")).to_csv(index=False)
    cures = follow(text, bin="10ms")
    assert list(cures["by"].parts) == ["no"] * 600 + ["yes"] * 600
    assert [len(cures[name].values) for name in ("where", "trial", "exclude")] == [600, 1200, 600]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("time,light\n0,0\n0.01,1\n0.025,3\n", [0, 1, 2, 3] * 2),
        ("time_ms;light\n25;3\n0;0\n10;1\n", [0, 1, 2, 3] * 2),
        ("time,light,\n0,0,\n0.01,1,\n,,\n0.025,3,\n", [0, 1, 2, 3] * 2),
        ("time,light\n0.02,on\n0.03,off\n", [0, 1] * 2),
        ("onset\n0.011\n0.012\n0.03\n", [0, 2, 0, 1] * 2),
        ("Trial,time,light\nb,0,5\na,0,1\na,0.02,2\n", [1, 1, 2, 2, 5, 5, 5, 5]),
        ("Trial,time,light\na,0.02,2\n,0,1\nb,0,5\n,0.03,6\n", [1, 1, 2, 2, 5, 5, 5, 6]),
    ],
)
def test_inputs_from_a_second_file(load, tmp_path, text, expected):
    (path := tmp_path / "light.csv").write_text(text)
    lines = pd.concat(spikes_of(np.eye(4), trial=name) for name in "ab").to_csv(index=False)
    data = load(lines, bin="10ms", input_file=path)
    assert data.inputs.iloc[:, 0].tolist() == pytest.approx(expected)
    assert len(data.values) == len(expected)


def test_an_input_for_each_trial(load):
    trials = (spikes_of(np.eye(2), trial=i, contrast=0.5 * i) for i in (1, 2))
    data = load(pd.concat(trials).to_csv(index=False), bin="10ms", inputs="contrast")
    assert data.inputs["contrast"].tolist() == [0.5, 0.5, 1, 1]
