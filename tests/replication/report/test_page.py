import re

import pandas as pd
import pytest
from PIL import Image

from spinfer.replication.report.content import gather
from spinfer.replication.report.render import render

STATED = {"model": "equilibrium", "J": 1.5, "h": 0, "N": [200], "samples": 1000, "assumed": ["N"]}


@pytest.fixture
def content(tmp_path):
    for folder in ("report", "figures", "tables"):
        (tmp_path / folder).mkdir()
    claim = {
        "id": "fv-x",
        "verdict": "differs",
        "borderline": True,
        "where": "FV",
        "says": "It works.",
    }
    claim |= {"rule": "A rule.", "evidence": "Holds: one\nFails: two", "figures": "fig05"}
    pd.DataFrame([claim]).to_parquet(tmp_path / "report" / "claims.parquet")
    pd.DataFrame({"mean": [1.23456789]}).to_parquet(tmp_path / "tables" / "fig05.parquet")
    Image.new("RGB", (30, 30)).save(tmp_path / "figures" / "fig05.png")
    figure = {"kind": "recovery", "experiment": ["e"], "caption": "<script>$x$</script>"}
    config = {
        "seed": 1,
        "experiments": {"e": STATED | {"samples": 30}},
        "figures": {"fig05": figure},
    }
    spec = {"config": config | {"datasets": {}}, "tables": {"fig05": ["fig05"]}}
    return gather(tmp_path, spec | {"protocol": {"e": STATED}})


def test_each_parameter_says_where_it_comes_from(content):
    sources = {name: source for name, _, source in content["figures"][0]["parameters"]}
    assert sources == {"J": "stated", "h": "stated", "N": "assumed", "samples": "changed"}


def test_the_page_stands_alone_and_starts_with_the_verdicts(content):
    page = render("index.html", **content, key="k", settings="", run={})
    assert all(link.startswith(("#", "data:")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert "<script" not in page
    assert "&lt;script&gt;$x$" in page
    order = [
        "1 differs",
        "Fails: two",
        "<img",
        "snakemake fig05 --cores 1",
        "1.2346",
        'class="math"',
    ]
    assert sorted(order, key=page.index) == order


def test_the_copy_for_the_repository_has_the_same_verdicts(content):
    assert "| **differs**, borderline | It works." in render("replication.md", **content)
