import warnings

import numpy as np
import pandas as pd
from matplotlib import font_manager

from spinfer import kinetic
from spinfer.app import job
from spinfer.app.analysis import FittedPart
from spinfer.app.options import Options
from spinfer.app.pictures import checks, matrices, networks
from spinfer.app.pictures.lettering import Lettering


def test_a_link_is_marked_drawn_and_profiled_where_it_is():
    J = np.zeros((2, 3, 3))
    J[1, 2, 0] = 0.6
    fit = kinetic.fit(kinetic.KIM(J, np.zeros(3)).simulate(3000, rng=0), lags=2, names="abc")
    part = FittedPart(
        "", "", "", {"parameters": fit.to_frame(), "links": fit.links()}, fit, list("xyx")
    )
    label = Lettering(part.names())

    matrix = matrices.couplings(part, label).axes[0]
    assert [text.get_text() for text in matrix.get_yticklabels()] == list("acb")
    found = fit.links().query("q < 0.05")[["source", "target"]].map("acb".index).to_numpy().tolist()
    assert [0, 1] in found
    assert matrix.collections[0].get_offsets().tolist() == found
    assert matrix.images[0].get_array()[1, 0] == fit.J[2, 0]
    assert len(networks.network(part, label).axes[0].patches) == len(found)
    profile = networks.delays(part, label).axes[0]
    assert profile.get_title() == "a → c"
    np.testing.assert_allclose(np.array(profile.lines[1].get_ydata(), float), [0, 0.6], atol=0.08)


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
