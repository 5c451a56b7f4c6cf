from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml

from spinfer.app import folder, job, page, pictures
from spinfer.app.analysis import Analysis, Findings
from spinfer.app.options import Options
from spinfer.data.wording import Account

PARAMETERS = pd.DataFrame(
    {"parameter": ["J", "h"], "target": ["=1+1", "-a"], "source": ["@b", None], "estimate": [-1, 2]}
)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "save", lambda *_: None)
    monkeypatch.setattr(page, "write", lambda *_: None)
    options = Options.from_mapping({"model": "equilibrium", "file": tmp_path / "votes.csv"})

    def write(out, **tables):
        analysis = Analysis(SimpleNamespace(to_frame=PARAMETERS.copy), [], [], lambda: tables)
        folder.write(out, Findings(options, Account(), {"": analysis}), "summary")

    return write


def contents(out):
    return {path.name: path.read_bytes() for path in out.iterdir()}


def test_names_are_no_formulas_in_csv_and_untouched_in_parquet(write, tmp_path):
    write(tmp_path)
    assert (tmp_path / "parameters.csv").read_text().split()[1:] == ["J,'=1+1,'@b,-1", "h,'-a,,2"]
    assert pd.read_parquet(tmp_path / "parameters.parquet")["target"].tolist() == ["=1+1", "-a"]


def test_a_new_fit_removes_the_old_one_and_nothing_else(write, tmp_path):
    write(out := tmp_path / "a" / "b", joint=PARAMETERS)
    (out / "couplings.png").write_text("mine")
    write(out)
    own = {"parameters.csv", "parameters.parquet", "settings.yaml", "summary.txt"}
    assert contents(out).keys() == own | {"couplings.png"}


@pytest.mark.parametrize("name", ["summary.txt", "settings.yaml", "joint.csv", "index.html"])
def test_a_users_file_is_never_replaced(write, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match=f"would replace .*{name}"):
        write(tmp_path, joint=PARAMETERS)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_failure_leaves_things_as_they_were(write, tmp_path, monkeypatch):
    write(out := tmp_path / "old")
    before = contents(out)

    def fail(*_):
        raise OSError("disk full")

    monkeypatch.setattr(pictures, "save", fail)
    for target in (out, tmp_path / "new" / "fit"):
        with pytest.raises(OSError, match=r"cannot write to .*disk full"):
            write(target, joint=PARAMETERS)
    assert contents(out) == before
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize(
    ("model", "pictures"),
    [
        ("kinetic", {"couplings", "network", "centrality", "held_out", "checks"}),
        ("equilibrium", {"distribution", "joint"}),
    ],
)
def test_awkward_names_reach_the_pictures_and_settings_repeat_the_fit(tmp_path, model, pictures):
    names = [r"$\bad{$", "a$b", "神経", "<b>"]
    spins = np.random.default_rng(0).integers(2, size=(200, 4))
    pd.DataFrame(spins, columns=names).to_csv(tmp_path / "data.csv", index=False)
    groups = {"group": {names[0]: "*$*", "$": names[2:]}} if model == "equilibrium" else {}
    options = Options.from_mapping({"model": model, "file": tmp_path / "data.csv", **groups})
    summary = job.run(options, out := tmp_path / "fit")

    for suffix in ("png", "pdf"):
        assert {path.stem for path in out.glob(f"*.{suffix}")} == pictures
    assert (out / "summary.txt").read_text("utf-8") == summary + "\n"
    assert pd.read_parquet(out / "parameters.parquet")["target"].iloc[0] == names[0]
    settings = yaml.safe_load((out / "settings.yaml").read_bytes())
    assert Options.from_mapping(settings["options"]) == options
    assert settings["versions"]["numpy"] == np.__version__


def test_a_folder_of_the_first_release_is_rewritten(write, tmp_path):
    old = ["settings.yaml", "joint.csv", "joint.png", "parameters.csv", "summary.txt"]
    for name in [*old, "notes.txt"]:
        (tmp_path / name).write_text("old")
    settings = {"options": {"model": "equilibrium"}, "versions": {"spinfer": "0.1.0"}}
    (tmp_path / "settings.yaml").write_text(yaml.safe_dump(settings | {"written": old}))
    write(tmp_path)
    assert [name for name, text in contents(tmp_path).items() if text == b"old"] == ["notes.txt"]
