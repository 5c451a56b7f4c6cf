import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from scipy.spatial.distance import pdist

from spinfer import equilibrium, kinetic, pairwise, plot
from spinfer.plot.layouts import diameter
from spinfer.plot.routes import routes


@pytest.fixture(scope="module")
def directed():
    J = np.zeros((4, 4))
    J[2, 0], J[3, 1] = 0.6, -0.3
    return kinetic.fit(kinetic.KIM(J).simulate(4000, rng=0), lags=1, names="abcd")


def axes(inches=6):
    return Figure(figsize=(inches, inches)).add_axes((0, 0, 1, 1))


def noise(units, name="member number {} (X YZ)", method="mean-field"):
    answers = np.random.default_rng(0).integers(2, size=(1000, units))
    return pairwise.fit(answers, method, names=map(name.format, range(units)))


def is_blue(colour):
    return colour[2] > colour[0]


def test_arrows_join_the_given_places_and_blue_is_positive(directed):
    places = pd.DataFrame({"x": [0, 0, 10, 10], "y": [0, 5, 0, 5]}, index=list("abcd"))[::-1]
    drawn = plot.network(directed, axes(), positions=places)
    at = {text.get_text(): text.get_position() for text in drawn.texts}
    assert at == {"a": (-1, -0.5), "b": (-1, 0.5), "c": (1, -0.5), "d": (1, 0.5)}
    heads, lines, _ = drawn.collections
    tips = [path.vertices[0] for path in heads.get_paths()]
    np.testing.assert_allclose(tips, np.subtract([at["d"], at["c"]], [diameter(4) / 2, 0]))
    assert list(map(is_blue, lines.get_colors())) == [False, True]
    weak, strong = lines.get_linewidths()
    assert weak / strong == pytest.approx(0.5, abs=0.1)


def test_the_matrix_has_a_row_for_each_target_in_the_order_of_the_groups(directed):
    drawn = plot.matrix(directed, axes(), groups=list("xyxy"))
    assert [text.get_text() for text in drawn.get_yticklabels()] == list("acbd")
    assert drawn.collections[0].get_offsets().tolist() == [[1, 2], [3, 4]]
    colours = drawn.images[0].to_rgba(drawn.images[0].get_array())
    assert (is_blue(colours[1, 0]), is_blue(colours[3, 2])) == (True, False)


def test_every_unit_and_group_is_in_a_key_and_none_overlap():
    fit, groups = noise(100, method="lasso"), [f"party {i % 11}" for i in range(100)]
    drawn = plot.network(fit, axes(), groups=groups)
    above, below = ([t.get_text() for t in key.texts] for key in drawn.findobj(Legend))
    assert set(groups) <= set(above)
    assert {text.split("  ")[1] for text in below} == set(fit.names)
    places = {text.get_text(): text.get_position() for text in drawn.texts}
    assert pdist(list(places.values())).min() > diameter(100)
    assert len(np.unique(drawn.collections[-1].get_facecolors(), axis=0)) == 11
    layout = plot.layout(fit, groups=groups)
    assert places == {  # the same again, and each number at its own unit
        number: pytest.approx(tuple(layout[name]), abs=0.1)
        for number, name in (text.split("  ") for text in below)
    }


def test_units_at_one_place_both_show(directed):
    drawn = plot.network(directed, axes(), positions=[(0, 0), (0, 0), (1, 0), (1, 1)])
    assert pdist([text.get_position() for text in drawn.texts]).min() > diameter(4)


def test_a_link_bends_round_a_unit_and_away_from_its_reverse():
    units = np.array([[-1, 0], [0, 0], [1, 0], [1, 1]])
    start, end = np.array([-1, 1, 1 + 1j, 0]), np.array([1, 1 + 1j, 1, 1])
    curves, _ = routes(start, end, units, 0.05, np.zeros(4))
    assert np.abs(curves[0]).min() > 0.05
    assert curves[1].real.min() > 1 > curves[2].real.max()
    np.testing.assert_allclose(curves[3].imag, 0, atol=1e-12)


@pytest.mark.parametrize("method", ["pseudo-likelihood", "mean-field"])
def test_noise_is_pale(method):
    image = plot.matrix(noise(12, method=method), axes()).images[0]
    assert np.abs(image.get_array()).mean() < 0.25 * image.get_clim()[1]


def test_rows_too_thin_for_names_keep_the_order_of_the_data():
    fit = noise(60)
    drawn = plot.matrix(fit, axes(3))
    np.testing.assert_array_equal(drawn.images[0].get_array(), fit.J)
    assert "numbered in the order of the data" in drawn.get_xlabel()
    assert len(plot.matrix(fit, axes(6)).get_yticklabels()) == 60


def test_mistakes_are_named(directed):
    with pytest.raises(ValueError, match="positions lacks the units c, d"):
        plot.network(directed, axes(), positions={"a": (0, 0), "b": (1, 1)})
    with pytest.raises(ValueError, match="two finite numbers"):
        plot.network(directed, axes(), positions=np.zeros((4, 3)))
    with pytest.raises(ValueError, match="groups has 2 entries for 4 units"):
        plot.matrix(directed, axes(), groups="xy")
    with pytest.raises(ValueError, match="give a pairwise, kinetic or spikes fit"):
        plot.network(equilibrium.fit(equilibrium.Model(0.5, 0, 50).sample(99, rng=0), 50), axes())
