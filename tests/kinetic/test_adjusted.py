"""The default fit finds the links that are there, and no others."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from spinfer.kinetic import KIM, check_simulation, fit, hold_out
from spinfer.replication.networks import draw_couplings
from spinfer.replication.scenarios import SCENARIOS, autoregression, driven

DATA = Path(__file__).parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")


def links_of(result, J=None):
    """The links, all with a p-value, and which of them are true."""
    links, between = result.links(), ~np.eye(len(result.J), dtype=bool)
    assert links["p"].between(0, 1).sum() == between.sum() > 0
    return links.assign(true=False if J is None else J[between] != 0)


def under(field, rng):
    return rng.random(field.shape) < (1 + np.tanh(field)) / 2


def raster(file, unit, time, width, query=None):
    spikes = pd.read_csv(DATA / file)
    spikes = spikes.query(query) if query else spikes
    (units, names), steps = (
        pd.factorize(spikes[unit], sort=True),
        (spikes[time] / width).astype(int),
    )
    up = np.zeros((steps.max() + 1, len(names)), bool)
    up[steps, units] = True
    return pd.DataFrame(up, columns=names)


def shifted(table, rng):
    """Evenly spread, as two random shifts are now and then nearly equal."""
    shifts = (rng.permutation(table.shape[1]) + rng.random(table.shape[1]) / 2) / table.shape[1]
    columns = zip(table.to_numpy().T, (shifts * len(table)).astype(int), strict=True)
    return np.column_stack([np.roll(*column) for column in columns])


@pytest.mark.parametrize("name", SCENARIOS)
def test_false_links_are_rare_and_true_ones_are_found(name):
    histories = [SCENARIOS[name](20, 20_000, np.random.default_rng(seed)) for seed in range(2)]
    links = pd.concat(links_of(fit(spins), J) for spins, J in histories)
    unlinked, linked = links[~links["true"]], links[links["true"]]
    assert (unlinked["p"] < 0.05).mean() <= (0.12 if name == "fast-drive" else 0.08)
    assert (unlinked["q"] < 0.05).sum() <= 2 + 0.1 * len(linked)
    assert (linked["q"] < 0.05).all()
    assert ("links" in name) == (len(linked) > 50)
    plain = links_of(fit(histories[0][0], "likelihood"), histories[0][1]).query("not true")
    assert ((plain["p"] < 0.05).mean() > 0.15) == (name != "links")


STEPS = np.arange(10_000)[:, None]
FIELDS = {
    "drift": lambda rng: (STEPS / 5000 - 1) * rng.uniform(0.5, 1.5, 24),
    "own drifts": lambda rng: autoregression(10_000, 24, 3000, rng) / 2,
    "four drives": lambda rng: autoregression(10_000, 4, 100, rng).repeat(6, axis=1) / 2,
    "a level a trial": lambda rng: rng.normal(0, 0.5, (2000, 1)).repeat(5, axis=0) * np.ones(24),
    "rare spikes": lambda rng: autoregression(40_000, 1, 5, rng) * np.full(24, 0.4) - 2,
}


@pytest.mark.parametrize("name", FIELDS)
def test_other_hidden_fields_give_no_links(name):
    rng = np.random.default_rng(0)
    trials = STEPS[:, 0] // 5 if "trial" in name else None
    links = links_of(fit(under(FIELDS[name](rng), rng), trials=trials))
    assert (links["p"] < 0.05).mean() <= 0.08
    assert (links["q"] < 0.05).sum() <= 1


@pytest.mark.parametrize(
    ("kind", "N", "repeats"), [("gaussian", 50, 8), ("uniform", 40, 40), ("gaussian", 160, 1)]
)
def test_a_true_kim_is_recovered_from_four_steps_a_spin(kind, N, repeats):
    slopes, covered = [], []
    for rng in map(np.random.default_rng, range(repeats)):
        J = draw_couplings(kind, N, rng)
        result = fit(KIM(J).simulate(4 * N, rng=rng))
        slopes.append((result.J * J).sum() / (J * J).sum())
        covered.append((np.abs(result.J - J) < 1.96 * result.J_se).mean())
    assert np.mean(slopes) == pytest.approx(1, abs=0.05)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_equal_couplings_are_not_taken_for_a_drive():
    result = fit(KIM(np.full((20, 20), 0.04)).simulate(20_000, rng=0))
    assert result.J.mean() == pytest.approx(0.04, rel=0.05)
    assert "no adjustment" in str(result)


def test_it_says_what_it_adjusted_for():
    rng = np.random.default_rng(0)
    [history] = fit(SCENARIOS["bursts"](8, 10_000, rng)[0]).adjustments
    assert history == "the history of each unit, over its last 256 steps"
    text = " ".join(str(fit(driven(8, 10_000, rng)[0])).split())
    assert "slow activity that the units share. Links: none of 56 pairs" in text


@pytest.mark.parametrize("method", ["lasso", "decimation"])
def test_sparse_methods_select_beside_the_same_terms(method):
    spins, J = driven(20, 20_000, np.random.default_rng(0), linked=True)
    result = fit(spins, method)
    assert np.isfinite(np.c_[result.J, result.h]).all()
    assert len(result.adjustments) == 2
    assert ((result.J != 0) != (J != 0)).sum() <= 2


def test_sparse_spikes_have_finite_estimates_that_can_be_simulated():
    rng = np.random.default_rng(0)
    up = rng.random((20_000, 30)) < np.geomspace(0.0005, 0.03, 30)
    assert np.isnan(fit(up, "likelihood").J).sum() > 50
    result = fit(up)
    assert (links_of(result)["q"] > 0.05).all()
    rates = (result.model.simulate(100_000, rng=rng) > 0).mean(axis=0)
    assert_allclose(rates, up.mean(axis=0), rtol=0.3, atol=3e-4)


@pytest.mark.parametrize(("method", "N"), [("adjusted", 12), ("likelihood", 70), ("naive", 9)])
def test_a_sparse_matrix_gives_the_fit_of_its_table(method, N, monkeypatch):
    up = np.random.default_rng(0).random((4000, N)) < np.linspace(0.01, 0.1, N)
    trials = np.arange(4000) // 1000
    sparse = fit(csr_array(up), method, trials=trials).to_frame()
    monkeypatch.setattr("spinfer.kinetic.design._SPARSE_SHARE", 0)
    dense = fit(up, method, trials=trials).to_frame()
    assert dense["estimate"].notna().mean() > 0.8
    tolerance = 0.1 * dense["se"] if method == "adjusted" else 1e-6
    assert ((sparse["estimate"] - dense["estimate"]).abs() < tolerance).sum() == dense[
        "estimate"
    ].count()
    assert_allclose(sparse["se"], dense["se"], rtol=0.05 if method == "adjusted" else 1e-6)


def test_a_contrast_finds_the_link_that_changed():
    J, rng = 0.3 * np.eye(6, k=1), np.random.default_rng(0)
    before = fit(KIM(J).simulate(5000, rng=rng), names="abcdef")
    J[0, 1] = 0
    after = fit(KIM(J).simulate(5000, rng=rng)[:, ::-1], names="fedcba")
    contrast = before.contrast(after)
    [changed] = contrast.to_frame().query("q < 0.05").itertuples()
    assert (changed.target, changed.source) == ("a", "b")
    assert changed.estimate == pytest.approx(0.3, abs=3 * changed.se)
    assert contrast.p < 1e-10


def test_the_held_out_gain_is_that_of_the_links():
    rng = np.random.default_rng(0)
    for name in ("bursts", "slow-drive", "links-and-drive"):
        spins, J = SCENARIOS[name](12, 20_000, rng)
        found = hold_out(fit(spins))
        assert found.gain == pytest.approx((J**2).sum() / 12 / 2, abs=0.002)
        assert (found.gain > 2 * found.gain_se) == J.any()
        assert (found.scores["baseline"] > found.scores["independent"]).all()
    assert hold_out(spins).gain == pytest.approx(found.gain, abs=2e-4)


def test_links_between_rare_spikes_under_a_drive_help_to_predict():
    rng, J = np.random.default_rng(0), 0.6 * np.roll(np.eye(10), 1, axis=1)
    model = KIM(J, -2.5 + J.sum(axis=1), np.full(10, 0.4))
    found = hold_out(fit(model.simulate(60_000, rng=rng, inputs=autoregression(60_000, 1, 5, rng))))
    assert found.gain > 4 * found.gain_se
    shares = found.calibration.iloc[0]
    assert shares["predicted"] == pytest.approx(shares["observed"], rel=0.1)


def test_simulation_shows_what_the_model_misses():
    rng = np.random.default_rng(0)
    exact = check_simulation(fit(KIM(np.full((8, 8), 0.08), -0.1).simulate(10_000, rng=rng)), rng=0)
    assert [statistic.differs for statistic in exact.statistics] == [False] * 4
    together = under(rng.normal(size=(10_000, 1)) * np.ones(8), rng)
    missed = check_simulation(fit(together), rng=0)
    assert [statistic.differs for statistic in missed.statistics] == [False, True, True, True]
    assert missed.units_up["observed"][0] == (~together[1:].any(axis=1)).mean()
    assert missed.units_up["fitted"][0] == pytest.approx(2**-8, abs=0.003)


@pytest.mark.parametrize("method", ["adjusted", "likelihood"])
def test_a_fit_prints_the_same_every_time_and_can_be_pickled(method):
    result = fit(driven(4, 3000, np.random.default_rng(0))[0], method)
    copy, text = pickle.loads(pickle.dumps(result)), str(result)
    assert np.isfinite(result.J_se).all()
    assert_array_equal(copy.J_se, result.J_se)
    assert str(result) == str(copy) == text


@needs_data
def test_shifted_recordings_have_no_links_and_no_changes():
    rng = np.random.default_rng(0)
    cells = raster("purkinje/spikes.csv", "neuron", "time", 0.02, "condition == 'ctl'")
    fits = [fit(shifted(cells, rng)) for _ in range(16)]
    assert sum(a.contrast(b).p < 0.05 for a, b in zip(fits[:8], fits[8:], strict=True)) <= 2
    retina = fit(shifted(raster("retina/wong1993_p0.times", "Channel", "Time", 0.1), rng))
    for links in (pd.concat(map(links_of, fits)), links_of(retina)):
        assert (links["p"] < 0.05).mean() <= 0.08
        assert (links["q"] < 0.05).sum() <= 2


@needs_data
@pytest.mark.slow
def test_known_synapses_are_found():
    links = links_of(fit(raster("synapses/spikes.csv", "neuron", "time", 0.005)))
    known = pd.read_csv(DATA / "synapses/links.csv", dtype="string").assign(known=1)
    links = links.merge(known, how="left", on=["target", "source"]).fillna({"known": 0})
    assert links["known"].sum() == 18
    assert np.corrcoef(links["known"], links["q"] < 0.05)[0, 1] >= 0.9
