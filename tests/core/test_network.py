import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control, kstest

from spinfer import kinetic
from spinfer.core.network import q_values


def test_q_values_are_benjamini_and_hochbergs_over_the_pairs_tested():
    p = np.random.default_rng(0).random(50) ** 4
    found = q_values(np.insert(p, 7, np.nan))
    assert np.isnan(found[7])
    assert_allclose(np.delete(found, 7), false_discovery_control(p))


@pytest.mark.parametrize(("parts", "lags"), [(2, 1), (3, 2)])
def test_contrasts_of_equal_models_have_uniform_p_values(parts, lags):
    rng = np.random.default_rng(0)
    model = kinetic.KIM(rng.normal(0, 0.1, (20, 20)))
    first, *others = (
        kinetic.fit(model.simulate(3000, rng=rng), "likelihood", lags=lags) for _ in range(parts)
    )
    assert kstest(first.contrast(*others).to_frame()["p"], "uniform").pvalue > 0.001


def test_a_contrast_names_what_does_not_match():
    spins = np.random.default_rng(0).integers(2, size=(300, 3))
    first = kinetic.fit(spins, names="abc")
    for other, message in [
        (kinetic.fit(spins, names="abd"), "only one of the fits has c, d"),
        (kinetic.fit(spins, names="abc", lags=2), "different lags"),
        (kinetic.fit(spins, "naive", names="abc"), "fits with errors"),
    ]:
        with pytest.raises(ValueError, match=message):
            first.contrast(other)
