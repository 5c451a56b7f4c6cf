"""The default fit finds the links that are there, and no others."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from scipy.sparse import csr_array
from scipy.special import ndtri

from spinfer.kinetic import KIM, Fit, check_simulation, fit, hold_out
from spinfer.kinetic.transitions import transitions
from spinfer.replication.networks import draw_couplings
from spinfer.replication.scenarios import SCENARIOS, autoregression, driven
from tests import reference
from tests.kinetic.scenarios import DATA, HARD, raster, shifted, synapses

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")


def links_of(result, J=None):
    """The links, all with a p-value, and which of them are true."""
    links, between = result.links(), ~np.eye(len(result.J), dtype=bool)
    assert links["p"].between(0, 1).sum() == between.sum() > 0
    return links.assign(true=False if J is None else J[between] != 0)


def under(field, rng):
    return rng.random(field.shape) < (1 + np.tanh(field)) / 2


@pytest.mark.parametrize(
    "name", ["links", "a hub", "a travelling wave", "rare spikes under a drive"]
)
def test_it_equals_the_plain_reference(name):
    spins = HARD[name](np.random.default_rng(0))[0][:8000, :6]
    links, (J, errors, p) = fit(spins, lags=1).links(), reference.kinetic_default(1.0 * spins)
    assert_allclose(links["estimate"] / errors, J / errors, atol=0.03, equal_nan=False)
    assert_allclose(links["se"], errors, rtol=0.02, equal_nan=False)
    assert_allclose(ndtri(links["p"] / 2), ndtri(p / 2), atol=0.05, rtol=0.02, equal_nan=False)


NOISY = "the same, and noise within a step"


@pytest.mark.parametrize("name", [n for n in HARD if n != NOISY and not n.startswith("no drive")])
def test_false_links_are_rare_and_true_ones_keep_their_size(name):
    """Loose bounds for one run. The rates are measured by tests/benchmarks/calibration.py."""
    spins, J, arguments = HARD[name](np.random.default_rng(0))
    links, true = links_of(fit(spins, **arguments), J), J[~np.eye(len(J), dtype=bool)]
    found = links["q"] < 0.05
    assert (found & ~links["true"]).sum() <= 2 + 0.15 * found.sum()
    assert (found & links["true"]).sum() >= 0.4 * links["true"].sum()
    assert links["estimate"] @ true == pytest.approx(true @ true, rel=0.15)


def test_dense_links_keep_most_of_their_size_beside_noise_within_a_step():
    spins, J, _ = HARD[NOISY](np.random.default_rng(0))
    true = J[~np.eye(len(J), dtype=bool)]
    slope = links_of(fit(spins))["estimate"] @ true / (true @ true)
    assert 0.75 < slope < 1.05  # all that noise, taken for a drive, would leave a half


def test_it_takes_the_lags_that_the_links_need_and_says_so():
    spins, _, _ = HARD["delays of 1 to 3 steps"](np.random.default_rng(0))
    result = fit(spins[:8000])
    assert result.J_by_lag.shape == (3, 20, 20)
    assert "It took the lags 1 to 3" in str(result)
    assert fit(spins[:8000], lags=1).J_by_lag.shape == (1, 20, 20)


@pytest.mark.parametrize(("delay", "lags"), [(3, None), (1, 5)])
def test_a_drive_that_many_lags_absorb_makes_no_links(delay, lags):
    rng, J = np.random.default_rng(1), np.zeros((delay, 8, 8))
    J[-1, [1, 3, 5], [0, 2, 4]] = 0.6
    drive = lfilter([0.25], [1, -0.95], rng.normal(size=10_000))
    result = fit(KIM(J, 0, np.ones(8)).simulate(10_000, rng=rng, inputs=drive), lags=lags)
    found = links_of(result, J[-1]).query("q < 0.05")
    assert len(result.J_by_lag) == (lags or delay)
    assert found["true"].tolist() == [True] * 3


@pytest.mark.parametrize(("lags", "share"), [(3, 0.8), (10, 0.4)])
def test_spare_lags_under_a_drive_leave_many_links(lags, share):
    spins, J = driven(40, 10_000, np.random.default_rng(7), time=20, linked=True)
    links = links_of(result := fit(spins, lags=lags), J)
    assert "each spare lag costs power" in str(result)
    found = links.query("q < 0.05")["true"]
    assert found.sum() > share * links["true"].sum()
    assert found.mean() > 0.9


def test_spare_lags_add_no_bias_to_links_between_rare_spikes():
    spins, J, _ = HARD["rare spikes under a drive"](np.random.default_rng(0))
    links = links_of(fit(spins, lags=3), J)
    assert abs(links.query("not true")["estimate"].mean()) < 0.05  # the plain fit's is 0.09
    assert (links.query("true")["q"] < 0.05).mean() > 0.8


@pytest.mark.parametrize("arguments", [{"lags": 1}, {"trials": np.arange(3000) // 6}])
def test_a_link_past_the_lags_is_named_and_not_taken_for_inhibition(arguments):
    J = np.array([np.zeros((6, 6)), 0.4 * np.eye(6, k=-1)])
    result = fit(KIM(J).simulate(3000, rng=1), **arguments)
    links = links_of(result, J[1]).query("true")
    assert (links["q"] > 0.05).all()
    assert links["estimate"].abs().max() < 0.1
    assert "Some links act as late as lag 2" in str(result)


@pytest.mark.parametrize("name", ["first row", "last source", "pulse", "copy"])
def test_a_unit_without_surprises_has_its_true_links_alone(name):
    spins, row = driven(6, 6000, np.random.default_rng(1))[0] > 0, np.arange(6000)
    extra = {
        "first row": row == 0,
        "last source": row == 5998,
        "pulse": row % 10 == 0,
        "copy": np.roll(spins[:, 0], 1),
    }
    links = fit(np.c_[spins, extra[name]]).links()
    assert links["estimate"].abs().max() < 6
    found = links.query("q < 0.01")[["target", "source"]].to_numpy().tolist()
    assert found == ([["6", "0"]] if name == "copy" else [])


@pytest.mark.parametrize("method", ["lasso", "decimation"])
def test_sparse_methods_allow_for_the_base_rates_of_short_trials(method):
    rng = np.random.default_rng(1)
    up = under(rng.normal(0, 0.5, (500, 1)).repeat(6, axis=0).repeat(5, axis=1), rng)
    J = fit(up, method, trials=np.arange(3000) // 6).J
    assert np.count_nonzero(J[~np.eye(5, dtype=bool)]) <= 2
    with pytest.raises(ValueError, match="too short to tell a link"):
        fit(up, method, trials=np.arange(3000) // 3)


def test_the_adjustment_for_drives_can_be_left_out_alone():
    rng = np.random.default_rng(0)
    bursting, shared = SCENARIOS["bursts"](8, 10_000, rng)[0], driven(8, 10_000, rng)[0]
    for spins, has_links in ((bursting, False), (shared, True)):
        result = fit(spins, drives=False)
        assert result.adjustments == ("each unit's history, over its last 256 steps",)
        assert (links_of(result)["q"] < 0.05).any() == has_links


def test_late_responses_are_fitted_by_a_field_for_each_step_of_a_trial():
    step = np.arange(12_000) % 40
    field = np.where(step[:, None] == 20 + np.arange(5), 0.5, -1.5)
    up, trials = under(field, np.random.default_rng(0)), np.arange(12_000) // 40
    assert (fit(up, "likelihood", trials=trials).links()["q"] < 0.05).sum() >= 4
    result = fit(up, trials=trials)
    assert (links_of(result)["q"] > 0.05).all()
    assert "any differences between the trials, or between their steps" in result.adjustments


def test_trials_too_short_for_controls_are_refused_with_a_cure_that_works():
    spins = KIM(0.3 * np.eye(3, k=1)).simulate(3000, rng=0)
    with pytest.raises(ValueError, match=r"too short to tell a link.*drives=False"):
        fit(spins, trials=np.arange(3000) // 3)
    links = fit(spins, trials=np.arange(3000) // 3, drives=False).links()
    assert links.query("q < 0.01")["target"].tolist() == ["0", "1"]


def test_the_held_out_fit_has_seen_nothing_of_the_held_out_steps():
    rng = np.random.default_rng(0)
    spins = driven(5, 3000, rng, linked=True)[0]
    changed = np.vstack([spins[:2400], -rng.permutation(spins[2400:])])
    early = [
        Fit(transitions(each, lags=None).split(0.2)[0], "adjusted") for each in (spins, changed)
    ]
    assert_allclose(early[0].J, early[1].J, atol=1e-6, equal_nan=False)
    assert hold_out(fit(changed)).gain == hold_out(changed).gain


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
    ("kind", "N", "repeats"),
    [
        ("gaussian", 50, 8),
        pytest.param("uniform", 40, 40, marks=pytest.mark.slow),
        ("gaussian", 160, 1),
    ],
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
    text = " ".join(str(fit(driven(8, 10_000, rng)[0])).split())
    assert "steps; any activity that the units share. Links: none of 56 pairs" in text


@pytest.mark.parametrize("method", ["lasso", "decimation"])
def test_sparse_methods_select_beside_the_same_adjustment(method):
    spins, J = driven(20, 20_000, np.random.default_rng(0), linked=True)
    result = fit(spins, method)
    assert np.isfinite(np.c_[result.J, result.h]).all()
    assert len(result.adjustments) == 2
    assert ((result.J != 0) != (J != 0))[~np.eye(20, dtype=bool)].sum() <= 2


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
        assert found.gain * np.log(2) == pytest.approx((J**2).sum() / 12 / 2, abs=0.002)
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


def test_simulation_judges_the_lagged_correlations_alone():
    rng = np.random.default_rng(0)
    linked, together = (
        driven(10, 10_000, rng, linked=True)[0],
        under(rng.normal(size=(10_000, 1)) * np.ones(8), rng),
    )
    strong = KIM(rng.normal(0, 0.5, (8, 8))).simulate(10_000, rng=rng)
    results = fit(strong), fit(strong, "lasso", penalty=0.25), fit(linked), fit(together)
    exact, shrunk, with_drive, missed = (check_simulation(result, rng=0) for result in results)
    for check, fails in ((exact, False), (shrunk, True), (with_drive, False), (missed, False)):
        assert [statistic.differs for statistic in check.statistics] == [False, fails]
    assert_allclose(exact.lagged["fitted"], exact.lagged["observed"], atol=0.06, equal_nan=False)
    assert missed.units_up["observed"][0] == (~together[1:].any(axis=1)).mean()
    assert missed.units_up["fitted"][0] == pytest.approx(2**-8, abs=0.003)


@pytest.mark.parametrize("method", ["adjusted", "likelihood"])
def test_a_fit_prints_the_same_every_time_and_can_be_pickled(method):
    result = fit(driven(4, 3000, np.random.default_rng(0))[0], method)
    copy, text = pickle.loads(pickle.dumps(result)), str(result)
    assert np.isfinite(result.J_se).all()
    assert_array_equal(copy.J_se, result.J_se)
    assert str(result) == str(copy) == text


def test_likelihood_computes_its_errors_once(monkeypatch):
    result, calls = fit(KIM(np.zeros((3, 3))).simulate(500, rng=0), "likelihood"), []
    errors = result.estimate.errors
    result.estimate = result.estimate._replace(errors=lambda: calls.append(1) or errors())
    assert str(result) == str(result.with_errors(True))
    assert len(result.links().dropna()) == 6
    assert calls == [1]


@needs_data
def test_shifted_recordings_have_no_links_and_no_changes():
    rng = np.random.default_rng(0)
    cells = raster("purkinje/spikes.csv", "neuron", "time", 0.02, "condition == 'ctl'")
    fits = [fit(shifted(cells, rng)) for _ in range(16)]
    assert sum(a.contrast(b).p < 0.05 for a, b in zip(fits[:8], fits[8:], strict=True)) <= 2
    retina = fit(shifted(raster("retina/wong1993_p0.times", "Channel", "Time", 0.1), rng))
    for links in (pd.concat(map(links_of, fits)), links_of(retina)):
        assert (links["p"] < 0.05).mean() <= 0.08
    assert sum((links_of(each)["q"] < 0.05).any() for each in [*fits, retina]) <= 3  # of 17, at 5%


@needs_data
@pytest.mark.slow
def test_known_synapses_are_found():
    spins, known = synapses()
    links = links_of(fit(spins), known)
    assert np.corrcoef(links["true"], links["q"] < 0.05)[0, 1] >= 0.9
