"""The figures put the tables' numbers where the papers' layouts have them."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from spinfer.replication.figures import distribution, readings, recovery
from spinfer.replication.stages.tabulate_distribution import _table
from spinfer.style import style
from tests.reference import EQ27


def drawn(kind, table, experiment):
    with style():
        figure = kind.draw(table, [experiment])
        figure.savefig(io.BytesIO(), dpi=30)
    return figure


def test_recovery_has_a_column_a_method_and_a_row_a_parameter():
    index = pd.MultiIndex.from_product(
        [["sign-flip", "clustering"], ["J", "h"], [200, 1000]], names=["method", "parameter", "N"]
    )
    table = index.to_frame(index=False).assign(J=1.5, h=0, mean=np.arange(8.0), std=0.5)
    table = table.assign(
        true=1.5 * (table["parameter"] == "J"), repeats=20, estimated=[20] * 7 + [17]
    )
    experiment = {"J": 1.5, "h": 0, "N": [200, 1000], "repeats": 20, "samples": 1000}
    axes = drawn(recovery, table, experiment).axes
    assert [each.get_title() for each in axes] == ["Sign flip", "Clustering", "", ""]
    for each, means, true in zip(
        axes, ([0, 1], [4, 5], [2, 3], [6, 7]), (1.5, 1.5, 0, 0), strict=True
    ):
        points, _, [bars] = each.containers[0]
        assert list(points.get_ydata()) == means
        assert_allclose(bars.get_segments()[0], [[200, means[0] - 0.5], [200, means[0] + 0.5]])
        assert list(each.lines[0].get_ydata()) == [true, true]
    assert axes[3].texts[0].get_text() == "3 of 40 fits had no estimate"


@pytest.mark.parametrize(("J", "N", "panels"), [(0.5, 1, 1), (1.05, 1000, 1), (1.5, 1000, 2)])
def test_a_density_has_unit_area_and_every_peak_in_view(J, N, panels):
    table = _table({"J": [[J]], "h": [0.001], "N": N, "sizes": [N]})
    axes = drawn(distribution, table, {"J": J, "h": 0.001, "N": [N]}).axes
    assert len(axes) == panels
    assert axes[0].lines[0].get_ydata().sum() * 2 / N == pytest.approx(1)
    for state in table["state1"].unique():
        assert any(each.get_xlim()[0] < state < each.get_xlim()[1] for each in axes)


def test_each_peak_of_two_groups_is_labelled():
    table = _table(EQ27 | {"N": 200, "sizes": [100, 100]})
    plane = drawn(distribution, table, EQ27 | {"N": [200]}).axes[1]
    places = [text.get_text().split("\n")[0] for text in plane.texts]
    assert places == ["(−0.824, −0.961)", "(0.832, −0.832)", "(0.961, 0.824)"]


def test_two_estimators_of_a_users_can_be_told_apart():
    scores = {"N": 10, "T": 100, "bias": 0.1, "rmse": 1.0, "estimated": 1.0}
    table = pd.DataFrame({"method": ["mine:one", "mine:other"] * 2} | scores)
    bars = drawn(readings, table, {"repeats": 2}).axes[0].containers
    assert len({each[0].get_color() for each in bars}) == 2
