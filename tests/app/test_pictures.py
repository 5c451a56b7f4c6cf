import warnings

import numpy as np
import pandas as pd
from matplotlib import font_manager

from spinfer import kinetic
from spinfer.app import job
from spinfer.app.options import Options
from spinfer.app.pictures import checks, links, matrices
from spinfer.app.pictures.lettering import Lettering


def test_a_link_is_profiled_in_milliseconds():
    J = np.zeros((2, 3, 3))
    J[1, 2, 0] = 0.6
    fit = kinetic.fit(kinetic.KIM(J, np.zeros(3)).simulate(3000, rng=0), lags=2, names="abc")
    profile = links.delays(fit, 5, "ms", Lettering("abc")).axes[0]
    assert (profile.get_title(), profile.get_xticks().tolist()) == ("a → c", [5, 10])
    np.testing.assert_allclose(np.array(profile.lines[1].get_ydata(), float), [0, 0.6], atol=0.08)


def test_parts_share_a_layout_and_a_scale_and_every_row_is_named(tmp_path):
    rng, names = np.random.default_rng(0), [f"item {i}" for i in range(45)]
    answers = rng.integers(2, size=(800, 45))
    answers[:400, 1] = np.where(rng.random(400) < 0.8, answers[:400, 0], answers[:400, 1])
    answers[400:, 3] = np.where(rng.random(400) < 0.4, answers[400:, 2], answers[400:, 3])
    table = pd.DataFrame(answers, columns=names).assign(site=np.repeat(["a", "b"], 400))
    table.to_csv(path := tmp_path / "data.csv", index=False)
    findings = job.find(Options.from_mapping({"model": "pairwise", "file": path, "by": "site"}))

    label = Lettering([*names, "site", "a", "b"])
    first, second = (links.network(findings, fit, label).axes[0] for fit in findings.networks)
    assert len(first.texts) == 45
    assert [t.get_position() for t in first.texts] == [t.get_position() for t in second.texts]
    strong, weak = (max(axes.collections[0].get_linewidths()) for axes in (first, second))
    assert weak < 0.6 * strong
    panel = matrices.contrast(findings, findings.difference.table, label).axes[0]
    assert sorted(text.get_text() for text in panel.get_yticklabels()) == sorted(names)


def test_a_name_that_no_font_has_goes_by_its_number(monkeypatch):
    bundled = [font for font in font_manager.fontManager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", bundled)
    names = ["Zürich", "Київ", "神経", "שלום"]
    assert list(map(Lettering(names), names)) == ["Zürich", "Київ", "#3", "שלום"]


def test_no_letter_is_drawn_as_a_box_and_parts_name_files_safely(tmp_path):
    frame = pd.DataFrame(
        np.random.default_rng(0).integers(2, size=(60, 2)), columns=["神経", "नाम"]
    )
    frame.assign(city=["../東京", "a"] * 30).to_csv(path := tmp_path / "data.csv", index=False)
    options = Options.from_mapping({"model": "pairwise", "file": path, "by": "city"})
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        job.run(options, tmp_path / "fit")
    assert {"network-1.png", "network-2.png", "contrast.png"} <= {
        p.name for p in (tmp_path / "fit").iterdir()
    }


def test_the_joint_distribution_stays_within_the_range_of_m():
    x, y = np.meshgrid([-1, 0, 1], [-1, 1])
    cells = {"m_x": x.ravel(), "m_y": y.ravel(), "observed": 1 / 6, "fitted": 1 / 6}
    figure = checks.joint(pd.DataFrame({"group_x": "a", "group_y": "b"} | cells), Lettering("ab"))
    assert [axes.axis() for axes in figure.axes[:2]] == [(-1, 1, -1, 1)] * 2
