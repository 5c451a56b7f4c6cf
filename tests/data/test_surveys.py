"""Files of SPSS, Stata, SAS and R, and input that is no file."""

import gzip
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from spinfer.app.options import Options

KEPT = Path(__file__).parent / "surveys"
SPINS = [[1, -1], [-1, -1], [1, 1], [-1, 1], [None, 1]]
YES_NO = {1: "Yes", 2: "No", 9: "Refused"}
ANSWERS = {"a": [1, 2, 1, 2, 9], "b": [2, 2, 1, 1, 1]}


@pytest.fixture
def sav(tmp_path):
    def sav(columns=ANSWERS, labels=YES_NO, missing=({"lo": 8, "hi": 9},), name="s.sav", **own):
        pyreadstat.write_sav(
            pd.DataFrame(columns),
            path := tmp_path / name,
            compress=name.endswith("zsav"),
            variable_value_labels=dict.fromkeys(columns, labels) | own,
            missing_ranges={"a": list(missing)},
        )
        return path

    return sav


def spins(load, path, **options):
    return load(path, missing="absent", **options).values.tolist()


@pytest.mark.parametrize("name", ["s.sav", "s.zsav"])
@pytest.mark.parametrize("options", [{}, {"up": "YES", "down": "no"}, {"up": 1, "down": 2}])
def test_spss_by_labels_or_codes(load, sav, account, name, options):
    assert spins(load, sav(name=name), **options) == SPINS
    assert account.coded[:3] == ["taken as missing: 9 (Refused)", "up: 1 (Yes)", "down: 2 (No)"]


def test_yes_is_up_in_each_column_whatever_its_code(load, sav):
    assert spins(load, sav(ANSWERS | {"b": [1, 1, 0, 0, 0]}, b={0: "Yes", 1: "No"})) == SPINS


@pytest.mark.parametrize(
    ("labels", "unknown"),
    [
        ({0: "Yes, often", 1: "No, never"}, r"'0 \(Yes, often\)', '1 \(No, never\)'"),
        ({0: "Not asked", 1: "Yes", 2: "No"}, r"'0 \(Not asked\)'"),
    ],
)
def test_a_code_is_not_read_against_its_label(load, sav, labels, unknown):
    with pytest.raises(ValueError, match=f"Unknown codes: {unknown}"):
        load(sav(ANSWERS | {"b": [1, 1, 0, 0, 0]}, b=labels))


def test_a_rule_says_which_labels_are_up(load, sav, account):
    assert spins(load, sav(), threshold=1) == [[a and -a, -b] for a, b in SPINS]
    assert "up: above 1, such as 2 (No)" in account.coded


def test_a_declared_value_stays_missing_when_an_empty_cell_is_down(load, sav):
    ticks = {"a": [1, None, 1, None, 9], "b": [None, None, 1, 1, 1]}
    assert spins(load, sav(ticks), down="") == SPINS


@pytest.mark.parametrize("na", ["refused", 9])
def test_na_by_label_or_code(load, sav, na):
    assert spins(load, sav(missing=[-1]), na=na) == SPINS


@pytest.mark.parametrize("where", ["site=east,west", "site=1,2", "site!=Other"])
def test_labels_name_the_rows(load, sav, where):
    path = sav(ANSWERS | {"site": [1, 1, 2, 3, 2]}, site={1: "East", 2: "West", 3: "Other"})
    data = load(path, "pairwise", where=where, by="site")
    assert list(data.parts) == ["East", "East", "West", "West"]
    inputs = load(path, "pairwise", inputs="site").inputs
    assert inputs["site"].tolist() == ["East", "East", "West", "Other", "West"]


def test_labels_hold_in_a_long_or_transposed_table(load, sav):
    lines = {"case": [*range(5)] * 2, "item": [1] * 5 + [2] * 5, "a": ANSWERS["a"] + ANSWERS["b"]}
    data = load(sav(lines, case={}, item={1: "x", 2: "y"}), long="case,item,a", missing="absent")
    assert (data.names, data.values.tolist()) == (["x", "y"], SPINS)
    assert spins(load, sav(), transpose=True) == np.transpose(SPINS).tolist()
    with pytest.raises(ValueError, match="labelled both 'Yes' and 'No'"):
        load(sav(b={1: "No", 2: "Yes"}), transpose=True)


@pytest.mark.parametrize("form", ["%td", "%tdDD/NN/CCYY", "%tm", "%tq", "%tw"])
def test_stata_with_the_newest_first(load, tmp_path, account, form):
    frame = pd.DataFrame({"when": [206, 207, 208, 211, 212], **ANSWERS, "a": [1, 2, 1, 2, "r"]})
    pyreadstat.write_dta(
        frame[::-1],
        path := tmp_path / "s.dta",
        variable_value_labels={"a": {1: "Yes", 2: "No", "r": "Refused"}, "b": YES_NO},
        missing_user_values={"a": ["r"]},
        variable_format={"when": form},
    )
    data = load(path, missing="absent")
    assert (data.values.tolist(), data.stretches.tolist()) == (SPINS, [0, 0, 0, 1, 1])
    assert "taken as missing: .r (Refused)" in account.coded


@pytest.mark.parametrize("name", ["formats.sas7bcat", "s.sas7bcat"])
def test_sas_takes_its_labels_from_a_catalogue(load, tmp_path, name):
    pyreadstat.write_sas7bdat(
        pd.DataFrame(ANSWERS | {"a": [1, 2, 1, 2, "R"]}),
        path := tmp_path / "s.sas7bdat",
        variable_format={"a": "YESNO.", "b": "YESNO3."},
        missing_user_values={"a": ["R"]},
    )
    assert spins(load, path, down=2) == SPINS
    (tmp_path / name).write_bytes(gzip.decompress((KEPT / "formats.sas7bcat.gz").read_bytes()))
    assert spins(load, path) == SPINS
    assert Options.from_mapping({"model": "pairwise", "file": path}).files() == [
        path,
        tmp_path / name,
    ]
    (tmp_path / name).write_text("damaged")
    with pytest.raises(ValueError, match=f"labels in {name} cannot be read"):
        load(path)


def test_portable_files(load, tmp_path):
    frame = pd.DataFrame({"A": ANSWERS["a"], "B": ANSWERS["b"]}, dtype=float)
    pyreadstat.write_xport(frame.replace(9, np.nan), path := tmp_path / "s.xpt")
    assert spins(load, path, down=2) == SPINS
    path.write_bytes(path.read_bytes()[:-16])
    with pytest.raises(ValueError, match="cannot be read"):
        load(path)
    pyreadstat.write_por(frame, path := tmp_path / "s.por")
    text = "".join(path.read_text("latin-1").splitlines())
    text = text.replace("/A5/8/2/5/8/2/", "/A5/8/2/5/8/2/89/")  # record 8 declares 9 missing
    path.write_text("\n".join(text[i : i + 80] for i in range(0, len(text), 80)), "latin-1")
    assert spins(load, path, down=2) == SPINS


def test_havens_labelled_vectors(load, account):
    assert spins(load, KEPT / "labelled.rds") == SPINS
    assert account.coded[:2] == ["taken as missing: 9 (Refused)", "up: 1 (Yes), v (Yes)"]


@pytest.mark.parametrize("table", ["plain", "timed", "numbers", "turned", "text"])
def test_the_tables_of_a_workspace(load, table):
    data = load(
        KEPT / "workspace.RData", sheet=table, transpose=table == "turned", missing="absent"
    )
    assert (data.names, data.values.tolist()) == (["a", "b"], SPINS)
    assert data.stretches[-1] == (table in ("plain", "timed"))


def test_a_workspace_lists_its_tables(load):
    with pytest.raises(
        ValueError, match=r"'plain', 'timed', 'numbers', 'turned', 'text'\).*--sheet"
    ):
        load(KEPT / "workspace.RData")


@pytest.mark.parametrize("suffix", ["sav", "por", "dta", "sas7bdat", "xpt", "rds", "RData"])
@pytest.mark.parametrize("content", [b"", b"a,b\n1,0\n" * 50], ids=["empty", "text"])
def test_damaged_files(load, tmp_path, suffix, content):
    (path := tmp_path / f"s.{suffix}").write_bytes(content)
    with pytest.raises(ValueError, match="cannot be read"):
        load(path)


def crash(*_, **__):
    os._exit(1)


def test_a_crash_of_the_reader(load, sav, monkeypatch):
    monkeypatch.setattr(pyreadstat, "read_sav", crash)
    with pytest.raises(ValueError, match=r"crashed.*damaged"):
        load(sav())


@pytest.mark.parametrize(("name", "library"), [("s.dta", "pyreadstat"), ("s.rds", "rdata")])
def test_an_absent_library(load, tmp_path, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    (tmp_path / name).touch()
    with pytest.raises(ValueError, match=f"pip install {library}$"):
        load(tmp_path / name)


@pytest.mark.parametrize("name", ["pipe", "pipe.csv.gz", "pipe.sav", "pipe.npz"])
def test_a_pipe_is_refused_without_waiting_for_it(load, tmp_path, name):
    os.mkfifo(path := tmp_path / name)
    for file in (path, Path("-")):
        with pytest.raises(ValueError, match="name the file"):
            load(file, bin=1)
    with pytest.raises(ValueError, match="groups file -: piped"):
        load("a,b\n1,0\n0,1\n", "equilibrium", groups="-")
