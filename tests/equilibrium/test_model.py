import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import entr
from scipy.stats import chisquare

from spinfer import equilibrium
from spinfer.equilibrium import Model
from spinfer.equilibrium.peaks import find_peaks
from tests.reference import EQ26, EQ27, boltzmann


@pytest.mark.parametrize("sizes", [[1], [9], [3, 5], [1, 4, 2], [2, 1, 3, 2, 2]])
def test_distribution_is_the_sum_over_all_configurations(sizes):
    rng = np.random.default_rng(len(sizes))
    J, h = rng.normal(size=(len(sizes),) * 2), rng.normal(size=len(sizes))
    assert_allclose(
        Model(J + J.T, h, sizes).distribution().probability, boltzmann(J + J.T, h, sizes)
    )


def test_samples_follow_the_distribution():
    model = Model([[1.2, -0.6], [-0.6, 0.5]], [0.1, -0.2], [3, 5])
    m = model.sample(100_000, rng=1)
    counts = np.unique(m, axis=0, return_counts=True)[1]
    assert chisquare(counts, 100_000 * boltzmann(model.J, model.h, [3, 5]).ravel()).pvalue > 1e-3
    assert_array_equal(m, model.sample(100_000, rng=1))


@pytest.mark.parametrize(
    ("parameters", "maxima", "others"),
    [
        ({"J": 1.5, "h": 0.22}, [[0.9221533]], []),
        ({"J": 1.5, "h": 0}, [[-0.8585596], [0.8585596]], [[0]]),
        ({"J": 1, "h": 0}, [[0]], []),
        (EQ26, [[-0.64410, -0.64344], [0.64912, 0.64978]], [[-0.00853, -0.00726]]),
        (
            EQ27,
            [[-0.82438, -0.96058], [0.83154, -0.83154], [0.96058, 0.82438]],
            [[0.00772, -0.92311], [0.92311, -0.00772]],
        ),
    ],
)
def test_known_solutions(parameters, maxima, others):
    solutions = Model(**parameters, sizes=[10] * len(maxima[0])).solutions()
    for unstable, expected in ((False, maxima), (True, others)):
        found = sorted(s.m.tolist() for s in solutions if (s.stability == "unstable") == unstable)
        assert_allclose(found, expected, atol=6e-6)


def test_the_state_against_the_field_is_metastable():
    found = [(s.stability, np.sign(s.m[0])) for s in Model(1.5, -0.1, 10).solutions()]
    assert found == [("stable", -1), ("metastable", 1), ("unstable", 1)]


@pytest.mark.parametrize("J", [1e5, 1e12])
def test_very_strong_couplings_keep_their_states(J):
    found = [(s.stability, round(s.m[0], 3)) for s in Model(J, 1, 10).solutions()]
    assert found == [("stable", 1), ("metastable", -1), ("unstable", 0)]
    assert [s.stability for s in Model(J, 0, 10).solutions()] == ["stable", "stable", "unstable"]


def test_every_model_has_a_stable_state_that_no_point_of_a_grid_beats():
    rng, shares = np.random.default_rng(0), np.array([0.3, 0.7])
    m = np.stack(np.meshgrid(*[np.linspace(-0.9999, 0.9999, 41)] * 2), axis=-1).reshape(-1, 2)
    entropy = (entr((1 + m) / 2) + entr((1 - m) / 2)) @ shares
    for scale in np.logspace(0, 7, 40):
        J, h = scale * rng.normal(size=(2, 2)), rng.normal(size=2)
        best, x = Model(J + J.T, h, [3, 7]).solutions()[0], m * shares
        assert best.stability == "stable"
        assert best.pressure >= (((x @ J) * x).sum(axis=1) + x @ h + entropy).max() - 1e-9 * scale


def test_independent_groups_have_every_combination_of_states():
    solutions = Model(6 * np.eye(4), 0, [10] * 4).solutions()
    assert (len(solutions), sum(s.stability == "stable" for s in solutions)) == (3**4, 2**4)


@pytest.mark.parametrize(
    ("N", "weight"), [(200, 0.408), (400, 0.319), (1000, 0.127), (2000, 0.0205)]
)
def test_known_weight_of_the_minor_peak(N, weight):
    assert find_peaks(Model(**EQ26, sizes=[N // 2] * 2))[-1].weight == pytest.approx(weight, 4e-3)


def test_known_weights_of_three_peaks():
    weights = [peak.weight for peak in find_peaks(Model(**EQ27, sizes=[500, 500]))]
    assert weights == pytest.approx([0.338, 0.338, 0.325], abs=6e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 2], [3, 1]], 0, [5, 5]), "J must be symmetric"),
        ((1, 0, [5, 5]), r"J must have shape \(2, 2\)"),
        ((1, np.nan, 5), "h must be finite"),
        ((1, 0, 2.5), "whole number"),
        (("strong", 0, 5), "J must be numbers"),
        ((np.eye(5), 0, [1000] * 5), "the limit is 100,000,000"),
    ],
)
def test_bad_models_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Model(*arguments).sample(10)


def test_magnetizations_of_a_table():
    answers = pd.DataFrame([[1, 0, 1], [0, 0, 1]], columns=["x", "y", "z"])
    for groups in (["b", "a", "b"], {"z": "b", "y": "a", "x": "b"}):
        m, sizes = equilibrium.magnetizations(answers, groups)
        assert (m.tolist(), sizes.tolist()) == ([[1, -1], [0, -1]], [2, 1])


def test_a_missing_answer_is_never_down():
    answers = [[1, np.nan, 1], [0, 0, 1]]
    with pytest.raises(ValueError, match="1 rows have missing answers"):
        equilibrium.magnetizations(answers)
    assert_allclose(equilibrium.tally(answers).m, [[2 / 3], [-1 / 3]])


@pytest.mark.parametrize("groups", [pd.Series({"x": 1, "Y": 2}), ["a", None], ["a"], 2])
def test_every_column_needs_its_group(groups):
    with pytest.raises(ValueError, match=r"groups (has no label|must hold 2 labels)"):
        equilibrium.tally(pd.DataFrame({"x": [1], "y": [0]}), groups)


def test_the_stable_state_is_found_among_thousands():
    assert (Model(24 * np.eye(12), 0.01, [5] * 12).solutions()[0].m > 0).all()


def test_a_group_may_be_named_none():
    assert equilibrium.tally([[1, 0]], ["None", "Some"]).names == ("None", "Some")
