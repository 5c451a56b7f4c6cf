import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import kstest

from spinfer import equilibrium, kinetic, pairwise
from tests.equilibrium.cases import unit_model
from tests.pairwise.cases import sparse_model, upper
from tests.pairwise.surveys import at_rates, network


@pytest.mark.parametrize(("parts", "lags"), [(2, 1), (3, 2)])
def test_contrasts_of_equal_models_have_uniform_p_values(parts, lags):
    rng = np.random.default_rng(0)
    model = kinetic.KIM(rng.normal(0, 0.1, (20, 20)))
    first, *others = (
        kinetic.fit(model.simulate(3000, rng=rng), "likelihood", lags=lags) for _ in range(parts)
    )
    assert kstest(first.contrast(*others).to_frame()["p"], "uniform").pvalue > 0.001


def test_halved_links_are_found_as_a_whole_and_other_base_rates_are_not():
    rng = np.random.default_rng(0)
    J, rates = network(15, 3, (0.8, 1.6), rng), rng.uniform(0.2, 0.5, 15)
    first = pairwise.fit(at_rates(J, rates, 150, rng))
    halved = first.contrast(pairwise.fit(at_rates(J / 2, rates, 150, rng)))
    assert halved.p < 0.01 < halved.to_frame()["q"].min()
    assert halved.strength == pytest.approx(upper(J).sum() / 2, abs=2.5 * halved.strength_se)
    assert halved.strength == pytest.approx(-np.diff(halved.strengths).item())
    assert first.contrast(pairwise.fit(at_rates(J, rates / 2, 600, rng))).p > 0.05


def test_halved_links_of_a_series_are_found_as_a_whole():
    rng = np.random.default_rng(0)
    J = rng.choice([-0.06, 0.06], (15, 15))
    first, second = (kinetic.fit(kinetic.KIM(s * J).simulate(2000, rng=rng)) for s in (1, 0.5))
    contrast = first.contrast(second)
    assert contrast.p < 1e-6
    assert contrast.strengths[0] / contrast.strengths[1] == pytest.approx(2, rel=0.25)


def by_pairs(answers, **arguments):
    return pairwise.fit(answers, **arguments)


def by_likelihood(answers, **arguments):
    return pairwise.fit(answers, "likelihood", **arguments)


def by_groups(answers, **arguments):
    return equilibrium.fit_units(answers, list("aaabbb"), **arguments)


@pytest.mark.parametrize("fit", [by_pairs, by_likelihood, by_groups])
def test_paired_errors_are_those_of_swapping_the_waves_within_people(fit):
    rng, model, people = np.random.default_rng(0), sparse_model(6, 6), np.arange(400)
    waves = np.stack([model.sample(400, rng=rng)] * 2)
    waves[1, ::3] = model.sample(400, rng=rng)[::3]
    order = rng.permutation(400)
    paired = fit(waves[0], clusters=people).contrast(fit(waves[1, order], clusters=order))
    gaps = []
    for _ in range(30):
        swap = rng.integers(2, size=400)
        first, second = (fit(waves[side, people]).J for side in (swap, 1 - swap))
        gaps.append((first - second)[paired.fits[0].pairs()[:2]])
    assert paired.paired == 400
    assert np.mean(paired.to_frame()["se"] / np.std(gaps, axis=0)) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("fit", [pairwise.fit, equilibrium.fit_units])
def test_parts_are_compared_on_the_units_that_all_measured(fit):
    J = np.zeros((4, 4))
    J[0, 1:] = J[1:, 0] = 0.55
    north, south = (pairwise.Model(J).sample(1200, rng=seed).astype(float) for seed in (0, 1))
    south[:, 0] = np.nan
    contrast = fit(north).contrast(fit(south))
    assert "never answered" in " ".join(fit(south).notes)
    assert contrast.p == pytest.approx(fit(north[:, 1:]).contrast(fit(south[:, 1:])).p)
    assert contrast.p > 0.05


def test_groups_are_matched_by_name():
    spins = unit_model([[1.5, 0.2], [0.2, 0.5]], 0, [5, 5]).sample(2000, rng=0)
    labels = list("aaaaabbbbb")
    first = equilibrium.fit_units(spins, labels)
    contrast = first.contrast(equilibrium.fit_units(spins[:, ::-1], labels[::-1]))
    assert_allclose(contrast.to_frame()["estimate"], [0, 0, 0], atol=1e-6)


def test_series_with_other_units_or_lags_are_fitted_again_alike():
    spins = kinetic.KIM(0.3 * np.eye(3, k=1)).simulate(600, rng=0)
    first = kinetic.fit(spins[:300], names="abc")
    contrast = first.contrast(kinetic.fit(spins[300:], names="abd", lags=2))
    alike = (kinetic.fit(part[:, :2], names="ab", lags=2) for part in np.split(spins, 2))
    assert contrast.p == pytest.approx(next(alike).contrast(*alike).p)


def test_a_contrast_names_what_does_not_match():
    spins = np.random.default_rng(0).integers(2, size=(300, 3))
    first = kinetic.fit(spins, names="abc")
    for other, message in [
        (kinetic.fit(spins, names="xyz"), "no units in common"),
        (pairwise.fit(spins, names="abc"), "of the same model"),
        (kinetic.fit(spins, "naive", names="abc"), "fits with errors"),
    ]:
        with pytest.raises(ValueError, match=message):
            first.contrast(other)


@pytest.mark.parametrize("model", [pairwise, kinetic])
def test_one_unit_in_common_is_named(model):
    spins = np.random.default_rng(0).integers(2, size=(300, 3))
    with pytest.raises(ValueError, match="only unit a in common"):
        model.fit(spins, names="abc").contrast(model.fit(spins, names="axy"))


def test_the_strength_of_opposite_links_is_signed_and_is_not_called_their_sum():
    chain = np.eye(6, k=1) + np.eye(6, k=-1)
    first, second = (
        pairwise.fit(pairwise.Model(J * chain).sample(900, rng=0)) for J in (0.4, -0.1)
    )
    contrast = first.contrast(second)
    assert contrast.strengths[1] / contrast.strengths[0] == pytest.approx(-0.25, abs=0.1)
    assert "along the pattern of links that the parts share" in str(contrast)
