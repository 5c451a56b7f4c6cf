import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control

from spinfer.core.network import q_values


def test_q_values_are_benjamini_and_hochbergs_over_the_pairs_tested():
    p = np.random.default_rng(0).random(50) ** 4
    found = q_values(np.insert(p, 7, np.nan))
    assert np.isnan(found[7])
    assert_allclose(np.delete(found, 7), false_discovery_control(p))
