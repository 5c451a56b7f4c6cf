"""The studies against values computed by other routes, and against slow, obvious references."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from scipy.special import logit

from spinfer import kinetic
from spinfer.equilibrium import Model, fit
from spinfer.kinetic import KIM
from spinfer.replication.networks import draw_couplings
from spinfer.replication.studies import entropy, equivalence, exactness, limits, repeats, sweeps
from spinfer.replication.studies.exact import estimate_exactly, population
from tests.reference import EQ26, EQ27

FVS_FLIP = {"sign-flip": {"flip": "positive"}}


@pytest.mark.parametrize(
    ("method", "J", "h", "N", "expected"),
    [
        ("standard", 1.5, 0.22, 200, (1.52295, 0.189895)),
        ("standard", 1.5, 0.001, 2000, (2.83315, -1.168033)),
        ("sign-flip", 1.5, 0, 200, (1.53673, -0.042263)),
        ("sign-flip", 1.05, 0.0001, 2000, (1.06497, -0.007807)),
        ("critical", 0.999, 0.0001, 10_000, (1.03802, -0.000414)),
    ],
)
def test_estimates_on_the_exact_distribution(method, J, h, N, expected):
    found = estimate_exactly(population(Model(J, h, N)), method, **FVS_FLIP.get(method, {}))
    assert_allclose(found, expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "model",
    [
        Model(1.5, 0, 100),
        Model(1.05, 0.0001, 2000),
        Model(**EQ26, sizes=[200, 200]),
        Model(**EQ27, sizes=[200, 200]),
    ],
)
def test_the_bias_of_clustering_does_not_depend_on_its_width(model):
    source = population(model)
    sigma = np.sqrt(np.trace(np.atleast_2d(np.cov(source.m.T, aweights=source.probability))))
    default, *others = (
        estimate_exactly(source, "clustering", width=w) for w in (None, 0.1 * sigma, 0.5 * sigma)
    )
    assert_allclose(others, [default, default], atol=3e-4, equal_nan=False)


def test_a_method_with_no_estimate_gives_nan():
    found = estimate_exactly(population(Model(1.5, 0.22, 200)), "critical")
    assert np.isnan(found).tolist() == [True, True]


def test_the_minor_peak_keeps_its_shape_however_little_it_weighs():
    m, probability, _ = population(Model(1.5, 0.1, 2000), peak="minor")
    assert probability.sum() == pytest.approx(1)
    assert probability @ m[:, 0] == pytest.approx(-0.8006, abs=1e-3)


@pytest.mark.parametrize("method", ["standard", "critical"])
def test_repeats_at_once_equal_the_librarys_fits(method):
    source = population(Model(1.02, 0.001, 100))
    samples = repeats.draw(source, 3, np.random.default_rng(0))
    fits = [fit(sample, 100, method) for sample in samples]
    found = repeats.estimate_each(samples, source.sizes, method)
    assert_allclose(found, [[one.J[0, 0], one.h[0]] for one in fits], rtol=1e-9, equal_nan=False)


def test_the_pool_has_the_exact_proportions_and_each_sample_its_own_noise():
    source = population(Model(0.5, 0, 20))
    samples = repeats.draw(source, 400, np.random.default_rng(0))
    assert samples.shape == (400, 1000, 1)
    counts = (samples.ravel() == source.m).sum(axis=1)
    assert_allclose(counts, 400_000 * source.probability, atol=1, rtol=0)
    assert samples.mean(axis=1).std() == pytest.approx(samples.std() / np.sqrt(1000), rel=0.1)


def test_the_bias_at_1000_samples_is_that_of_an_inverted_variance():
    """The inverse of a Gaussian sample's variance is too large by a factor M / (M - 3)."""
    J, _ = sweeps.run(sweeps.Sweep([1.5], [0.22], [8000]), np.random.default_rng(0))
    assert J["mean"] - J["exact"] == pytest.approx(-3 / 997 / 0.192938, rel=0.2)


def test_the_two_biases_of_clustering_with_three_states():
    sweep = sweeps.SWEEPS["Eq. 27"]._replace(N=[200, 1000], methods=["clustering"])
    rows = pd.DataFrame(sweeps.run(sweep, np.random.default_rng(0))).query("parameter == 'J11'")
    assert_allclose(rows["exact"] / 2.8 - 1, [0.062, 0.009], atol=6e-4)
    # From 30,000 independent repeats, to 0.001. The sweep's own error is 0.002.
    assert_allclose(rows["mean"] / 2.8 - 1, [0.016, -0.035], atol=7e-3)


def test_the_stationary_moments_equal_those_from_every_state():
    kim, states = KIM(0.3 / 4 + 0.5 * np.eye(4)), equivalence.all_pasts(4)
    rule = np.array([kim.transition_probability(states, past) for past in states])
    weighted = states.T * np.linalg.matrix_power(rule, 1000)[0]
    expected = weighted @ states, (weighted @ rule @ states).T
    assert_allclose(exactness.stationary_moments(4, 0.3, 0.5), expected, equal_nan=False)


def test_the_error_of_mean_field_is_that_of_a_long_history():
    true = 0.01 + 0.5 * np.eye(10)
    found = kinetic.fit(KIM(true).simulate(1_000_000, rng=0), "mean-field").J
    errors = pd.DataFrame(exactness.errors_of_mean_field()).set_index(["couplings", "N"])["value"]
    expected = np.linalg.norm(found - true) / np.linalg.norm(true)
    assert errors["one strong", 10] == pytest.approx(expected, abs=0.005)


def test_an_error_bar_is_that_of_a_gaussian_variance():
    sweep = sweeps.Sweep([0.5], [0], [1000], repeats=1000)
    J, _ = sweeps.run(sweep, np.random.default_rng(0))
    assert J["std"] == pytest.approx((1 - 0.5) * np.sqrt(2 / 1000), rel=0.1)  # of 1 / χ


def test_the_limits_of_the_appendix():
    table = pd.DataFrame(limits.approach_to_limits()).set_index(["equation", "J", "N"])
    assert table.loc[(34, 1, 10_000), ["value", "limit"]].tolist() == pytest.approx(
        [1.1681, 1.1708], abs=5e-5
    )
    assert table.loc[(29, 1.5, 10_000), "limit"] == pytest.approx(0.192938, abs=1e-6)
    assert 0 < table.loc[(32, 1, 10_000), "value"] < 1e-3


def test_the_power_of_the_critical_test():
    rows = limits.power_of_critical_test(np.random.default_rng(0))
    power = {row["N"]: row["power"] for row in rows}
    assert_allclose([power[200], power[1000], power[10_000]], [0.05, 0.18, 0.66], atol=0.09)


@pytest.mark.parametrize(("N", "nu", "chi"), [(2, 0.6, 0.2), (3, 0.9, 0.5), (4, 0.9, 0.2)])
def test_no_kim_is_nearer_than_the_nearest(N, nu, chi):
    """A linear programme over every past and all N + 1 parameters, with no use of symmetry."""
    pasts = equivalence.all_pasts(N)
    p = equivalence.even_vdar(N, nu, chi).probability_up(pasts)[:, 0]
    x = np.column_stack([pasts, np.ones(len(pasts))])

    def some_kim_is_within(gap):
        limits = logit(np.clip(np.r_[p + gap, 1 - p + gap], 0, 1 - 1e-15))
        return linprog(np.zeros(N + 1), np.vstack([x, -x]), limits, bounds=(None, None)).success

    gap = equivalence.gap_to_nearest_kim(N, nu, chi)
    assert [some_kim_is_within(gap * factor) for factor in (0.999, 1.001)] == [False, True]


def test_the_gaps_to_a_kim():
    assert equivalence.gap_to_nearest_kim(100, 0.9, 0.2) == pytest.approx(0.048, abs=5e-4)
    assert equivalence.gap_to_nearest_kim(2, 0.9, 0.5) == pytest.approx(0, abs=1e-11)
    rng = np.random.default_rng(0)
    kim = KIM(draw_couplings("uniform", 100, rng))
    assert equivalence.typical_gap(kim, rng) == pytest.approx(0.008, abs=1e-3)


@pytest.mark.parametrize(
    ("point", "of_vdar", "of_kim"),
    [((3, 0.9, 0.2), 0.059, 0.012), ((2, 0.6, 0.5), 0.010, 0.010), ((1, 0.6, 0.2), 0, 0)],
)
def test_the_entropy_of_the_path(point, of_vdar, of_kim):
    vdar = equivalence.even_vdar(*point)
    found = [entropy.path_shortfall(chain) for chain in (vdar, vdar.to_kim())]
    assert_allclose(found, [of_vdar, of_kim], atol=5e-4)


def test_from_a_fixed_past_the_kim_has_the_most_entropy():
    vdar = equivalence.even_vdar(3, 0.9, 0.2)
    assert entropy.step_shortfall(vdar) == pytest.approx(0.0204, abs=5e-5)
    assert entropy.step_shortfall(vdar.to_kim()) == pytest.approx(0, abs=1e-11)
