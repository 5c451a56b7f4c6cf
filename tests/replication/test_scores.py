import numpy as np

from spinfer.replication.networks import couplings
from spinfer.replication.stages.support import scores


def test_links_are_counted_by_what_is_not_zero():
    true = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    J = np.array([[0, 0.9, 0.2], [0.9, 0, np.nan], [0.2, np.nan, 0]])
    counts = scores.of_links((J, None), J, true, np.triu_indices(3, 1))
    assert [counts[key] for key in ("pairs", "links", "found", "false")] == [3, 2, 1, 1]


def test_groups_are_compared_whatever_their_labels():
    true = np.array([0, 0, 1, 1, 2, 2])
    assert scores.placed(np.array([2, 2, 0, 0, 1, 1]), true) == 1
    assert scores.placed(np.zeros(6, int), true) == 2 / 6
    assert scores.placed(np.arange(6), true) == 3 / 6


def test_a_sparse_pairwise_network_is_as_defined():
    J = couplings("sparse", 30, 2, np.random.default_rng(0), symmetric=True)
    sizes = np.abs(J[J != 0])
    assert (J == J.T).all()
    assert (len(sizes), J.diagonal().any()) == (120, False)
    assert 0.2 <= sizes.min() < sizes.max() <= 0.8
