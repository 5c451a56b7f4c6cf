import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest

from spinfer.data import limits
from spinfer.data.files import text as text_files

CLEAN = "a,b,c\n1,0,1\n0,0,1\n1,1,0\n0,1,1\n"
SPINS = [[1, -1, 1], [-1, -1, 1], [1, 1, -1], [-1, 1, 1]]
FRAME = pd.DataFrame((np.array(SPINS) + 1) // 2, columns=list("abc"))
BODY = CLEAN.removeprefix("a,b,c\n")

AS_SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "  " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": CLEAN.replace(",", ";").replace("0", "0,0").replace("1", "1,0"),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n  \n\n"),
    "empty rows below": CLEAN + ",,\n,,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "title": "Votes, 2020\n\n" + CLEAN,
    "padded title": "Votes,,\n,,\n" + CLEAN,
    "comments": "# seed: 1\n# units, steps: 3, 4\n" + CLEAN + "# end\n",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "two headers": "Left,,Right\n" + CLEAN,
    "numpy header": "# " + CLEAN,
    "pandas index": FRAME.to_csv(),
    "R row names": FRAME.set_axis(list("wxyz")).to_csv(sep=" ", index_label=False),
    "totals": FRAME.set_axis(list("wxyz")).to_csv() + "Total,2,2,3\n",
}


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_text_as_people_save_it(load, text):
    data = load(text)
    assert (data.names, data.values.tolist()) == (["a", "b", "c"], SPINS)
    assert not data.stretches.any()


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("", ["column 1", "column 2", "column 3"]),
        ("0,1,2\n", ["0", "1", "2"]),
        ("17,4,230\n", ["17", "4", "230"]),
        ("NA,US,no\n", ["NA", "US", "no"]),
    ],
)
def test_header_is_told_from_data(load, header, names):
    data = load(header + BODY)
    assert (data.names, data.values.tolist()) == (names, SPINS)


def test_a_row_of_words_is_not_taken_for_the_header(load):
    data = load(",a,b\nr1,for,against\nr2,NA,for\nr3,for,for\n", up="for", down="against")
    assert (data.names, data.values.tolist()) == (["a", "b"], [[1, -1], [1, 1]])


def test_layout_can_be_dictated(load):
    data = load("n:2\n0:1\n1:1\n0:1\n", sep=":", skip_rows=1, header=True)
    assert (data.names, data.values.tolist()) == (["0", "1"], [[1, 1], [-1, 1]])


def test_rows_keep_their_order_across_blocks(load, monkeypatch):
    monkeypatch.setattr(text_files, "_BLOCK", 1)
    spins = np.random.default_rng(0).choice([-1, 1], (700, 3))
    assert (load(pd.DataFrame(spins).to_csv(index=False)).values == spins).all()


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed(load, tmp_path, suffix, module):
    (path := tmp_path / f"data.csv.{suffix}").write_bytes(module.compress(CLEAN.encode()))
    assert load(path).values.tolist() == SPINS


def test_zip(load, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "data.zip", "w") as archive:
        archive.writestr("data.csv", CLEAN)
    assert load(path).values.tolist() == SPINS


@pytest.mark.parametrize("dtype", [bool, "boolean", "uint8", "Int64", "float32", str, "category"])
def test_parquet_of_any_dtype(load, tmp_path, dtype):
    frame = FRAME.astype(dtype).set_axis(pd.date_range("2020-01-01", periods=4))
    frame.to_parquet(path := tmp_path / "data.parquet")
    data = load(path)
    assert (data.names, data.values.tolist()) == (["a", "b", "c"], SPINS)


@pytest.mark.parametrize("dtype", [bool, "uint8", ">i4", "float16", "U1"])
def test_array_of_any_dtype(load, tmp_path, dtype):
    np.save(path := tmp_path / "data.npy", FRAME.to_numpy().astype(dtype))
    assert load(path).values.tolist() == SPINS


def test_workbook_with_a_title_and_notes(load, tmp_path):
    dated = FRAME.astype({"b": bool}).set_axis(pd.date_range("2020-01-01", periods=4))
    with pd.ExcelWriter(path := tmp_path / "data.xlsx") as book:
        pd.DataFrame({"Read me": ["Votes"]}).to_excel(book, sheet_name="Notes")
        dated.to_excel(book, sheet_name="Votes", startrow=2, startcol=1)
        book.sheets["Votes"]["A1"] = "Votes of 2020"
    data = load(path)
    assert (data.names, data.values.tolist()) == (["a", "b", "c"], SPINS)


def test_workbook_with_two_tables(load, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "data.xlsx") as book:
        (1 - FRAME).to_excel(book, sheet_name="Old")
        FRAME.to_excel(book, sheet_name="New")
    with pytest.raises(ValueError, match=r"'Old', 'New'.*--sheet"):
        load(path)
    assert load(path, sheet="new").values.tolist() == SPINS


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npy"])
def test_transposed(load, tmp_path, suffix):
    path, turned = tmp_path / f"data.{suffix}", FRAME.T.rename(columns=str)
    save = {"csv": turned.to_csv, "parquet": turned.to_parquet, "npy": lambda p: np.save(p, turned)}
    save[suffix](path)
    data = load(path, transpose=True)
    assert data.values.tolist() == SPINS
    assert suffix == "npy" or data.names == ["a", "b", "c"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for(load, tmp_path, encoding):
    (path := tmp_path / "data.csv").write_text(CLEAN.replace("a", "é"), encoding)
    with pytest.raises(ValueError, match="--encoding"):
        load(path)
    assert load(path, encoding=encoding).names == ["é", "b", "c"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (CLEAN + "\n1,0\n", "line 7 has 2 cells where most have 3"),
        (CLEAN + "1,0,1,1\n", "line 6 has 4 cells"),
        ("a,b,a\n" + BODY, "more than one column is named 'a'"),
        ("1.5\t" * 40_000, "single line of 40,001 cells"),
    ],
    ids=range(6),
)
def test_broken_text_is_refused(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(text)


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.xz", "zip", "parquet", "xlsx", "npy", "mat"])
def test_damaged_files_are_refused(load, tmp_path, suffix):
    (path := tmp_path / f"data.{suffix}").write_text(CLEAN)
    with pytest.raises(ValueError, match="cannot be read"):
        load(path)


def test_too_many_columns(load, tmp_path):
    np.save(path := tmp_path / "data.npy", np.ones((2, limits.MAX_UNITS + 1), bool))
    with pytest.raises(ValueError, match=r"limit of 20,000.*--transpose"):
        load(path)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ('when,a,b,c\nDate,Like a?,Like b?,Like c?\n{x},"{""id"": 1}",{y},{z}\n', ["a", "b", "c"]),
        ("Price,Up,Up,Down\nTicker,x,y,x\nDate,,,\n", ["Up x", "Up y", "Down x"]),
        ("Price,a,b,c\nTicker,x,x,x\nDate,,,\n", ["a", "b", "c"]),
    ],
)
def test_several_header_rows(load, header, names):
    dated = FRAME.set_axis(pd.date_range("2020-01-01", periods=4)).to_csv(header=False)
    data = load(header + dated)
    assert (data.names, data.values.tolist()) == (names, SPINS)


def test_a_faulty_first_row_is_no_second_header(load):
    with pytest.raises(ValueError, match="'time' at line 2"):
        load("unit,time\na,about 0.1\nb,0.2\na,0.3\nb,0.4\n", bin=0.1)


def test_a_mostly_blank_header(load):
    text = "a,b,c,buys,,,,,\n" + BODY.replace("\n", ",Tea,Jam,Rice,Fish,Soup,Milk\n")
    assert load(text, columns="a,b,c").values.tolist() == SPINS


def test_a_skipped_title_is_mentioned_after_an_error(load, account):
    with pytest.raises(ValueError, match="no column is named") as refusal:
        load("Votes\n" + CLEAN, columns="Votes")
    assert "--skip-rows 0" in account.explain(refusal.value)


@pytest.mark.parametrize("odd", ["\n", "# note\n", '"two\nlines",1,0\n', 'x, "1",0\n', ""])
def test_a_fault_far_down_has_its_line_whichever_parser_reads_it(load, monkeypatch, odd):
    monkeypatch.setattr(text_files, "_BLOCK", 1)
    text = "id,a,b\n" + "x,1,0\nx,0,1\n" * 1500 + odd + "x,1,1\n" * 1500
    assert len(load(text, exclude="id").values) == 4500 + ("," in odd)
    with pytest.raises(ValueError, match=f"'b' at line {text.count(chr(10)) + 1} is '7'"):
        load(text + "x,1,7\n", exclude="id")


def test_a_compressed_file_past_the_limit_is_refused_before_it_is_kept(load, tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "_BLOCK", 10_000)
    monkeypatch.setattr(limits, "MAX_CELLS", 1_000_000)
    (path := tmp_path / "data.csv.gz").write_bytes(gzip.compress((CLEAN + BODY * 10**5).encode()))
    with pytest.raises(ValueError, match="the file holds more than the limit of 1,000,000 cells"):
        load(path)


def test_an_encrypted_zip(load, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "data.zip", "w") as archive:
        archive.writestr("data.csv", CLEAN)
        archive.infolist()[0].flag_bits |= 1
    with pytest.raises(ValueError, match=r"encrypted.*unpack"):
        load(path)


@pytest.mark.parametrize("name", ["data.tar.gz", "data.tgz", "data.tar"])
def test_a_tar_archive(load, tmp_path, name):
    with pytest.raises(ValueError, match="unpack"):
        load(tmp_path / name)
