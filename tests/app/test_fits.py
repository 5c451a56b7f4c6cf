import itertools

import numpy as np
import pytest

from spinfer import equilibrium
from spinfer.app import equilibrium as equilibrium_analysis
from spinfer.app.options import Options
from spinfer.data.dataset import Magnetizations, Spins


def options(model, **given):
    return Options.from_mapping({"model": model, "file": "unread", **given})


def analyse_magnetizations(m, sizes, weights=None):
    data = Magnetizations(m, list("abcdef")[: len(sizes)], weights)
    return equilibrium_analysis.analyse(data, options("equilibrium", sizes=sizes))


def test_the_exact_distribution_is_matched_in_every_bin():
    J = [[1.2, 0.3, -0.4], [0.3, 0.8, 0.1], [-0.4, 0.1, 1.5]]
    model = equilibrium.Model(J, [0.1, -0.2, 0.05], [90, 3, 50])
    m, probability = model.distribution().support()
    tables = analyse_magnetizations(m, [90, 3, 50], probability).tables()
    for table in (tables["distribution"], tables["joint"]):
        np.testing.assert_allclose(table["fitted"], table["observed"], atol=1e-6)
    assert tables["joint"].loc[0, ["group_x", "group_y"]].tolist() == ["a", "c"]
    assert tables["distribution"].query("group == 'b'")["m"].tolist() == pytest.approx(
        [-1, -1 / 3, 1 / 3, 1]
    )


def test_absent_units_mix_the_fitted_distribution():
    spins = np.random.default_rng(0).choice([-1, 1], (100, 3), p=[0.3, 0.7]).astype(np.int8)
    spins = np.ma.masked_array(spins, (np.arange(100) < 25)[:, None] & [True, False, False])
    data = Spins(spins, list("abc"), np.zeros(100), None)
    tables = equilibrium_analysis.analyse(data, options("equilibrium", missing="absent")).tables()

    J, h = tables["parameters"]["estimate"]
    expected = np.zeros(4)
    for present, share in ((2, 0.25), (3, 0.75)):
        sums = np.array([sum(state) for state in itertools.product((-1, 1), repeat=present)])
        weight = np.exp(J * sums**2 / 6 + h * sums)
        expected += share * np.bincount((sums + 4) // 2, weight / weight.sum(), 4)
    np.testing.assert_allclose(tables["distribution"]["fitted"], expected)


def test_only_a_poor_model_is_called_poor():
    rng = np.random.default_rng(1)
    good = equilibrium.Model(0.8, 0.1, 100).sample(1000, rng=rng)
    flat = rng.integers(101, size=(1000, 1)) / 50 - 1
    assert "does not reproduce" not in analyse_magnetizations(good, [100]).text
    assert "does not reproduce" in analyse_magnetizations(flat, [100]).text


def test_groups_too_large_for_the_distribution_are_still_fitted():
    m = np.random.default_rng(2).binomial(1000, 0.5, (300, 3)) / 500 - 1
    result = analyse_magnetizations(m, [1000] * 3)
    assert "Check: none" in result.text
    assert result.tables()["parameters"]["estimate"].abs().max() < 1
