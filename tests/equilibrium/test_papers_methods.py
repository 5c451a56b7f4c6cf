import numpy as np
import pytest
from numpy.testing import assert_allclose

from spinfer.equilibrium import Model, fit
from tests.reference import EQ26, EQ27, density_peaks


def fit_exact(model, method, **options):
    m, probability = model.distribution().support()
    return fit(m, model.sizes, method, weights=probability, **options)


@pytest.mark.parametrize(
    ("method", "J", "h", "N", "J_known", "h_known"),
    [
        ("standard", 1.5, 0.22, 200, 1.52295, 0.189895),
        ("standard", 1.5, 0.22, 1000, 1.50446, 0.214104),
        ("standard", 1.5, 0.22, 8000, 1.50055, 0.219266),
        ("standard", 1.5, 0, 1000, 0.99864, 0),
        ("standard", 1.5, 0.001, 2000, 2.83315, -1.168033),
        ("standard", 1, 0, 200, 0.93863, 0),
        ("standard", 1, 0, 1000, 0.97279, 0),
        ("standard", 1, 0, 10_000, 0.99144, 0),
        ("sign-flip", 1.5, 0, 200, 1.53673, -0.042263),
        ("sign-flip", 1.5, 0, 1000, 1.50670, -0.007879),
        ("sign-flip", 1.05, 0.0001, 1000, 1.04396, -0.002441),
        ("sign-flip", 1.05, 0.0001, 2000, 1.06497, -0.007807),
        ("sign-flip", 1.05, 0.0001, 3000, 1.06443, -0.006786),
        ("sign-flip", 1.05, 0.0001, 8000, 1.05356, -0.001819),
        ("sign-flip", 1.5, -0.22, 1000, 1.50446, -0.214104),
        ("critical", 1, 0, 200, 1.00807, 0),
        ("critical", 1, 0, 1000, 1.00366, 0),
        ("critical", 1, 0, 10_000, 1.00117, 0),
        ("critical", 0.999, 0.0001, 200, 1.01266, -0.000020),
        ("critical", 0.999, 0.0001, 1000, 1.01442, -0.000052),
        ("critical", 0.999, 0.0001, 10_000, 1.03802, -0.000414),
    ],
)
def test_known_answers_for_infinite_samples(method, J, h, N, J_known, h_known):
    result = fit_exact(Model(J, h, N), method)
    assert result.J[0, 0] == pytest.approx(J_known, abs=6e-6)
    assert result.h[0] == pytest.approx(h_known, abs=6e-7)


def test_known_answer_for_two_groups():
    result = fit_exact(Model(**EQ26, sizes=[500, 500]), "sign-flip")
    assert_allclose(result.J, [[1.40711, 0.99303], [0.99303, 1.40852]], atol=6e-6)
    assert_allclose(result.h, [-0.008455, -0.008168], atol=6e-7)


def test_standard_recovers_unequal_groups():
    model = Model([[0.8, -0.5], [-0.5, 0.4]], [0.2, -0.1], [400, 1200])
    result = fit_exact(model, "standard")
    assert_allclose(np.r_[result.J.ravel(), result.h], np.r_[model.J.ravel(), model.h], atol=5e-3)


@pytest.mark.parametrize(
    ("h", "N", "h_known"), [(0, 100, -0.098), (0, 200, -0.042), (-0.22, 1000, 0.214)]
)
def test_the_papers_flip_turns_every_sample_to_the_positive_side(h, N, h_known):
    result = fit_exact(Model(1.5, h, N), "sign-flip", flip="positive")
    assert result.h[0] == pytest.approx(h_known, abs=6e-4)


def test_sign_flip_negates_whole_samples():
    model = Model([[1.4, -1.4], [-1.4, 1.4]], 0, [500, 500])  # the groups oppose each other
    assert_allclose(fit_exact(model, "sign-flip").J, model.J, atol=0.03)


@pytest.mark.parametrize(
    ("model", "states"),
    [
        (Model(1.5, 0.22, 200), 1),
        (Model(1.5, 0, 8000), 2),
        (Model(1.5, 0.001, 2000), 2),
        (Model(1.05, 0.0001, 2000), 2),
        (Model(**EQ26, sizes=[100, 100]), 2),
        (Model(**EQ27, sizes=[500, 500]), 3),
        (Model(**EQ27, sizes=[99, 101]), 3),
    ],
    ids=repr,
)
def test_clustering_finds_the_states_as_the_plain_algorithm_does(model, states):
    for seed in range(3):
        m = model.sample(1000, rng=seed)
        result, labels = fit(m, model.sizes, "clustering"), density_peaks(m, model.sizes)
        clusters = [m[labels == label] for label in set(labels) if (labels == label).sum() >= 5]
        each = [fit(cluster, model.sizes, "standard").J for cluster in clusters]
        assert len(result.clusters) == states
        assert_allclose(
            result.J, np.average(each, axis=0, weights=list(map(len, clusters))), equal_nan=False
        )


def test_clustering_keeps_a_rare_state_among_very_many_values():
    rng = np.random.default_rng(0)
    up = np.vstack([rng.binomial(2000, 0.8, (50_000, 4)), rng.binomial(2000, 0.2, (20, 4))])
    assert sorted(fit(up / 1000 - 1, [2000] * 4, "clustering").clusters) == [20, 50_000]


def test_clustering_counts_what_it_leaves_out_and_takes_a_width():
    m = np.r_[Model(1.5, 0.22, 1000).sample(500, rng=0)[:, 0], -0.9, -0.898]
    assert "left out 2 sample" in fit(m, 1000, "clustering").notes[0]
    m = Model(1.05, 0, 1000).sample(1000, rng=0)
    assert [len(fit(m, 1000, "clustering", width=w).clusters) for w in (None, 2)] == [2, 1]


@pytest.mark.parametrize("strays", [[0], [0.4], [-0.3, 0.1, 0.3, 0.5], [0] * 4])
def test_samples_between_the_peaks_are_left_out_and_counted(strays):
    m = Model(1.5, 0, 1000).sample(300, rng=0)[:, 0]
    result = fit(np.r_[m, strays], 1000, "clustering")
    assert_allclose(result.J, fit(m, 1000, "clustering").J, equal_nan=False)
    assert f"left out {len(strays)} sample(s)" in result.notes[0]


def test_a_stray_in_one_of_two_groups_is_left_out():
    m = Model(**EQ27, sizes=[500, 500]).sample(600, rng=0)
    result = fit(np.vstack([m, [0.96, 0.2]]), [500, 500], "clustering")
    assert_allclose(result.J, fit(m, [500, 500], "clustering").J, equal_nan=False)


@pytest.mark.parametrize(
    "method", ["standard", "sign-flip", "clustering", "critical", "likelihood"]
)
def test_a_histogram_gives_the_fit_of_its_samples(method):
    m = Model(1.1, 0, 200).sample(500, rng=3)
    values, counts = np.unique(m, return_counts=True)
    assert_allclose(
        fit(values, 200, method, weights=counts).J, fit(m, 200, method).J, equal_nan=False
    )
