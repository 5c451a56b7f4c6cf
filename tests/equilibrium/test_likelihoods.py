import re

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from spinfer.core.result import Z95
from spinfer.equilibrium import Model, fit, tally
from spinfer.equilibrium.histogram import histogram
from spinfer.equilibrium.peaks import find_peaks
from spinfer.methods import METHODS
from tests.equilibrium.cases import slow
from tests.reference import EQ26, EQ27, spin_regression, spins_with

UNEQUAL = Model([[1.0, -0.7, 0.2], [-0.7, 2.0, 0.5], [0.2, 0.5, 0.4]], [0.1, -0.2, 0], [3, 6, 4])


def vector(result):
    return np.r_[result.J[np.triu_indices(len(result.h))], result.h]


def rmse_of_J(model, samples, method):
    return np.sqrt(np.mean([(fit(m, model.sizes, method).J - model.J) ** 2 for m in samples]))


@pytest.mark.parametrize("method", ["pseudo-likelihood", "likelihood"])
@pytest.mark.parametrize(
    "model",
    [
        Model(1.2, 0.05, 5),
        Model(1, 0, 1000),
        Model(1.5, 0.001, 2000),
        Model(**EQ27, sizes=[60, 60]),
        UNEQUAL,
    ],
    ids=repr,
)
def test_an_infinite_sample_gives_the_truth(model, method):
    m, probability = model.distribution().support()
    result = fit(m, model.sizes, method, weights=probability)
    assert_allclose(vector(result), vector(model), atol=1e-7)
    assert np.isnan(result.J_se).all()


@pytest.mark.filterwarnings("ignore:base rates differ")
@pytest.mark.parametrize("absent", [0, 0.2])
def test_pseudo_likelihood_is_the_regression_of_single_spins(absent):
    spins = spins_with(UNEQUAL.sample(400, rng=1), UNEQUAL.sizes)
    spins *= np.random.default_rng(2).random(spins.shape) >= absent
    m, sizes, present, _ = tally(np.ma.masked_equal(spins, 0), np.repeat([0, 1, 2], UNEQUAL.sizes))
    inputs, outcomes = spin_regression(spins, sizes)
    expected = sm.Logit(outcomes, inputs).fit(disp=0).params / 2
    assert_allclose(vector(fit(m, sizes, present=present)), expected, atol=1e-8)


def test_errors_are_those_of_the_full_jackknife():
    m = Model(**EQ26, sizes=[20, 30]).sample(600, rng=1)
    result = fit(m, [20, 30])
    _, rows, copies = np.unique(m, axis=0, return_index=True, return_counts=True)
    shifts = [vector(fit(np.delete(m, row, 0), [20, 30])) - vector(result) for row in rows]
    expected = copies @ np.square(shifts)
    assert_allclose(result.covariance.diagonal(), expected, rtol=0.02, equal_nan=False)


def test_exact_likelihood_with_absent_spins_recovers_the_truth():
    model, patterns = Model(**EQ26, sizes=[6, 8]), ([6, 8], [4, 7], [5, 0])
    supports = [model.distribution(present).support() for present in patterns]
    m, weights = (np.concatenate(part) for part in zip(*supports, strict=True))
    present = np.repeat(patterns, [len(p) for _, p in supports], axis=0)
    result = fit(m, model.sizes, "likelihood", weights=weights, present=present)
    assert_allclose(vector(result), vector(model), atol=1e-7)


@pytest.mark.parametrize(
    "model",
    [Model(1.5, 0, 200), slow(Model(1.5, 0, 2000)), slow(Model(**EQ27, sizes=[100, 100]))],
    ids=repr,
)
def test_twenty_times_better_than_the_papers_with_several_peaks(model):
    samples = [model.sample(1000, rng=seed) for seed in range(200)]
    papers = min(rmse_of_J(model, samples, m) for m in ("standard", "sign-flip", "clustering"))
    assert papers > 20 * rmse_of_J(model, samples, "pseudo-likelihood")


@pytest.mark.parametrize(
    ("model", "method", "least"),
    [
        (Model(2, 0.0015, 2000), "pseudo-likelihood", 0.90),  # three samples in the minor peak
        slow(Model(1.5, 0.003, 1000), "pseudo-likelihood", 0.90),  # six
        slow(Model(1.2, 0.05, 5), "pseudo-likelihood", 0.92),
        slow(Model(1, 0, 1000), "pseudo-likelihood", 0.92),
        slow(Model(2, 0.3, 200), "likelihood", 0.92),  # one peak, with a second close to appearing
    ],
    ids=str,
)
def test_intervals_cover(model, method, least):
    fits = [fit(model.sample(1000, rng=seed), model.sizes, method) for seed in range(1000)]
    hits = [np.abs(vector(f) - vector(model)) < Z95 * np.r_[f.J_se[0], f.h_se] for f in fits]
    assert least <= np.mean(hits, axis=0).min() <= np.mean(hits, axis=0).max() <= 0.98


@pytest.mark.parametrize("minor", [10_000, 5000, 100])
def test_peaks_out_of_equilibrium_mislead_exact_likelihood_alone_and_it_says_so(minor):
    rng, (main, side) = np.random.default_rng(0), find_peaks(Model(1.5, 0.1, 1000))
    m = np.vstack([side.sample(minor, rng=rng), main.sample(10_000 - minor, rng=rng)])
    local, exact = fit(m, 1000), fit(m, 1000, "likelihood")
    assert (np.abs(vector(local) - [1.5, 0.1]) < 4 * np.r_[local.J_se[0], local.h_se]).all()
    assert abs(exact.h[0]) < 0.02
    assert "not at equilibrium" in str(exact)


def test_samples_at_equilibrium_are_rarely_flagged():
    model = Model(1.5, 0.001, 500)
    flagged = [fit(model.sample(1000, rng=seed), 500, "likelihood").notes for seed in range(200)]
    assert np.mean(list(map(bool, flagged))) <= 0.05


def test_the_test_of_criticality_has_its_level_and_has_power():
    def rejected(model):
        tests = [fit(model.sample(1000, rng=seed), 1000).criticality for seed in range(300)]
        return np.mean([test.p_value < 0.05 for test in tests])

    assert 0.015 < rejected(Model(1, 0, 1000)) < 0.09
    assert rejected(Model(0.99, 0, 1000)) > 0.9


@pytest.mark.parametrize("method", ["pseudo-likelihood", "clustering"])
def test_a_fit_reports_its_regime(method):
    result = fit(Model(1.3, 0.002, 1000).sample(20_000, rng=0), 1000, method)
    assert sorted(np.sign(state.m[0]) for state in result.states) == [-1, 1]
    assert re.search(r"\n  metastable  m = [-+]0\.7\d\d   nearest to [\d.]+% of", str(result))
    assert "Criticality (J = 1, h = 0): rejected at 5%" in str(result)


def test_states_are_printed_beside_where_the_data_lie_and_for_large_groups_alone():
    rng, (main, side) = np.random.default_rng(0), find_peaks(Model(1.8, -0.05, 100))
    text = str(fit(np.vstack([side.sample(900, rng=rng), main.sample(100, rng=rng)]), 100))
    assert re.search(r"the data's mean is m = \+0\.7", text)
    assert re.search(r"\n  stable      m = -0\.9\d\d   nearest to 10\.0% of the samples", text)
    assert "stable" not in str(fit(UNEQUAL.sample(500, rng=0), UNEQUAL.sizes))


def test_a_positive_coupling_between_opposed_groups_is_explained():
    # Most rows set the groups against each other, and the rest are unanimous.
    rng = np.random.default_rng(0)
    kinds = rng.choice(
        [[0.85, 0.15], [0.15, 0.85], [0.999, 0.999], [0.001, 0.001]],
        500,
        p=[0.4, 0.4, 0.1, 0.1],
    )
    m = rng.binomial(20, kinds) / 10 - 1
    result = fit(m, [20, 20], names="LR")
    assert result.J[0, 1] > Z95 * result.J_se[0, 1]
    [paragraph] = [line for line in result.summary() if line.startswith("J between groups")]
    assert paragraph.endswith(f"L and R have a correlation of -{-np.corrcoef(m.T)[0, 1]:.2f}.")


def test_errors_of_many_groups_are_those_of_the_full_jackknife():
    m = np.random.default_rng(0).binomial(4, 0.5, (300, 6)) / 2 - 1
    result = fit(m, [4] * 6)
    shifts = [vector(fit(np.delete(m, s, 0), [4] * 6)) - vector(result) for s in range(len(m))]
    expected = np.square(shifts).sum(axis=0)
    assert_allclose(result.covariance.diagonal(), expected, rtol=0.05, equal_nan=False)


def test_a_fit_says_when_it_cannot_tell_which_state_is_stable():
    summary = fit(Model(1.5, 0, 200).sample(1000, rng=0), 200).summary()
    assert "This fit cannot tell which of 2 states is stable." in summary
    [stable] = fit(Model(1.5, 0.01, 200).sample(10_000, rng=0), 200).contenders
    assert stable.m[0] > 0


def test_the_frame_has_the_names_of_the_groups():
    result = fit(UNEQUAL.sample(500, rng=0), UNEQUAL.sizes, names="abc")
    row = result.to_frame().set_index(["parameter", "target", "source"]).loc["J", "a", "c"]
    assert row.tolist() == [result.J[0, 2], result.J_se[0, 2]]


@pytest.mark.parametrize("counts", [[50, 50], [30, 70]])
def test_too_few_distinct_samples_get_the_errors_of_the_models_own_curvature(counts):
    result = fit([0.2, 0.6], 10, "likelihood", weights=counts)
    m, probability = result.model.distribution().support()
    S = 10 * m[:, 0]
    information = 100 * np.cov([S**2 / 20, S], aweights=probability, ddof=0)
    assert_allclose(result.covariance, np.linalg.inv(information), rtol=1e-5, equal_nan=False)


def test_a_coupling_with_no_estimate_is_not_the_one_explained():
    model = Model([[1, 0, 2], [0, 1, 2], [2, 2, 1]], -0.1, [5, 5, 5])
    m, present = model.sample(400, rng=0), np.full((400, 3), 5)
    m[:200, 0] = present[:200, 0] = m[200:, 1] = present[200:, 1] = 0
    result = fit(m, model.sizes, present=present, names="abc")
    assert np.isnan(result.J[0, 1])
    assert re.search("magnetizations of [ab] and c", " ".join(result.summary()))


def test_many_groups_may_have_absent_spins():
    m = np.random.default_rng(0).choice([-1, 1], (40, 35)).repeat(2, axis=0)
    m[0, 0] = 0
    data = histogram(m, [1] * 35, present=np.abs(m))
    assert sorted(data.weights) == [1, 1] + [2] * 39
    assert (data.sums[data.value_of_row] == m).all()


def test_a_group_of_one_has_no_coupling_with_itself():
    model = Model([[0, 1], [1, 0.5]], [0.2, 0], [1, 9])
    result = fit(model.sample(20_000, rng=0), [1, 9], names=["chair", "rest"])
    assert np.isnan(result.J).tolist() == [[True, False], [False, False]]
    assert result.J[0, 1] == pytest.approx(1, abs=4 * result.J_se[0, 1])
    assert "J[chair, chair]" in result.notes[0]


@pytest.mark.parametrize("method", METHODS["equilibrium"])
def test_no_estimate_is_made_up_from_a_constant_sample(method):
    with pytest.raises(ValueError, match=r"group 1 is constant|no cluster has 5"):
        fit(np.full(50, 0.2), 10, method)


@pytest.mark.parametrize("method", ["pseudo-likelihood", "likelihood"])
@pytest.mark.parametrize("values", [[-1, 1], [0.2, 0.4]])
def test_separated_spins_are_refused(method, values):
    with pytest.raises(ValueError, match="perfectly separated"):
        fit(np.tile(values, 50), 10, method)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([0.2, 1.4], 10), {}, "cannot be the mean of 10"),
        (([0.25, 0.4], 10), {}, "cannot be the mean of 10"),
        (([0.51, 0.62], 100), {}, "share up"),
        (([0.02, 0.04], 150), {}, "check the sizes"),
        (([1, -1, 1], 1, "critical"), {}, "single spin"),
        (([0.2, 0.4], 10, "clustering"), {"width": "wide"}, "width must be"),
        (([0.2, np.nan], 10), {}, "m must be finite"),
        (([[0.2, 0.4]], 10), {}, r"m must have shape \(M, 1\)"),
        (([], 10), {}, "m is empty"),
        (([0.2, 0.4], 10, "best"), {}, "unknown equilibrium method"),
        (([0.2, 0.4], 10), {"width": 1}, "belongs to clustering"),
        (([0.2, 0.4], 10, "sign-flip"), {"flip": "up"}, "flip must be minority or positive"),
        (([0.2, 0.4], 10), {"weights": [1, -1]}, "weights must be 2 numbers"),
        (
            ([0.1, 0.4], 10, "standard"),
            {"present": [9, 10]},
            "cannot treat missing units as absent",
        ),
        (([[0, 0], [0.2, 0.2], [1, 1]], [10, 10]), {}, "lockstep"),
        (([0.8, 1.0], 10, "critical"), {}, "too far from zero"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        fit(*arguments, **options)


def test_rounded_magnetizations_give_the_same_fit():
    m = Model(1.2, 0.05, 9).sample(500, rng=0)
    assert_allclose(fit(m.round(2), 9).J, fit(m, 9).J, equal_nan=False)
