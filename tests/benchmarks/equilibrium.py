"""The equilibrium races."""

import tracemalloc
from functools import partial

import numpy as np
import pydpc
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from spinfer.equilibrium import Model, fit, fit_units
from tests import reference
from tests.benchmarks.race import Race
from tests.equilibrium.cases import unit_model

FIVE_GROUPS = Model(0.5 + 3.5 * np.eye(5), 0.02, [12] * 5)


def average_over(labels, m, sizes):
    clusters = [m[labels == label] for label in np.unique(labels)]
    each = [fit(cluster, sizes, "standard").J for cluster in clusters if len(cluster) >= 5]
    return np.average(each, axis=0, weights=[len(c) for c in clusters if len(c) >= 5])


def clustering(model, M):
    m = model.sample(M, rng=0)

    def by_pydpc():
        # It needs distinct points, so they get a tiny jitter, and it is told the thresholds.
        points = m + np.random.default_rng(0).normal(0, 1e-6, m.shape)
        found = pydpc.Cluster(points, autoplot=False)
        found.assign(0, np.sqrt(m.var(axis=0).sum()))
        return average_over(found.membership, m, model.sizes)

    def plainly():
        return average_over(reference.density_peaks(m, model.sizes), m, model.sizes)

    rivals = {"pydpc": by_pydpc} if M <= 4000 else {"NumPy on distinct values": plainly}
    return lambda: fit(m, model.sizes, "clustering").J, rivals


def pseudo_likelihood(model, M):
    m, upper = model.sample(M, rng=0), np.triu_indices(len(model.h))
    inputs, outcomes = reference.spin_regression(reference.spins_with(m, model.sizes), model.sizes)

    def rival(solver):
        peer = LogisticRegression(alpha=0, solver=solver, fit_intercept=False, tol=1e-9)
        return peer.fit(inputs, outcomes).coef_[0] / 2

    def ours():
        result = fit(m, model.sizes)
        return np.r_[result.J[upper], result.h]

    return ours, {f"scikit-learn {s}": partial(rival, s) for s in ("lbfgs", "newton-cholesky")}


def errors_of_many_groups():
    """The rival is the fit alone: fractional weights give no errors."""
    rng, sizes = np.random.default_rng(0), [10] * 50
    m = rng.binomial(10, rng.uniform(0.35, 0.65, (2000, 1)), (2000, 50)) / 5 - 1
    tracemalloc.start()
    assert np.isfinite(fit(m, sizes).J_se).all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e9, f"the errors took {peak / 1e9:.1f} GB"
    alone = {"the fit without errors": lambda: fit(m, sizes, weights=np.full(2000, 0.5)).J}
    return lambda: fit(m, sizes).J, alone


def unit_fields(model, M):
    spins = model.sample(M, rng=0)
    inputs, outcomes = reference.spin_regression(spins, model.sizes)
    units = sparse.kron(np.ones((M, 1)), sparse.eye(spins.shape[1]))
    inputs = sparse.hstack([inputs[:, :3], units], format="csr")

    def rival(solver):
        peer = LogisticRegression(
            alpha=0, solver=solver, fit_intercept=False, tol=1e-9, max_iter=1000
        )
        return peer.fit(inputs, outcomes).coef_[0] / 2

    def ours():
        result = fit_units(spins, model.labels)
        return np.r_[result.J[np.triu_indices(2)], result.unit_fields]

    return ours, {f"scikit-learn {s}": partial(rival, s) for s in ("lbfgs", "newton-cholesky")}


def races():
    yield Race("clustering, M=4000", 100, partial(clustering, Model(1.5, 0, 1000), 4000))
    three = Model(**reference.EQ27, sizes=[500, 500])
    yield Race("clustering, three states, M=4000", 100, partial(clustering, three, 4000))
    yield Race(
        "pseudo-likelihood, N=M=1000", 100, partial(pseudo_likelihood, Model(1.5, 0, 1000), 1000)
    )
    yield Race("pseudo-likelihood, three states", 100, partial(pseudo_likelihood, three, 1000))
    yield Race("equilibrium errors, 50 groups of 10, M=2000", 0.1, errors_of_many_groups)
    units = unit_model([[1.6, 0.2], [0.2, 1.6]], 0, [100, 100], spread=0.4)
    yield Race("a field a unit, N=200, M=2000", 2, partial(unit_fields, units, 2000), 1e-4)


def elsewhere():
    three = Model(**reference.EQ27, sizes=[500, 500])
    yield Race("clustering, a million samples", 1, partial(clustering, three, 1_000_000))
    yield Race("pseudo-likelihood, N=5", 1, partial(pseudo_likelihood, Model(1.2, 0.05, 5), 1000))
    yield Race("pseudo-likelihood, five groups", 1, partial(pseudo_likelihood, FIVE_GROUPS, 10_000))
