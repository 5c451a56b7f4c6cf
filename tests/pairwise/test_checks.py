"""The checks pass data from a pairwise model, and fail data from another."""

import numpy as np
import pytest

from spinfer import pairwise
from tests.pairwise.cases import sparse_model, with_gaps


def checked(answers):
    return pairwise.check(pairwise.fit(answers), answers)


@pytest.mark.parametrize("seed", range(3))
def test_a_pairwise_model_passes(seed):
    check = checked(with_gaps(sparse_model(12, 24, seed, -0.3).sample(2000, rng=seed), 0.1))
    assert check.mismatches == check.failures == ()
    table = check.units_up.set_index("count")
    assert table.sum().tolist() == pytest.approx([1, 1, 1])
    assert (table["observed"] - table["fitted"]).abs().to_numpy().max() < 0.03
    assert len(check.triplets.dropna()) == 220


def test_the_shares_of_an_ordered_models_states_are_no_failure():
    model = pairwise.Model(1.5 / 16 * (1 - np.eye(16)))
    checks = [checked(model.sample(2000, rng=seed)) for seed in range(6)]
    assert any(check.mismatches for check in checks)
    assert not any(check.failures for check in checks)


def test_a_coupling_of_three_is_found_in_the_triplets():
    rng = np.random.default_rng(0)
    answers = rng.choice([-1, 1], (2000, 6))
    answers[:, 2] = answers[:, 0] * answers[:, 1] * rng.choice([-1, 1], 2000, p=[0.3, 0.7])
    check = checked(answers)
    worst = check.triplets.loc[check.triplets["observed"].idxmax()]
    assert worst[["a", "b", "c"]].tolist() == ["0", "1", "2"]
    assert (worst["observed"], worst["fitted"]) == pytest.approx((0.4, 0), abs=0.06)
    assert "the correlations of triplets" in check.failures


def test_blank_rows_are_found_in_the_number_up():
    answers = np.random.default_rng(0).random((3000, 12)) < 0.4
    answers[::4] = False
    answers[1::16] = True
    assert "how many units are up" in checked(answers).failures


def test_links_help_on_held_out_rows_only_if_they_are_real():
    answers = sparse_model(12, 24).sample(1000, rng=1)
    real = pairwise.hold_out(answers)
    shuffled = pairwise.hold_out(np.random.default_rng(0).permuted(answers, axis=0))
    assert real.rows == 1000
    assert real.independent == pytest.approx(-1, abs=0.01)
    assert real.model > real.independent + 0.05
    assert shuffled.model < shuffled.independent


def test_a_fit_with_inputs_knows_its_own_rows_in_interleaved_clusters():
    answers, clusters = sparse_model(4, 2).sample(300, rng=0), np.arange(300) % 30
    fit = pairwise.fit(answers, clusters=clusters, inputs=np.random.default_rng(0).normal(size=300))
    assert pairwise.check(fit, answers).triplets.equals(pairwise.check(fit).triplets)
    with pytest.raises(ValueError, match="its own rows"):
        pairwise.check(fit, -answers)
