"""The kinetic races."""

from functools import partial

import numpy as np
from scipy.sparse import csc_array
from sklearn.linear_model import LogisticRegression
from statsmodels.tsa.api import VAR
from threadpoolctl import threadpool_limits

from spinfer.kinetic import KIM, VDAR, fit
from spinfer.replication.networks import draw_couplings
from spinfer.replication.scenarios import autoregression, driven
from tests import reference
from tests.benchmarks.race import Part, Race

SOLVERS = ("lbfgs", "newton-cholesky", "newton-cg")
CLIP = 0.05  # the same for both sides; nearer to zero, it would magnify their rounding


def history(kind, N, T, scale=1.0, h=0.0):
    rng = np.random.default_rng(N)
    return KIM(scale * draw_couplings(kind, N, rng), h).simulate(T, rng=rng)


def simulation(kind, N, T, scale=1.0):
    J, h = scale * draw_couplings(kind, N, np.random.default_rng(N)), np.zeros(N)
    steps = min(T, 20_000, int(2e9 / N**2) + 80)
    plain = Part(partial(reference.simulate_kim, J, h, steps, 1), steps / T)
    return lambda: KIM(J, h).simulate(T, rng=1), {"NumPy loop": plain}


def vdar_simulation(N, T):
    lam = np.random.default_rng(0).dirichlet(np.ones(N), N)
    return lambda: [VDAR(0.5, lam, 0.3).simulate(T, rng=1).mean()], {
        "NumPy loop": lambda: [reference.simulate_vdar(0.5, lam, 0.3, T, 1).mean()]
    }


def the_map(N):
    vdar = VDAR(0.6, np.random.default_rng(0).dirichlet(np.ones(N), N), 0.3)
    return lambda: vdar.to_kim().J, {
        "NumPy": lambda: reference.eq9_by_differences(0.6 * vdar.lam, np.full(N, 0.4 * 0.3))[0]
    }


def finish(method, *regression):
    if method == "mean-field":
        return reference.mean_field_from(*regression)[0]
    return reference.yule_walker_from(*regression, CLIP)[0]


def moment_method(method, N, T):
    spins = history("uniform", N, T)
    values = spins.astype(float)

    def by_statsmodels():
        B = VAR(values).fit(1).coefs[0]
        return finish(method, values[:-1].mean(axis=0), values[1:].mean(axis=0), B)

    rivals = {"statsmodels VAR": by_statsmodels}
    if not (100 <= N <= 1000 and T == 10 * N):
        rivals = {"dense NumPy": lambda: finish(method, *reference.regression(spins))}
    clip = CLIP if method == "yule-walker" else None
    return lambda: fit(spins, method, clip=clip).J, rivals


def spin_by_spin(spins, count, **settings):
    past = spins[:-1].astype(float)

    def call():
        fits = (LogisticRegression(**settings).fit(past, spin) for spin in spins[1:].T[:count])
        return [each.coef_[0] / 2 for each in fits]

    return Part(call, count / spins.shape[1])


def likelihood(kind, N, T, scale=1.0, h=0.0):
    spins = history(kind, N, T, scale, h)
    count = min(N, max(int(1e7 / (N * T)), 2))
    return lambda: fit(spins, "likelihood").J, {
        f"scikit-learn {solver}": spin_by_spin(spins, count, alpha=0, solver=solver, tol=1e-8)
        for solver in SOLVERS
    }


def spikes(N, T):
    """Independent neurons in steps of 5 ms, with log-normal rates of median 3 Hz and sigma 1."""
    rng = np.random.default_rng(0)
    rates = 3 * np.exp(rng.normal(size=N)) * 0.005
    steps = [np.unique(rng.integers(T, size=rng.poisson(rate * T))) for rate in rates]
    starts = np.cumsum([0, *map(len, steps)])
    indices = (np.concatenate(steps).astype(np.int32), starts.astype(np.int32))
    return csc_array((np.ones(starts[-1], np.int8), *indices), shape=(T, N))


def driven_spikes(N, T):
    """Like `spikes`, with a shared drive of 100 ms, 15 ms of refractoriness, and 2% synapses."""
    rng = np.random.default_rng(0)
    rates = 3 * np.exp(rng.normal(size=N)) * 0.005
    J = np.multiply.outer([-0.8, -0.4, -0.1], np.eye(N))
    J[0] += rng.choice([0, 0.3, -0.2], (N, N), p=[0.98, 0.015, 0.005]) * (1 - np.eye(N))
    model = KIM(J, np.log(rates) / 2 + J.sum(axis=(0, 2)), rng.uniform(0.15, 0.45, N))
    return csc_array(model.simulate(T, rng=rng, inputs=autoregression(T, 1, 20, rng)) > 0)


def on_spikes(method, draw, N, T, count=3):
    """One thread on each side. The default fit is another estimate, so it agrees only roughly."""
    table = draw(N, T)
    past, outcomes = table[:-1].tocsr().astype(float), table[1:, :count].toarray().T

    def by_scikit_learn(solver):
        peer = LogisticRegression(alpha=0, solver=solver, tol=1e-10, max_iter=1000)
        return np.array([peer.fit(past, outcome).coef_[0] / 4 for outcome in outcomes])

    def ours():
        result = fit(table, method)
        if method == "adjusted":
            result.links()
        return result.J

    rivals = {f"scikit-learn {s}": Part(partial(by_scikit_learn, s), count / N) for s in SOLVERS}
    return threadpool_limits.wrap(limits=1)(ours), rivals


def with_lags(N, T, lags, count=2):
    """Like `on_spikes`. The plain fit keeps the drive's bias, so ours is put back to compare."""
    spins = driven(N, T, np.random.default_rng(0), time=20, linked=True)[0]
    past = np.hstack([spins[lags - lag : -lag] for lag in range(1, lags + 1)]).astype(float)

    def by_scikit_learn(solver):
        peer = LogisticRegression(alpha=0, solver=solver, tol=1e-8, max_iter=1000)
        return [peer.fit(past, outcome).coef_[0] / 2 for outcome in spins[lags:, :count].T]

    def ours():
        result = fit(spins, lags=lags)
        result.links()
        return np.hstack(result.J_by_lag) + result.estimate.adjustment.bias.reshape(N, -1)

    rivals = {f"scikit-learn {s}": Part(partial(by_scikit_learn, s), count / N) for s in SOLVERS}
    return threadpool_limits.wrap(limits=1)(ours), rivals


def races():
    for N, target in ((10, 4), (30, 4), (100, 4), (300, 4), (3000, 15), (10_000, 50)):
        yield Race(
            f"simulate the paper's KIM, N={N}", target, partial(simulation, "uniform", N, 10 * N), 0
        )
    yield Race("simulate Gaussian, N=3000", 2.5, partial(simulation, "gaussian", 3000, 30_000), 0)
    for method in ("mean-field", "yule-walker"):
        for N, target in ((100, 15), (300, 15), (1000, 15), (2000, 5), (4000, 5)):
            yield Race(f"{method}, N={N}", target, partial(moment_method, method, N, 10 * N))
    for N, target in ((20, 3), (75, 10), (150, 10), (300, 10)):
        yield Race(f"likelihood, N={N}", target, partial(likelihood, "uniform", N, 10 * N))
    yield Race(
        "likelihood, Gaussian, N=100, T=5000", 10, partial(likelihood, "gaussian", 100, 5000)
    )
    for method, target, tolerance in (("likelihood", 5, 1e-5), ("adjusted", 1, 0.5)):
        build = partial(on_spikes, method, spikes, 300, 720_000)
        yield Race(f"{method}, 300 neurons for an hour", target, build, tolerance)
    build = partial(on_spikes, "adjusted", driven_spikes, 160, 120_000, count=4)
    yield Race("adjusted, 160 driven neurons for ten minutes", 4, build, 0.5)
    yield Race("adjusted, 100 driven units, 10 lags", 0, partial(with_lags, 100, 10_000, 10), 0.5)


def elsewhere():
    """Awkward inputs, on which the least that we ask is never to lose."""
    for kind, N, T, scale in (
        ("uniform", 3, 1_000_000, 1),
        ("gaussian", 100, 10_000, 1),
        ("gaussian", 300, 3000, 1),
        ("gaussian", 1000, 10_000, 5),
        ("sparse", 1000, 10_000, 1),
        ("gaussian", 2000, 30, 1),
    ):
        name = f"simulate {kind}{' ×5' * (scale > 1)}, N={N}, T={T}"
        yield Race(name, 1, partial(simulation, kind, N, T, scale), 0)
    for N, T in ((10, 100_000), (1000, 3000)):  # another random stream: compare the means
        yield Race(f"simulate VDAR, N={N}, T={T}", 1, partial(vdar_simulation, N, T), 0.03)
    yield Race("the map, N=10000", 1, partial(the_map, 10_000))
    for method in ("mean-field", "yule-walker"):
        for N, T in ((5, 200), (10, 2_000_000)):
            yield Race(f"{method}, N={N}, T={T}", 1, partial(moment_method, method, N, T))
    yield Race("likelihood, N=30, T=200000", 1, partial(likelihood, "gaussian", 30, 200_000))
    yield Race(
        "likelihood, sparse spikes, N=40",
        1,
        partial(likelihood, "uniform", 40, 100_000, 2, -0.6),
    )
    yield Race(
        "likelihood, strong coupling, N=50", 1, partial(likelihood, "gaussian", 50, 10_000, 3)
    )
