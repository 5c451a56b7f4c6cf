"""The fast paths agree exactly with plain NumPy."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

import spinfer
from spinfer.kinetic import KIM
from spinfer.kinetic._kernels import kim_simulation
from spinfer.kinetic._kernels.moments import moments
from spinfer.kinetic.adjusted.regressions import Regressions
from spinfer.kinetic.closed_form.mean_field import solve
from spinfer.kinetic.transitions import transitions
from spinfer.logistic.matrix import Matrix
from spinfer.replication.networks import draw_couplings
from spinfer.replication.scenarios import driven
from tests import reference

COUPLINGS = {
    "uniform": lambda N, rng: draw_couplings("uniform", N, rng),
    "gaussian": lambda N, rng: draw_couplings("gaussian", N, rng),
    "sparse": lambda N, rng: draw_couplings("sparse", N, rng),
    "negative": lambda N, rng: -rng.random((N, N)) / N,
    "equal": lambda N, rng: np.full((N, N), 0.9 / N),
    "zero": lambda N, rng: np.zeros((N, N)),
    "strong": lambda N, rng: rng.normal(0, 5, (N, N)),
    "heavy-tailed": lambda N, rng: rng.standard_cauchy((N, N)) / N,
}


@pytest.mark.parametrize("kind", COUPLINGS)
@pytest.mark.parametrize("planes", [0, 1, 5, 16])
def test_trajectories_are_those_of_the_plain_loop(kind, planes, monkeypatch):
    monkeypatch.setattr(kim_simulation, "_planes_worth_storing", lambda J, T: planes)
    rng = np.random.default_rng(planes)
    for N, T, field in [
        (1, 70, 0.3),
        (2, 1, 0),
        (63, 129, 0),
        (64, 64, 6),
        (65, 1100, 0.5),
        (200, 77, 0),
    ]:
        J, h = COUPLINGS[kind](N, rng), rng.normal(0, 1, N) * field
        assert_array_equal(KIM(J, h).simulate(T, rng=N), reference.simulate_kim(J, h, T, N))


@pytest.mark.parametrize("kind", ["uniform", "gaussian"])
def test_a_large_trajectory_with_the_planes_that_it_chooses(kind):
    J = draw_couplings(kind, 1001, np.random.default_rng(0))
    spins = KIM(J).simulate(500, rng=1)
    assert spins.dtype == np.int8
    assert_array_equal(spins, reference.simulate_kim(J, 0, 500, 1))


@pytest.mark.parametrize(
    ("N", "T"),
    [(1, 2), (1, 65), (3, 64), (63, 66), (64, 257), (65, 1000), (5, 40_001), (530, 5003)],
)
def test_moments_are_exact(N, T):
    rng = np.random.default_rng(N)
    spins = np.where(rng.random((T, N)) < rng.random(N), 1, -1).astype(np.int8)
    past, present, n = spins[:-1].astype(float), spins[1:].astype(float), T - 1
    found = moments(transitions(spins))
    assert_array_equal(found.past, past.sum(axis=0) / n)
    assert_array_equal(found.present, present.sum(axis=0) / n)
    C, D = ((n * (x.T @ past) - np.outer(x.sum(0), past.sum(0))) / n**2 for x in (past, present))
    assert_array_equal(np.tril(found.C), np.tril(C))
    assert_array_equal(found.D, D)


def test_the_gram_matrix_of_many_spins_gives_the_plain_variances():
    rng = np.random.default_rng(0)
    spins = np.where(rng.random((301, 2500)) < np.geomspace(0.003, 0.5, 301)[:, None], 1, -1)
    spins[-1], terms = 1, rng.normal(size=(2, 2500)).astype(np.float32)
    # The rare first spin makes the target all but certain, and some rows have no outcome.
    weights = rng.random(2500) * np.where(spins[0] > 0, 1e-3, 1) * (rng.random(2500) < 0.9)
    X = np.vstack([spins[:-1], terms, spins[-1]])
    found = Matrix(spins.astype(np.int8)).extended(terms).gram(weights, np.float32)
    ratios = np.linalg.inv(found).diagonal() / np.linalg.inv((X * weights) @ X.T).diagonal()
    assert 1e-4 < np.abs(ratios - 1).max() < 0.03  # rounded, so the bits were counted
    assert np.abs(ratios - 1).mean() < 0.002


def test_the_stretches_surprises_are_those_of_the_regressions():
    rng, trials = np.random.default_rng(0), np.arange(6000) // 700
    spins, inputs = driven(4, 6000, rng, linked=True)[0], rng.normal(size=6000)
    data = transitions(spins, trials, lags=3, inputs=inputs)
    fitted = Regressions(data)
    terms, targets = fitted.fitted_terms(), fitted.targets
    assert terms.of_history.any()
    stretches = fitted.predictor().stretches("testing")
    found = np.vstack([each.residuals[each.reaches(0)] for each in stretches])
    for unit, weights in enumerate(targets.shared):
        field = fitted.design.matrix.fields(weights) + data.at_steps(terms.field(unit))
        expected = data.before(0)[:, unit] - np.tanh(field - targets.history_mean[unit])
        assert_allclose(found[:, unit], expected, atol=1e-4, equal_nan=False)


@pytest.mark.parametrize("m", [0, 0.3, -0.8, 0.99, -0.9999])
def test_mean_field_finds_the_root_right_up_to_where_it_ends(m):
    limit = 4 * norm.pdf(norm.ppf((1 + m) / 2)) ** 2
    shares = np.array([0.01, 0.2, 0.6, 0.9, 0.99, 1.0, 1.5])
    u, a = solve(np.full(len(shares), m, float), shares * limit)
    for i, share in enumerate(shares[:-2]):
        expected = reference.mean_field_root(m, share * limit)
        assert (u[i], a[i]) == pytest.approx(expected, rel=1e-7, abs=1e-10)
    assert np.isnan(a[-2:]).all()


def test_kernels_compile_once_even_if_the_package_cannot_be_written(tmp_path):
    package = tmp_path / "spinfer"
    shutil.copytree(spinfer.__path__[0], package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "kinetic" / "vdar" / "__pycache__").touch()  # a file in the way stops even root
    environment = {"PYTHONPATH": str(tmp_path), "HOME": str(tmp_path)}
    code = (
        "from spinfer.kinetic import VDAR; from spinfer.kinetic.vdar import mapping;"
        "VDAR(0.5, 1, 0.5).to_kim();"
        "print(len(mapping._odds_ratios.stats.cache_hits))"
    )
    hits = [subprocess.check_output([sys.executable, "-c", code], env=environment) for _ in "12"]
    assert list(map(int, hits)) == [0, 1]


def test_kernels_run_uncached_where_nothing_can_be_written(tmp_path):
    package = tmp_path / "spinfer"
    shutil.copytree(spinfer.__path__[0], package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    environment = {"PYTHONPATH": str(tmp_path), "HOME": str(package / "__pycache__")}
    code = "from spinfer.kinetic import VDAR; print(VDAR(0.6, 1, 0.3).to_kim().J.item())"
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert float(printed) == pytest.approx(0.734223, abs=1e-6)
