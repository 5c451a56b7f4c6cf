import io
import json
import re
import shlex
from collections import Counter
from urllib.parse import unquote

import pandas as pd
import pytest
from PIL import Image

from spinfer.replication.claims import judge
from spinfer.replication.pipeline import protocol
from spinfer.replication.report import manual
from spinfer.replication.report.content import gather, remake_command
from spinfer.replication.report.render import render
from spinfer.replication.report.tables import of_figure, settings_of

STATED = {"model": "equilibrium", "J": 1.5, "h": 0, "N": [200], "samples": 1000, "assumed": ["N"]}
DRAWN = pd.DataFrame({"method": "sign-flip", "parameter": ["J12"], "mean": 1.23456789, "std": 0.1})


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    results = tmp_path_factory.mktemp("results")
    for folder in ("report", "figures", "tables"):
        (results / folder).mkdir()
    claims = judge({}, dict.fromkeys(protocol.load(), "it was changed")).set_index("id")
    claims.loc["fv-symmetric", ["verdict", "finding", "evidence", "tables"]] = [
        "partly",
        "It works from N = 200 up.",
        "Holds: one\nFails: two",
        json.dumps({"Bias": "N,ν\n100,-0.0976\n"}),
    ]
    claims.reset_index().to_parquet(results / "report" / "claims.parquet")
    figures = {
        "fig05": {"kind": "recovery", "experiment": ["e"], "caption": "<script>$x$</script>"},
        "my_idea": {"kind": "new", "experiment": ["mine"]},
    }
    for name in figures:
        DRAWN.to_parquet(results / "tables" / f"{name}.parquet")
        Image.new("RGB", (30, 30)).save(results / "figures" / f"{name}.png")
    (results / "figures" / "fig05.pdf").write_bytes(b"%PDF")
    config = {
        "seed": 1,
        "experiments": {"e": STATED | {"samples": 30}, "mine": {"model": "new", "some_key": 2}},
        "figures": figures,
        "datasets": {},
    }
    tables = {name: {name: figure["experiment"]} for name, figure in figures.items()}
    spec = {"config": config, "tables": tables, "overlay": {}}
    return gather(list(results.glob("*/*")), spec | {"protocol": {"e": STATED}, "version": "9.9"})


@pytest.fixture(scope="module")
def page(content):
    return render("index.html", **content, key="k", settings="", run={})


def test_each_setting_has_its_symbol_and_says_where_it_comes_from(content):
    assert content["figures"]["fig05"]["settings"] == [
        ("J", "1.5", "stated"),
        ("h", "0", "stated"),
        ("N", "200", "assumed"),
        ("M", "30", "changed"),
    ]


def test_the_page_stands_alone_and_keeps_a_users_text_as_text(page):
    links = re.findall('(?:src|href)="(.*?)"', page)
    outside = {link for link in links if not link.startswith(("#", "data:"))}
    assert outside == {"https://arxiv.org/abs/1701.04040", "https://arxiv.org/abs/2008.10666"}
    assert {link[1:] for link in links if link[0] == "#"} <= {*re.findall(' id="(.*?)"', page)}
    assert page.count("<script") == 1
    assert "&lt;script&gt;$x$" in page


def test_a_claim_follows_its_figure_and_a_new_kind_of_figure_goes_beyond_the_papers(page):
    order = [
        "spinfer 9.9",
        "its main claims are not checked",
        "It works from N = 200 up.",
        'id="index"',
        'id="fig05"',
        'id="fv-symmetric"',
        'id="beyond"',
        'id="my_idea"',
        'id="symbols"',
    ]
    assert sorted(order, key=page.index) == order


def test_a_summary_does_not_outlive_the_verdicts_that_it_was_written_for(content, page):
    assert [paper["summary"] for paper in content["papers"]] == ["", ""]
    assert "the main theorem fails" not in page


@pytest.mark.parametrize(("methods", "listed"), [(["clustering"], False), (["sign-flip"], True)])
def test_a_figure_lists_only_the_options_of_its_own_methods(methods, listed):
    experiment = STATED | {"methods": ["sign-flip", "clustering"], "flip": "positive"}
    rows = settings_of({"kind": "recovery", "methods": methods}, {"e": experiment}, {})
    assert (("flip to", "positive", "") in rows) == listed


def test_a_count_and_a_share_have_different_heads(tmp_path):
    heads = []
    for table in ({"repeats": [20], "estimated": 19}, {"simulation": [0], "estimated": 0.7}):
        pd.DataFrame({"N": 5} | table).to_parquet(tmp_path / "table.parquet")
        heads.append(of_figure(tmp_path / "table.parquet").shown.columns[-1])
    assert heads == ["repeats with an estimate", "share of J estimated"]


def test_the_downloads_hold_the_very_numbers(page):
    saved = dict(re.findall(r'download="(.*?)" href="data:[^,]*,(.*?)"', page))
    assert saved.keys() == {"fv-symmetric-1.csv", "fig05.pdf", "fig05.csv", "my_idea.csv"}
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(unquote(saved["fig05.csv"]))), DRAWN)
    assert unquote(saved["fv-symmetric-1.csv"]) == "\ufeffN,ν\n100,-0.0976\n"


def test_a_table_uses_symbols_and_tells_its_length(content, tmp_path):
    [table] = content["figures"]["fig05"]["tables"]
    assert list(table.shown) == ["method", "parameter", "mean estimate", "standard deviation"]
    assert (table.cells, table.length) == ([["Sign flip", "J₁₂", "1.235", "0.1"]], "1 row")
    pd.DataFrame({"x": range(1500)}).to_parquet(tmp_path / "long.parquet")
    assert of_figure(tmp_path / "long.parquet").length == "1,000 rows, from the 1,500 of the CSV"


def test_a_figures_command_carries_the_settings_that_bear_on_it():
    assert remake_command("fig05", ["e"], {}, in_clone=True) == (
        "make install && source .venv/bin/activate && snakemake fig05 --cores 1"
    )
    overlay = {
        "seed": 3,
        "experiments": {"e": {"N": [20]}, "other": None},
        "figures": {"fig05": {"caption": "it's $(mine)"}, "fig01": None},
        "datasets": {"mine": {}},
    }
    assert shlex.split(remake_command("fig05", ["e"], overlay, in_clone=False)) == [
        *["spinfer", "run", "fig05", "--cores", "1"],
        "--config",
        "seed=3",
        'experiments={"e": {"N": [20]}}',
        'figures={"fig05": {"caption": "it\'s $(mine)"}}',
    ]


def test_the_copy_for_the_repository_links_to_the_tables_that_it_writes(content):
    with pytest.raises(ValueError, match="not checked"):
        dict(manual.files(content))
    files = dict(manual.files(content | {"counts": Counter(partly=1)}))
    text = files.pop("replication.md").decode()
    assert "*Partly.* It works from N = 200 up." in text
    assert set(re.findall(r"\(((?:evidence|figures)/.*?)\)", text)) == files.keys()
    assert files["evidence/fv-symmetric-1.csv"].decode() == "N,ν\n100,-0.0976\n"
    assert b"fv-symmetric,Fails,two" in files["evidence/tests.csv"]
