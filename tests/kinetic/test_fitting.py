"""What `fit` accepts, and that it never makes an estimate up."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spinfer.kinetic import KIM, fit, fit_vdar
from spinfer.methods import METHODS

NAMES = list("abcde")
every_method = pytest.mark.parametrize("method", METHODS["kinetic"])


@pytest.fixture
def spins():
    return KIM(np.random.default_rng(0).normal(0, 0.1, (5, 5)), 0.1).simulate(2000, rng=0)


def test_every_coding_gives_the_same_fit(spins):
    up = spins > 0
    tables = [up, up.astype(np.uint8), up.astype(np.int8), spins.astype(np.float32), spins.tolist()]
    tables += [np.asfortranarray(spins), pd.DataFrame(up), pd.DataFrame(up).astype("Int64")]
    assert np.isfinite(fit(spins, "mean-field").J).all()
    for table in tables:
        assert_array_equal(fit(table, "mean-field").J, fit(spins, "mean-field").J)


@every_method
def test_no_step_crosses_a_trial_or_a_missing_row(spins, method):
    swapped = np.vstack([spins[700:], spins[:700]])
    by_trial = fit(swapped, method, trials=np.arange(2000) < 1300)
    by_gap = fit(np.insert(spins.astype(float), 700, [1, np.nan, 1, 1, 1], axis=0), method)
    assert by_trial.steps == by_gap.steps == 1998
    assert np.isfinite(by_trial.J).all()
    assert_allclose(by_trial.J, by_gap.J, atol=2e-3 if method == "adjusted" else 2e-6)


def test_the_frame_reads_source_to_target():
    spins = KIM([[0, 0.8], [0, 0]]).simulate(5000, rng=0)
    result = fit(pd.DataFrame(spins, columns=["follower", "leader"]))
    row = result.to_frame().nlargest(1, "estimate").iloc[0]
    assert row.tolist() == ["J", "follower", "leader", result.J[0, 1], result.J_se[0, 1]]
    assert "J[follower ← leader]" in str(result)


def test_errors_do_not_follow_later_changes_to_the_history(spins):
    expected, result = fit(spins, "likelihood").J_se, fit(spins, "likelihood")
    spins[:1000] = 1
    assert np.isfinite(expected).all()
    assert_array_equal(result.J_se, expected)


@every_method
def test_a_constant_spin_is_nan_and_leaves_the_others_alone(spins, method):
    result = fit(np.insert(spins, 2, -1, axis=1), method, names="abXcde")
    assert np.isnan([*result.J[2], *result.J[:, 2], result.h[2]]).all()
    assert result.notes[0].startswith("unit X: constant")
    assert np.isfinite(result.J).sum() == 25
    assert_array_equal(np.delete(np.delete(result.J, 2, 0), 2, 1), fit(spins, method).J)


@every_method
def test_a_spin_that_is_constant_after_its_first_step_is_nan(spins, method):
    spins[:, 1] = np.where(np.arange(2000) == 0, 1, -1)
    result = fit(spins, method, names=NAMES)
    assert np.isnan([*result.J[1], result.h[1]]).all()
    assert "b" in " ".join(note.split(":")[0] for note in result.notes)


@every_method
@pytest.mark.parametrize("sign", [1, -1])
def test_duplicates_are_named(spins, method, sign):
    spins[:, 3] = sign * spins[:, 1]
    with pytest.raises(ValueError, match=r"unit d duplicates \(or mirrors\) unit b"):
        fit(spins, method, names=NAMES)


def test_a_spin_that_others_determine_is_named():
    one_hot = np.eye(3)[np.random.default_rng(0).integers(3, size=500)]
    with pytest.raises(ValueError, match="unit 2 is determined by unit 0, unit 1"):
        fit(one_hot)


@pytest.mark.parametrize(
    "method", sorted(set(METHODS["kinetic"]) - {"adjusted", "lasso", "decimation"})
)
def test_a_spin_that_copies_another_has_no_estimate(spins, method):
    spins[1:, 0] = spins[:-1, 4]
    result = fit(spins, method, names=NAMES)
    assert np.isnan(result.J[0]).all()
    assert np.isfinite(result.J[1:]).all()
    assert result.notes[0].startswith("unit a:")
    assert re.search("; use (method [a-z]+|fit_vdar)", result.notes[0])


@pytest.mark.parametrize("voters", [[1, 2, 3], [1, 2, 3, 4]])
def test_joint_separation_has_no_estimate(spins, voters):
    votes = spins[:-1, voters].sum(axis=1)
    spins[1:, 0] = np.where(votes, np.sign(votes), spins[1:, 0])  # a tie leaves it random
    result = fit(spins, "likelihood", names=NAMES)
    assert np.isnan(result.J[0]).all()
    assert "unit a: perfectly separated" in result.notes[0]


@pytest.mark.parametrize("method", ["likelihood", "lasso", "decimation"])
def test_spins_never_present_together_have_no_coupling(spins, method):
    table = spins.astype(float)
    table[:1001, 0] = table[999:, 1] = np.nan
    result = fit(table, method, missing="absent")
    assert np.argwhere(np.isnan(result.J)).tolist() == [[0, 1], [1, 0]]
    assert np.isfinite(result.h).all()
    assert "never present" in result.notes[0]


@pytest.mark.parametrize("method", ["mean-field", "debiased", "shrinkage"])
def test_a_root_that_exists_by_chance_is_no_estimate_of_a_separated_spin(method):
    for seed in range(8):
        table = np.random.default_rng(seed).choice([-1, 1], (5000, 30))
        table[1:, 0] = np.sign(table[:-1, 1:].sum(axis=1))
        assert np.isnan(fit(table, method).h).tolist() == [True] + [False] * 29


@pytest.mark.parametrize("method", ["mean-field", "tap", "debiased", "shrinkage"])
def test_no_root_is_nan_and_says_so(method):
    result = fit(KIM([[1.5, 0], [0, 0.1]]).simulate(5000, rng=0), method)
    assert np.isnan(result.h).tolist() == [True, False]
    assert "no root; use method adjusted" in result.notes[0]


@pytest.mark.parametrize("seed", range(30))
def test_short_and_lopsided_histories_give_a_modest_number_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    N, T = rng.integers(1, 7), rng.integers(3, 60)
    table = np.where(
        rng.random((T, N)) < 0.1 * (seed % 2), np.nan, rng.random((T, N)) < rng.random(N)
    )
    for method, entry in METHODS["kinetic"].items():
        try:
            result = fit(table, method, missing="absent" if entry.allows_absent else "drop")
        except ValueError as error:
            assert type(error).__name__ == "NoEstimate"  # noqa: PT017
            continue
        assert np.isnan(np.c_[result.J, result.h]).any() == bool(result.notes)
        if entry.allows_absent:
            assert np.nan_to_num(np.abs(result.J)).max() < 8
            assert result.J_se is None or (np.isnan(result.J_se) == np.isnan(result.J)).all()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([[0, 1], [2, 1]], {}, "column 0 holds 2 in row 1"),
        ([[0, 1], [-1, 1]], {}, "both 0 and -1"),
        (pd.DataFrame({"day": ["a", "b"], "x": [0, 1]}), {}, "column day"),
        (np.zeros((0, 3)), {}, "table"),
        (np.eye(4), {}, "too few for 3 spins.*lasso"),
        ([[0, np.nan], [1, np.nan], [1, 1]], {}, "drop unit 1"),
        (np.eye(4), {"trials": [1, 2]}, "trials"),
        (np.eye(4), {"trials": [1, np.nan, 2, 2]}, "no label at position 1"),
        (np.eye(4), {"method": "lasso", "penalty": "auto"}, "penalty must be"),
        (np.eye(4) * 1j, {}, "spins must be"),
        (np.eye(4), {"method": "best"}, "unknown kinetic method"),
        (np.eye(4), {"method": "naive", "missing": "absent"}, "absent"),
        (np.eye(4), {"clip": True}, "belongs to yule-walker"),
        (np.eye(4), {"names": "aabc"}, "named 'a'"),
        (np.broadcast_to(np.int8(1), (10, 50_000)), {}, "limit"),
    ],
)
def test_bad_input_is_named(table, options, message):
    with pytest.raises(ValueError, match=message):
        fit(table, **options)


def test_vdar_names_a_constant_spin(spins):
    result = fit_vdar(np.insert(spins, 0, 1, axis=1))
    assert np.isnan(result.nu).tolist() == [True] + [False] * 5
    assert result.notes[0].startswith("unit 0: constant")
