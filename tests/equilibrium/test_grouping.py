import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from spinfer.equilibrium import find_groups, mirrored_groups, reversed_units
from tests.equilibrium.cases import (
    DATA,
    in_runs,
    needs_data,
    senate,
    unit_model,
    united_nations,
    with_gaps,
)
from tests.reference import EQ27

WEAK = unit_model([[1.6, 0.2], [0.2, 1.6]], 0, [30, 30])
THREE = unit_model([[2.5, 0.3, -0.3], [0.3, 2, 0.2], [-0.3, 0.2, 1.6]], 0, [10, 20, 30], 0.4)


@pytest.mark.parametrize(
    "model",
    [unit_model(**EQ27, sizes=[100, 100]), unit_model(**EQ27, sizes=[160, 160]), WEAK, THREE],
    ids=repr,
)
def test_the_number_and_every_label_are_found(model):
    order = np.random.default_rng(0).permutation(len(model.labels))
    found = find_groups(model.sample(1000, rng=0)[:, order])
    assert len(set(zip(found, model.labels[order], strict=True))) == len(model.J) == found.max() + 1


@pytest.mark.parametrize("stay", [0, 0.8])
@pytest.mark.parametrize(("J", "h", "N"), [(0, -1.5, 60), (0.8, 0, 40), (1.5, 0, 40), (0.9, 0, 9)])
def test_one_group_is_left_whole_despite_base_rates_and_runs(J, h, N, stay):
    spins = in_runs(unit_model(J, h, [N], 0.6).sample(600, rng=0), stay, np.random.default_rng(0))
    assert find_groups(spins).tolist() == [0] * N


def test_copies_of_rows_make_no_groups_if_they_are_clusters():
    rows = np.random.default_rng(0).permutation(1500) % 150
    spins = unit_model(0.5, 0, [30]).sample(150, rng=0)[rows]
    assert find_groups(spins, clusters=rows).tolist() == [0] * 30


def test_gaps_sorted_rows_and_a_constant_unit_hide_no_groups():
    spins = THREE.sample(2500, rng=1)
    spins = with_gaps(spins[spins[:, 0].argsort()], 0.1, np.random.default_rng(0))
    labels, certainty = find_groups(
        np.ma.hstack([spins, np.ones((2500, 1))]), return_certainty=True
    )
    assert_array_equal(labels, [*(2 - THREE.labels), 0])
    assert np.isnan(certainty).tolist() == [False] * 60 + [True]


def test_certainty_tells_sure_labels_from_guesses():
    assert find_groups(WEAK.sample(2000, rng=0), 2, return_certainty=True)[1].min() >= 0.9
    noise = unit_model(0.5, 0, [60]).sample(1000, rng=0)
    assert np.median(find_groups(noise, 2, return_certainty=True)[1]) <= 0.75
    labels, certainty = find_groups(WEAK.sample(120, rng=0), 2, return_certainty=True)
    right = labels == WEAK.labels
    right = right if right.mean() > 0.5 else ~right
    assert certainty[right].mean() > certainty[~right].mean() + 0.1


@pytest.mark.parametrize("k", [1, 2, 5, 6])
def test_as_many_groups_as_were_asked_for_even_among_duplicates(k):
    spins = np.tile(np.random.default_rng(0).integers(2, size=(100, 2)), 3)
    assert set(find_groups(spins, k, return_certainty=True)[0]) == set(range(k))


@pytest.mark.filterwarnings("error")
def test_uncorrelated_units_may_each_be_a_group():
    assert find_groups(np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (16, 1)), 2).tolist() == [0, 1]


def test_reversed_items_join_their_scale_on_request():
    model = unit_model(3.5 * np.eye(5), 0, [5] * 5, 0.2)
    keyed = np.tile([1, -1, 1, -1, 1], 5)
    answers = model.sample(1500, rng=0) * keyed
    labels = find_groups(answers, either_sign=True)
    assert_array_equal(labels, model.labels)
    assert_array_equal(reversed_units(answers, labels), keyed < 0)
    split = 2 * model.labels + (keyed < 0)
    assert mirrored_groups(answers, split) == [(f"{g}", f"{g + 1}") for g in range(0, 10, 2)]
    assert mirrored_groups(answers * keyed, split) == []


@needs_data
@pytest.mark.slow
def test_given_its_bills_the_senates_groups_do_not_follow_the_order_of_its_rows():
    votes, order = senate()[0], np.random.default_rng(0).permutation(645)
    bills = pd.read_csv(DATA / "senate109/rollcalls.csv", keep_default_na=False)["bill"]
    shuffled = find_groups(votes.iloc[order], clusters=bills.iloc[order])
    assert shuffled.max() == find_groups(votes, clusters=bills).max() > 0


@needs_data
def test_the_senates_parties():
    votes, parties = senate()
    for k in (2, None):
        counts = pd.crosstab(find_groups(votes, k), parties)[["D", "R"]]
        assert counts.max(axis=1).sum() >= 99  # of 101


@needs_data
def test_real_votes_have_no_groups_once_each_column_is_shifted():
    for votes in (senate()[0], united_nations()):
        shifts = np.random.default_rng(0).permutation(votes.shape[1]) * 3
        shifted = np.column_stack(list(map(np.roll, votes.to_numpy().T, shifts, strict=True)))
        assert find_groups(shifted).tolist() == [0] * len(shifts)


@pytest.mark.parametrize(
    ("shape", "k", "message"),
    [
        ((10, 6), None, "at least 20 rows"),
        ((30, 6), 7, "ask for at most 6"),
        ((30, 6), 0, "number of groups must be a whole number"),
        ((30, 5001), None, "past the limit of 5,000"),
    ],
)
def test_bad_input_is_named(shape, k, message):
    with pytest.raises(ValueError, match=message):
        find_groups(np.random.default_rng(0).integers(2, size=shape), k)
