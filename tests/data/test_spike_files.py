"""The same trains, from each kind of file that laboratories have."""

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from spinfer import spikes
from spinfer.app.options import Options
from spinfer.data import dataset, read_spikes

RATE = 30_000
_rng = np.random.default_rng(0)
SAMPLES = [np.sort(_rng.choice(10 * RATE, size, replace=False)) for size in (200, 150, 90)]
TRAINS = [samples / RATE for samples in SAMPLES]
TIMES, UNITS = np.concatenate(TRAINS), np.repeat([1, 2, 3], [200, 150, 90])


def assert_trains(found, names=("1", "2", "3"), expected=TRAINS):
    assert list(found) == list(names)
    for times, train in zip(found.values(), expected, strict=True):
        assert times == pytest.approx(train, abs=1e-6)


def cell(items, shape=-1):
    array = np.empty(len(items), object)
    array[:] = items
    return array.reshape(shape)


@pytest.fixture
def folder(tmp_path):
    """As Kilosort leaves it."""
    (folder := tmp_path / "sorted").mkdir()
    order = TIMES.argsort()
    np.save(folder / "spike_times.npy", np.concatenate(SAMPLES)[order, None].astype(np.uint64))
    np.save(folder / "spike_clusters.npy", UNITS[order].astype(np.int32))
    (folder / "params.py").write_text("raise SystemExit\r\nsample_rate = 30000.\r\n", newline="")
    for name in ("group", "KSLabel"):
        (folder / f"cluster_{name}.tsv").write_text(
            "cluster_id\tKSLabel\n1\tmua\n2\tgood\n3\tgood\n"
        )
    return folder


def test_kilosorts_own_labels_leave_out_nothing(folder):
    assert_trains(read_spikes(folder))
    assert_trains(read_spikes(folder / "params.py", where="KSLabel=good"), "23", TRAINS[1:])


def test_a_persons_labels_keep_the_good_clusters(folder, caplog):
    (folder / "cluster_group.tsv").write_text("cluster_id\tgroup\n1\tgood\n2\tnoise\n9\tgood\n")
    assert_trains(read_spikes(folder), "1", TRAINS[:1])
    assert "2 of 3 clusters (not labelled good: 1 noise, 1 unsorted)" in caplog.text
    assert_trains(read_spikes(folder, where="group!=noise"), "13", TRAINS[::2])


def test_the_sampling_rate_is_never_assumed(folder):
    (folder / "params.py").write_text("sample_rate = 3 * 10_000\n")
    with pytest.raises(ValueError, match="--sample-rate"):
        read_spikes(folder)
    assert_trains(read_spikes(folder, sample_rate=RATE))


def test_a_folders_files_are_the_inputs_of_its_fit(folder):
    files = Options.from_mapping({"model": "spikes", "file": folder}).files()
    assert sorted(files) == sorted(folder.iterdir())


def test_the_command_and_the_library_bin_alike(folder, load):
    expected = spikes.bin(read_spikes(folder), 0.005).toarray()
    assert (load(folder, bin="5ms").values > 0).tolist() == expected.tolist()


def test_times_in_samples(tmp_path):
    pd.DataFrame({"unit": UNITS, "time": np.concatenate(SAMPLES)}).to_csv(
        path := tmp_path / "a.csv", index=False
    )
    with pytest.raises(ValueError, match="--sample-rate"):
        read_spikes(path)
    assert_trains(read_spikes(path, sample_rate=RATE))


def nwb(path, observed=None, **intervals):
    with h5py.File(path := path / "session.nwb", "w") as file:
        file["units/id"], file["units/quality"] = [1, 2, 3], ["good", "noise", "good"]
        for name, rows in (("spike_times", TRAINS), ("obs_intervals", observed)):
            if rows:
                file[f"units/{name}"] = np.concatenate(rows, dtype=float)
                file[f"units/{name}_index"] = np.cumsum(list(map(len, rows)), dtype=np.uint16)
        for table, columns in intervals.items():
            for name, values in ({"id": range(len(columns["start_time"]))} | columns).items():
                file[f"intervals/{table}/{name}"] = list(values)
    return path


def bins(*intervals):
    every = spikes.bin(TRAINS, 0.01, stop=12).toarray()
    return np.vstack([every[round(100 * a) : round(100 * b)] for a, b in intervals]).tolist()


TRIALS = {"start_time": [1, 4, 7, 11], "stop_time": [3, 5, 7.5, 12], "side": list("lrlr")}


def test_nwb_units_and_trials(tmp_path, load):
    path = nwb(tmp_path, trials=TRIALS)
    assert_trains(read_spikes(path))
    assert_trains(read_spikes(path, where="quality=good"), "13", TRAINS[::2])
    right = [train[(train >= 4) & (train <= 5)] for train in TRAINS]
    assert_trains(read_spikes(path, where="side=r"), expected=right)
    data = load(path, bin="10ms", by="side")
    assert (data.values > 0).tolist() == bins((1, 3), (4, 5), (7, 7.5), (11, 12))
    assert "".join(data.parts) == "l" * 200 + "r" * 100 + "l" * 50 + "r" * 100
    assert np.bincount(data.stretches).tolist() == [200, 100, 50, 100]
    assert load(path, bin="10ms", exclude="trial").stretches.max() == 0


def test_time_in_which_a_unit_was_not_observed_is_no_silence(tmp_path, load, account):
    observed = [[[0, 10]], [[0, 4.004], [5.996, 10]], [[1, 10]]]
    path = nwb(tmp_path, observed, invalid_times={"start_time": [8.0], "stop_time": [9.0]})
    data = load(path, bin="10ms")
    assert (data.values > 0).tolist() == bins((1, 4), (6, 8), (9, 10))
    assert np.bincount(data.stretches).tolist() == [300, 200, 100]
    assert len(load(path, bin="10ms", columns="1").values) == 900
    trains = dataset.load(Options.from_mapping({"model": "spikes", "file": path}), account)
    assert trains.observed["3"].tolist() == [[1, 8], [9, 10]]
    assert trains.times[0].tolist() == TRAINS[0][np.floor(TRAINS[0]) != 8].tolist()


def save_73(path, variables):
    """As MATLAB's -v7.3 does: HDF5 behind a header, with arrays transposed and cells as links."""

    def write(group, name, value):
        if isinstance(value, dict):
            for field, inner in value.items():
                write(group.require_group(name), field, inner)
        elif (value := np.atleast_2d(value)).dtype == object:
            store = group.file.require_group("#refs#")
            references = [write(store, str(len(store)), item).ref for item in value.T.flat]
            group[name] = np.array(references, h5py.ref_dtype).reshape(value.T.shape)
        else:
            group[name] = value.T if value.size else np.zeros(2, np.uint64)
            group[name].attrs["MATLAB_empty"] = not value.size
        return group[name]

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            write(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


PADDED = pd.DataFrame(dict(enumerate(map(pd.Series, TRAINS)))).to_numpy()


@pytest.mark.parametrize("save", [savemat, save_73])
@pytest.mark.parametrize(
    ("variables", "names"),
    [
        ({"trains": cell(TRAINS), "fs": RATE}, "123"),
        ({"data": {"trains": cell([train[:, None] for train in TRAINS], (3, 1))}}, "123"),
        ({"times": TIMES, "labels": UNITS.astype(float)}, "123"),
        ({"spikes": np.c_[TIMES, UNITS]}, "123"),
        ({"spikes": PADDED}, ["column 1", "column 2", "column 3"]),
        (dict(zip("abc", TRAINS, strict=True)), "abc"),
    ],
)
def test_matlab_files(tmp_path, save, variables, names):
    save(path := tmp_path / "spikes.mat", variables)
    assert_trains(read_spikes(path), names)


@pytest.mark.parametrize("save", [savemat, save_73])
def test_cells_may_be_empty_but_not_a_grid(tmp_path, save):
    save(path := tmp_path / "a.mat", {"trains": cell([TRAINS[0], np.empty(0), np.array([0.5])])})
    assert_trains(read_spikes(path), expected=[TRAINS[0], [], [0.5]])
    save(path, {"trains": cell(TRAINS * 2, (2, 3))})
    with pytest.raises(ValueError, match="2 × 3 cells"):
        read_spikes(path)


def test_an_array_of_structures(tmp_path):
    units = np.array([(train, "CA1") for train in TRAINS], [("times", object), ("area", object)])
    savemat(path := tmp_path / "spikes.mat", {"units": units})
    assert_trains(read_spikes(path))


def test_several_variables_are_listed(tmp_path, follow):
    np.savez(path := tmp_path / "spikes.npz", times=TIMES, ids=UNITS, early=PADDED[:50])
    cures = follow(path, bin="10ms")
    assert cures["variable ids"].names == ["1", "2", "3"]
    assert cures["variable early"].names == ["column 1", "column 2", "column 3"]
    assert_trains(read_spikes(path, spikes="ids,times"))


def test_npz_files_are_never_unpickled(tmp_path):
    np.savez(path := tmp_path / "spikes.npz", *TRAINS)
    assert_trains(read_spikes(path), ["arr_0", "arr_1", "arr_2"])
    np.savez(path, trains=cell(TRAINS))
    with pytest.raises(ValueError, match="pickled"):
        read_spikes(path)


@pytest.mark.parametrize("suffix", ["nwb", "mat", "npz"])
@pytest.mark.parametrize("content", [b"", b"unit,time\n" * 50])
def test_damaged_files_are_refused(tmp_path, suffix, content):
    (path := tmp_path / f"spikes.{suffix}").write_bytes(content)
    with pytest.raises(ValueError, match="cannot be read"):
        read_spikes(path)


@pytest.mark.parametrize(
    "text",
    [
        "timestamp,alarm\n2024-03-13 23:59:30,a\n2024-03-14 00:00:10.5,b\n",
        "timestamp,alarm\n2024-03-13T23:59:30Z,a\n2024-03-14T01:00:10.5+01:00,b\n",
        "date,time,alarm\n13/03/2024,23:59:30.0,a\n14/03/2024,00:00:10.5,b\n",
        "timestamp,alarm,\n2024-03-13 23:59:30,a,\n2024-03-14 00:00:10.5,b,\n",
        "when;alarm\n3/13/2024 11:59:30.0 PM;a\n3/14/2024 12:00:10.5 AM;b\n",
    ],
)
def test_dates_and_clock_times(tmp_path, text):
    (path := tmp_path / "log.csv").write_text(text)
    assert_trains(read_spikes(path), "ab", [[86_370], [86_410.5]])


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (("01/02/2024 10:00", "02/02/2024 10:00"), "the day or the month first"),
        (("23:59:30", "00:00:10"), "midnight"),
        (("10:15", "10:20"), "cannot be read as times"),
    ],
)
def test_ambiguous_times_are_refused(load, times, message):
    with pytest.raises(ValueError, match=message):
        load("time,alarm\n{},a\n{},b\n".format(*times), bin="60s")


def test_dated_inputs_share_the_logs_clock(load, tmp_path):
    (path := tmp_path / "tests.csv").write_text("time\n2024-03-14 00:00:30\n")
    log = "time,alarm\n2024-03-13 23:58:10,a\n2024-03-13 23:59:10,b\n2024-03-14 00:01:00,a\n"
    assert load(log, bin="1min", input_file=path).inputs["tests"].tolist() == [0, 0, 1, 0]


def test_settings_and_measurements_beside_the_spikes(load, account):
    lines = pd.DataFrame({"Operator": pd.Series(["Study", "Plate"]), "Time (s)": pd.Series(TIMES)})
    lines = lines.assign(Electrode=UNITS, Amplitude=(TIMES * 1000 % 60).round() / 100)
    assert load(lines.to_csv(index=False), bin="10ms").names == ["1", "2", "3"]
    assert account.left_out == ["Amplitude (measurements)", "Operator (settings)"]
    lines = lines.assign(drug=TIMES > 5, dose=np.where(TIMES > 5, 0.5, 0.1))
    with pytest.raises(ValueError, match="--exclude drug,dose"):
        load(lines.to_csv(index=False), bin="10ms")


def test_stimuli_with_a_name_or_a_value_are_events(load, tmp_path):
    lines = pd.DataFrame({"unit": UNITS, "time": TIMES}).to_csv(index=False)
    (path := tmp_path / "pulses.csv").write_text("time,kind\n0,laser\n0.035,laser\n0.07,laser\n")
    assert load(lines, bin="10ms", input_file=path).inputs["pulses"].sum() == 3
    path.write_text("time,power\n0,1\n0.03,3\n0.07,2\n")
    assert load(lines, bin="10ms", input_file=path).inputs[:9].to_dict("list") == {
        "power": [1, 1, 1, 3, 3, 3, 3, 2, 2],
        "event": [1, 0, 0, 1, 0, 0, 0, 1, 0],
        "event × power": [1, 0, 0, 3, 0, 0, 0, 2, 0],
    }
    path.write_text("time,light\n0,off\n0.03,on\n0.07,off\n")
    assert list(load(lines, bin="10ms", input_file=path).inputs) == ["light=on"]


def test_trials_that_restart_the_clock_never_meet(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "trial,unit,time_ms\n1,a,100\n1,b,900\n1,a,990\n2,b,100\n2,a,5\n2,a,300\n"
    )
    assert_trains(read_spikes(path, start="50ms", stop=950), "ab", [[0.1, 2.3], [0.9, 2.1]])


@pytest.mark.parametrize(
    "text",
    [
        "datetime,alarm\n45364.9996527778,a\n45365.0001215278,b\n",
        "Date,Time,alarm\n45364,23:59:30.0,a\n45365,00:00:10.5,b\n",
    ],
)
def test_a_spreadsheets_serial_dates(tmp_path, text):
    (path := tmp_path / "log.csv").write_text(text)
    assert_trains(read_spikes(path), "ab", [[86_370], [86_410.5]])


def test_times_that_may_be_serial_dates_are_asked_about(tmp_path):
    (path := tmp_path / "log.csv").write_text("time,alarm\n45364.75,a\n45365.5,b\n")
    with pytest.raises(ValueError, match=r"'datetime'.*--time-unit s"):
        read_spikes(path)
    assert_trains(read_spikes(path, time_unit="s"), "ab", [[45364.75], [45365.5]])
    path.write_text("date,time,alarm\n45364,0.75,a\n45364,0.5,b\n")
    with pytest.raises(ValueError, match="shares of a day"):
        read_spikes(path)
