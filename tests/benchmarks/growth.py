"""How time and memory grow when a job is ten times its usual size."""

import tracemalloc
from functools import partial

import numpy as np

from spinfer import equilibrium, kinetic
from spinfer.replication.networks import draw_couplings
from tests import reference
from tests.benchmarks.kinetic import history
from tests.benchmarks.race import best_time


def simulating(N, T):
    return partial(kinetic.KIM(draw_couplings("uniform", N, np.random.default_rng(0))).simulate, T)


def fitting(method, N, T):
    return partial(kinetic.fit, history("sparse", N, T), method)


def fitting_states(method, M):
    m = equilibrium.Model(**reference.EQ27, sizes=[500, 500]).sample(M, rng=0)
    return partial(equilibrium.fit, m, [500, 500], method)


def sampling(N):
    return lambda: equilibrium.Model(1.5, 0, N).sample(1000)


# Each job, the growth in work that it requires, and the call at x times the usual size.
JOBS = [
    ("simulate N=1000, T × 10", 10, lambda x: simulating(1000, 10_000 * x)),
    ("simulate T=10000, N × 10", 100, lambda x: simulating(300 * x, 10_000)),
    ("mean-field N=300, T × 10", 10, lambda x: fitting("mean-field", 300, 30_000 * x)),
    ("mean-field T=30000, N × 10", 1000, lambda x: fitting("mean-field", 300 * x, 30_000)),
    ("likelihood N=100, T × 10", 10, lambda x: fitting("likelihood", 100, 5000 * x)),
    ("lasso N=50, T × 10", 10, lambda x: fitting("lasso", 50, 5000 * x)),
    ("decimation N=50, T × 10", 10, lambda x: fitting("decimation", 50, 5000 * x)),
    ("exact sampling, N × 10", 10, lambda x: sampling(100_000 * x)),
    ("clustering, M × 10", 10, lambda x: fitting_states("clustering", 100_000 * x)),
    ("pseudo-likelihood, M × 10", 10, lambda x: fitting_states("pseudo-likelihood", 100_000 * x)),
]


def cost(call):
    seconds = best_time(call)[0]
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak / 1e6])


def measure():
    for job, work, build in JOBS:
        usual, large = cost(build(1)), cost(build(10))
        yield {
            "job": job,
            "work grows at most": work,
            "time grows": large[0] / usual[0],
            "memory grows": large[1] / usual[1],
            "large (s)": large[0],
            "large (MB)": large[1],
        }
