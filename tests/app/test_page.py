import re
from html import unescape

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from spinfer import kinetic
from spinfer.app import job, page
from spinfer.app.options import Options
from spinfer.app.page.methods import WORDING, paragraph
from spinfer.methods import METHODS

NAMES = ["<script>x</script>", "=1+1", "{a} [firth]"]


def options(model, path, **more):
    return Options.from_mapping({"model": model, "file": path, **more})


@pytest.fixture(scope="module")
def series(tmp_path_factory):
    J = np.zeros((3, 3))
    J[1, 0], J[2, 1] = 0.5, -0.4
    tone = np.arange(3000) // 50 % 2
    spins = kinetic.KIM(J, 0, np.full(3, 0.3)).simulate(3000, rng=0, inputs=tone)
    path = tmp_path_factory.mktemp("series") / "a & b.csv"
    pd.DataFrame(spins, columns=NAMES).assign(tone=tone).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def out(series):
    places = pd.DataFrame({"name": NAMES, "height": 7, "Y": [0, 0, 3], "X": [0, 4, 4]})
    places.to_csv(file := series.with_name("places.csv"), index=False)
    job.run(options("kinetic", series, inputs="tone", positions=file), series.with_name("fit"))
    return series.with_name("fit")


def test_the_page_needs_no_other_file_leads_to_every_table_and_keeps_names_as_text(out):
    html = (out / "index.html").read_text()
    assert {source[:14] for source in re.findall(r'src="(.*?)"', html)} == {"data:image/png"}
    assert html.count("<img") == len(list(out.glob("*.png")))
    linked = set(re.findall(r'href="([^#].*?)"', html))
    assert linked == {p.name for p in out.iterdir() if p.suffix in (".csv", ".graphml", ".pdf")}
    assert html.count("<script>") == 1
    assert f"<td>{NAMES[0]} → {NAMES[1]}</td>" in unescape(html)


def test_the_methods_are_those_of_this_fit(out):
    [text, sources] = page.stored(out)["sections"][-1]["blocks"]
    for fact in ("a & b.csv", "2,999 steps of 3 units", "held fixed tone", "given positions"):
        assert fact in text["text"]
    numbers = dict.fromkeys(map(int, re.findall(r"\[(\d+)\]", text["text"])))
    assert list(numbers) == list(range(1, len(sources["references"]) + 1))
    assert sources["references"][1].startswith("Firth")


def test_the_methods_claim_nothing_that_was_switched_off(series):
    said = [
        paragraph(job.find(options("kinetic", series, exclude="tone", **more)))[0]
        for more in ({}, {"drives": "no"}, {"method": "tap"})
    ]
    assert ["negative control" in text for text in said] == [True, False, False]
    assert ["false-discovery" in text for text in said] == [True, True, False]


def test_every_method_has_its_sentence_and_every_source_is_cited():
    sentences = WORDING["sentences"]
    assert {f"{model} {name}" for model in METHODS for name in METHODS[model]} <= sentences.keys()
    assert set(re.findall(r"\[(\w+)\]", " ".join(sentences.values()))) == set(WORDING["references"])


def test_the_graph_the_matrix_and_the_links_agree(out):
    graph, links = nx.read_graphml(out / "network.graphml"), pd.read_csv(out / "links.csv")
    assert list(graph.edges) == [tuple(NAMES[:2]), tuple(NAMES[1:])]
    assert graph.nodes[NAMES[2]] == {"x": 4, "y": 3}
    weights = pd.read_csv(out / "weights.csv", index_col=0)
    assert list(weights) == list(weights.index) == [NAMES[0], "'=1+1", NAMES[2]]
    np.testing.assert_allclose(weights, [[0, 0.5, 0], [0, 0, -0.4], [0, 0, 0]], atol=0.06)
    found = links.query("q < 0.05")
    np.testing.assert_allclose(found["shrunken"], weights.to_numpy()[[0, 1], [1, 2]])
    np.testing.assert_allclose(links["log_odds_ratio"], 4 * links["estimate"])
    np.testing.assert_allclose(links["high"] - links["low"], 3.92 * links["se"], rtol=1e-3)


def test_a_folder_of_an_earlier_release_shows_its_summary_and_pictures(tmp_path):
    (tmp_path / "summary.txt").write_text("Links: 1 of 6 pairs:\n  J[a – b]   0.5\n", "utf-8")
    (tmp_path / "network.png").touch()
    text, table, picture = page.stored(tmp_path)["sections"][0]["blocks"]
    assert (text["text"], table["rows"]) == ("Links: 1 of 6 pairs:", [["J[a – b]", "0.5"]])
    assert picture["picture"] == "network.png"
