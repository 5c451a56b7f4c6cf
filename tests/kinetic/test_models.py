import numpy as np
import pytest
from numpy.testing import assert_allclose

from spinfer.kinetic import KIM, VDAR, largest_gap
from spinfer.replication.studies import entropy, equivalence
from tests import reference


def same_rows(nu, lam, chi):
    return VDAR(nu, np.tile(lam, (len(lam), 1)), chi)


def random_vdar(N, seed):
    rng = np.random.default_rng(seed)
    return VDAR(rng.uniform(0.1, 0.9, N), rng.dirichlet(np.ones(N), N), rng.uniform(0.1, 0.9, N))


@pytest.mark.parametrize(
    ("nu", "lam", "chi", "J", "h", "gap"),
    [
        (0.6, [1], 0.3, [0.734223], -0.261992, 0),
        (0.6, [0.3, 0.7], 0.5, [0.224187, 0.468961], 0, 0),
        (0.6, [0.3, 0.7], 0.2, [0.188443, 0.610587], -0.422144, 0.104037),
        (0.9, [1 / 3] * 3, 0.5, [0.581350, 0.309520, 0.581350], 0, 0.196364),
        (0.1, [1 / 3] * 3, 0.5, [0.033495, 0.033346, 0.033495], 0, 0.000149),
    ],
)
def test_known_answers_of_the_map(nu, lam, chi, J, h, gap):
    vdar = same_rows(nu, lam, chi)
    kim = vdar.to_kim()
    assert_allclose([*kim.J[0], kim.h[0], largest_gap(vdar).size], [*J, h, gap], atol=6e-7)


def test_the_counter_example():
    vdar = equivalence.COUNTER_EXAMPLE
    assert largest_gap(vdar).past.tolist() == [1, -1]
    assert vdar.probability_up([1, 0])[0] == pytest.approx(0.26)
    assert vdar.to_kim().probability_up([1, -1])[0] == pytest.approx(0.155963, abs=1e-6)


@pytest.mark.parametrize("N", [1, 2, 7, 200])
def test_the_map_solves_eq9_and_comes_back(N):
    vdar = random_vdar(N, N)
    kim = vdar.to_kim()
    J, h = reference.eq9(vdar.nu[:, None] * vdar.lam, (1 - vdar.nu) * vdar.chi)
    assert_allclose(np.c_[kim.J, kim.h], np.c_[J, h], atol=1e-10)
    back = kim.to_vdar()
    assert_allclose(
        np.c_[back.nu, back.lam, back.chi], np.c_[vdar.nu, vdar.lam, vdar.chi], atol=1e-10
    )


def test_the_map_is_exact_for_one_source_and_for_none():
    assert largest_gap(VDAR(0.7, np.eye(5)[::-1], 0.2)).size < 1e-12
    assert largest_gap(KIM(np.zeros((3, 3)), 0.4)).size < 1e-12


def test_a_sampled_gap_comes_close_to_the_exact_one(monkeypatch):
    vdar = random_vdar(14, 0)
    exact = largest_gap(vdar)
    monkeypatch.setattr("spinfer.kinetic.vdar.equivalence.MOST_ENUMERATED", 5)
    sampled = largest_gap(vdar, samples=1000, rng=0)
    assert (exact.exact, sampled.exact) == (True, False)
    assert 0.9 * exact.size < sampled.size <= exact.size + 1e-12


def test_known_determinants_and_the_formulas_for_one_spin():
    assert_allclose([equivalence.determinant(n) for n in range(2, 8)], [-2, 4, 8, -16, -32, 64])
    assert equivalence.one_spin_gap(0.6, 0.3) < 1e-12


def test_vdar_falls_short_of_the_largest_entropy_just_when_it_is_no_kim():
    assert abs(entropy.step_shortfall(same_rows(0.6, [0.3, 0.7], 0.5))) < 1e-12
    assert entropy.step_shortfall(equivalence.COUNTER_EXAMPLE) > 1e-4


def test_transition_probabilities_are_eqs_1_and_6():
    states, past, vdar = reference.all_states(3), np.array([1, -1, 1]), random_vdar(3, 0)
    kim = KIM(np.arange(9).reshape(3, 3) / 9 - 0.5, [0.1, 0, -0.3])
    weights = np.exp(states @ (kim.J @ past + kim.h))
    assert_allclose(kim.transition_probability(states, past), weights / weights.sum())
    copied = ((states[:, :, None] == past) * vdar.lam).sum(axis=2)
    drawn = np.where(states > 0, vdar.chi, 1 - vdar.chi)
    expected = (vdar.nu * copied + (1 - vdar.nu) * drawn).prod(axis=1)
    assert_allclose(vdar.transition_probability(states, past), expected)


@pytest.mark.parametrize(
    "model",
    [random_vdar(3, 1), VDAR(1 - 1e-3, np.eye(2)[::-1], 0.5), KIM([[0.3, -0.6], [0.2, 0]], 0.2)],
)
def test_simulations_have_the_transition_probabilities(model):
    pasts, visits, ups = equivalence.count_transitions(model, 400_000, np.random.default_rng(0))
    p = model.probability_up(pasts)[:, 0]
    assert np.abs((ups - visits * p) / np.sqrt(visits * p * (1 - p))).max() < 4


def test_vdar_copies_across_the_chunks_of_a_long_simulation():
    spins = VDAR(1, np.roll(np.eye(3), 1, 1), 0.5).simulate(40_000, initial=[1, 0, 0])
    assert (spins[1:] == np.roll(spins[:-1], -1, axis=1)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: KIM([[0.1, -0.1], [0, 0]]).to_vdar(), r"J\[0, 1\]"),
        (lambda: KIM(np.ones((2, 3))), "square"),
        (lambda: KIM(np.eye(2), [1, 2, 3]), "h must be"),
        (lambda: KIM(1).simulate(0), "T must be"),
        (lambda: KIM(np.eye(100)).simulate(1e12), "limit"),
        (lambda: KIM(np.eye(2)).probability_up([1, 1, 1]), "2 spins"),
        (lambda: VDAR(0.5, np.ones((2, 2)), 0.5), "sum to 1"),
        (lambda: VDAR(1.5, 1, 0.5), "nu must hold probabilities"),
        (lambda: VDAR(1, 1, 0.5).to_kim(), "infinite"),
    ],
)
def test_bad_models_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
