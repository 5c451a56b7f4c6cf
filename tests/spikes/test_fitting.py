"""Synapses that are known, and correlograms that only look as if they had one."""

import numpy as np
import pandas as pd
import pytest

from spinfer import spikes
from spinfer.spikes import correlograms, fitting
from tests.spikes import reference
from tests.spikes.networks import bursting, following, poisson, shadowed, synchronous


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def found(fit):
    links = fit.links()
    assert links["p"].count() >= 2
    return {tuple(pair) for pair in links[links["q"] < 0.05][["source", "target"]].to_numpy()}


def inhibited(rng, source, rate=20):
    """Silent from 2 to 5 ms after each spike of the source."""
    target = poisson(rng, rate)
    return target[source.searchsorted(target - 0.002) == source.searchsorted(target - 0.005)]


PAIRS = {
    "unlinked": lambda rng: [poisson(rng, 3), poisson(rng, 1)],
    "bursts": lambda rng: [a := bursting(rng, 4), following(rng, a, 0.05, 0.002, rate=3)],
    "inhibition": lambda rng: [a := poisson(rng, 2), inhibited(rng, a, 8)],
    "gap": lambda rng: shadowed([a := poisson(rng, 5), following(rng, a, 0.03, 0.003)], 0.001),
    "synchrony": lambda rng: synchronous(rng, 2, 0.001),
}


@pytest.mark.parametrize("kind", PAIRS)
def test_p_values_agree_with_the_plain_reference(rng, kind):
    source, target = PAIRS[kind](rng)
    fit = spikes.fit([source, target])
    expected = reference.p_values(source, target)
    assert np.log([fit.p[1, 0], fit.p[0, 1]]) == pytest.approx(np.log(expected), rel=1e-3, abs=1e-3)


def test_counts_agree_with_every_pair_of_spikes(rng, monkeypatch):
    monkeypatch.setattr(correlograms, "_CHUNK", 1024)
    trains = [poisson(rng, rate, 10).round(4) - 3 for rate in (200, 150, 5)]
    fit = spikes.fit(trains)
    for i, j in ((0, 1), (1, 0), (2, 0)):
        expected = reference.correlogram(trains[i], trains[j])
        assert fit.correlogram(i, j)["count"].tolist() == expected.tolist()


@pytest.mark.parametrize("tick", [1 / 30_000, 0.0005, 0.001])
def test_a_link_has_its_delay_and_gain(rng, tick):
    source = poisson(rng, 10)
    trains = {"a": source, "b": following(rng, source, 0.05, 0.003, jitter=0.0007)}
    fit = spikes.fit({name: np.round(times / tick) * tick for name, times in trains.items()})
    link = fit.links().set_index("source").loc["a"]
    assert found(fit) == {("a", "b")}
    assert link["delay"] == pytest.approx(0.003, abs=max(tick, 0.0005))
    assert link["gain"] == pytest.approx(0.05, rel=0.25)
    # The added rate peaks at gain / (e × jitter), over 5 Hz and what the other spikes add.
    # Counting in steps blurs it a little.
    assert link["estimate"] == pytest.approx(np.log1p(0.05 / np.e / 0.0007 / 5.5) / 4, rel=0.2)


def test_inhibition(rng):
    fit = spikes.fit([source := poisson(rng, 5), inhibited(rng, source)])
    assert found(fit) == {("0", "1")}
    assert fit.J[1, 0] < -0.4
    assert fit.gain[1, 0] == pytest.approx(-20 * 0.003, rel=0.3)


@pytest.mark.parametrize("gain", [0.02, 0.1, 0.3])
def test_a_bursting_source_gives_no_reverse_link_and_no_extra_gain(rng, gain):
    source = bursting(rng, 10)
    fit = spikes.fit([source, following(rng, source, gain, 0.002, 0.0007)])
    assert found(fit) == {("0", "1")}
    assert fit.gain[1, 0] == pytest.approx(gain, rel=0.25)


@pytest.mark.parametrize("gap", [0.0005, 0.001, 0.0015])
def test_a_sorters_gap_is_no_link_and_hides_none(rng, gap):
    trains = [poisson(rng, 15) for _ in range(5)]
    trains.append(following(rng, trains[0], 0.03, 0.002))
    assert found(spikes.fit(shadowed(trains, gap))) == {("0", "5")}


@pytest.mark.parametrize("jitter", [0.0003, 0.001, 0.002])
@pytest.mark.parametrize("gap", [0, 0.001])
def test_synchrony_is_no_link(rng, jitter, gap):
    assert not found(spikes.fit(shadowed(synchronous(rng, 5, jitter), gap)))


@pytest.mark.parametrize("train", [poisson, bursting])
def test_independent_units_have_valid_p_values(rng, train):
    p = spikes.fit([train(rng, rate) for rate in np.geomspace(0.5, 30, 30)]).links()["p"]
    assert p.count() == 870
    assert 0.01 < (p < 0.05).mean() < 0.06


def test_a_sign_weighs_as_the_sources_other_links_do():
    excites, inhibits = np.ones((2, 12, 12))
    excites[1:10, 0] = 1e9
    excites[10, 0] = inhibits[11, 0] = excites[0, 1] = 1e4
    p = fitting.p_values(excites, inhibits)
    assert p[0, 1] == pytest.approx(2e-4, rel=0.01)
    assert p[[10, 11], 0] == pytest.approx([11 / 9.5e4, 11 / 0.5e4], rel=0.05)


def test_duplicates_are_named_and_not_tested(rng):
    first, other = bursting(rng, 5), poisson(rng, 5)
    trains = {"a": first, "b": following(rng, first, 0.4, 0.0002, 0.00002), "c": other}
    fit = spikes.fit(trains)
    assert (fit.duplicates, found(fit), fit.links()["p"].count()) == ((("a", "b"),), set(), 4)
    assert "a and b" in str(fit)
    assert spikes.duplicates(trains) == [("a", "b", pytest.approx(0.4, abs=0.03))]


def test_what_all_the_units_share_is_no_duplicate(rng):
    assert spikes.duplicates(synchronous(rng, 5, 0.0001, share=0.6)) == []
    assert spikes.duplicates([poisson(rng, 30).round(2) for _ in range(2)]) == []


def test_the_order_of_units_and_of_spikes_does_not_matter(rng):
    source = poisson(rng, 5)
    trains = {"a": source, "b": following(rng, source, 0.02, 0.002), "c": poisson(rng, 3)}
    mixed = {name: rng.permutation(trains[name]) for name in "cba"}
    first, second = (
        spikes.fit(each).links().set_index(["target", "source"]) for each in (trains, mixed)
    )
    pd.testing.assert_frame_equal(first, second.loc[first.index], rtol=1e-4)


def test_a_gain_counts_only_the_time_when_the_target_was_observed(rng):
    source = poisson(rng, 10)
    target = following(rng, source, 0.1, 0.002, 0.0007)
    fit = spikes.fit([source, target[target < 200]], observed={1: [[0, 200]]})
    assert fit.gain[1, 0] == pytest.approx(0.1, rel=0.25)


def test_silent_and_sparse_units_are_explained():
    fit = spikes.fit({"a": [0.1234, 5.01], "b": [0.1301, 7], "c": []})
    assert fit.links()["p"].count() == 2
    assert not found(fit)
    assert "no estimates, for c" in fit.notes[0]
    assert "only a very strong link" in fit.notes[1]


@pytest.mark.parametrize(
    ("trains", "message"),
    [
        ([], "no spike"),
        ([[1.0, 2.0]], "two units"),
        ([0.1, 0.2], "list of times"),
        ([["a"], [1.0]], "list of times"),
        ([[1.0, np.nan], [1.0]], "missing or infinite"),
        ([[1e300], [1.0]], "in seconds"),
        (pd.DataFrame({"unit": [1], "time": [0.5]}), "read_spikes"),
        ([np.arange(0, 9, 0.02), np.arange(0, 9, 0.03)], r"multiples of 0\.01 s"),
        ([np.arange(0, 900, 2) / 300, np.arange(0, 900, 3) / 300], r"multiples of 0\.00333 s"),
    ],
)
def test_bad_trains_are_refused(trains, message):
    with pytest.raises(ValueError, match=message):
        spikes.fit(trains)


def test_bins():
    trains = {"a": [0.3, 0.0, 0.31], "b": [0.1]}
    assert spikes.bin(trains, 0.1).toarray().T.tolist() == [[1, 0, 0, 1], [0, 1, 0, 0]]
    assert spikes.bin(trains, 0.1, start=0.1, stop=0.35).toarray().T.tolist() == [[0, 0], [1, 0]]
    assert spikes.bin([[500.0, 500.2]], 0.1).toarray().T.tolist() == [[1, 0, 1]]
    with pytest.raises(ValueError, match="100,000,000 bins"):
        spikes.bin(trains, 1e-9)
