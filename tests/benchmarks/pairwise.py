"""The pairwise sampler against Gibbs sampling in NumPy, and the default fit against release 0.2.0.

`python -m tests.benchmarks.pairwise` times the fits, which takes about five minutes on two cores.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np

from spinfer import pairwise
from spinfer.pairwise.sampling import mixing_chains
from tests.benchmarks.race import Race
from tests.benchmarks.sparse import on_one_thread
from tests.pairwise.cases import dense_model, sparse_model
from tests.pairwise.surveys import network

RELEASE = "1412ff6"
RELEASED_UNITS = 6  # that it is given to fit, since all would take up to hours
TIME_THE_RELEASE = f"""
import functools, time, numpy
from spinfer import pairwise
from spinfer.pairwise import answers, pseudo_likelihood, regressions

spins, in_parallel = numpy.load("spins.npy"), regressions.in_parallel
pairwise.fit(numpy.random.default_rng(0).integers(2, size=(2000, 30)))  # to compile
regressions.in_parallel = lambda work, units, *rest: in_parallel(
    work, units[:{RELEASED_UNITS}], *rest
)
every, start = regressions.Regressions(answers.checked(spins)), time.perf_counter()
every.each(functools.partial(pseudo_likelihood._fit_unit, every))
print(time.perf_counter() - start)
"""


def gibbs(model, M, gap, chains):
    rng, J, h = np.random.default_rng(2), model.J.astype(np.float32), model.h.astype(np.float32)
    spins, draws = rng.choice(np.float32([-1, 1]), (len(h), chains)), []
    for sweep in range(1, gap * (M // chains + 1) + 1):
        odds = 1 / (1 - rng.random(spins.shape, np.float32)) - np.float32(0.9999999)
        thresholds = np.log(odds) / 2 - h[:, None]  # arctanh is vectorized for AVX-512 alone
        for i in range(len(h)):
            np.sign(J[i] @ spins - thresholds[i], out=spins[i])
        if sweep % gap == 0 and sweep > gap:
            draws.append(spins.T.astype(np.int8))
    return np.vstack(draws)


def moments(spins):
    values = spins.astype(np.float32)
    return values.T @ values / len(values)


def sampling(model, M):
    """For equal accuracy the rival is told how far apart draws must be, which we must measure."""
    gap = mixing_chains(model.J, model.h, np.random.default_rng(1))[1]
    return on_one_thread(lambda: moments(model.sample(M, rng=1))), {
        f"NumPy Gibbs, {chains} chains": on_one_thread(
            lambda chains=chains: moments(gibbs(model, M, gap, chains))
        )
        for chains in (1000, 2000, 5000)
    }


def races():
    for kind, model in (("sparse", sparse_model(100, 200)), ("dense", dense_model(100, 0.05))):
        yield Race(f"pairwise sampling, {kind}, N=100", 2, partial(sampling, model, 20_000), 0.05)


def linked_items(N, M):
    """Three links a unit, and base rates of about 3% to 50%. Constant units are left out."""
    rng = np.random.default_rng(0)
    J = network(N, 3, (0.8, 1.6), rng)
    means = 2 * np.exp(rng.uniform(np.log(0.03), np.log(0.5), N)) - 1
    spins = pairwise.Model(J, np.arctanh(means) - J @ means).sample(M, rng=rng)
    return spins[:, np.ptp(spins, axis=0) > 0]


def released_seconds(spins):
    """Scaled up from its first units' regressions. The rest of its fit is not counted."""
    archive = subprocess.check_output(["git", "archive", f"{RELEASE}:src"])
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        np.save(f"{folder}/spins.npy", spins)
        seconds = subprocess.check_output([sys.executable, "-c", TIME_THE_RELEASE], cwd=folder)
    return float(seconds) * spins.shape[1] / RELEASED_UNITS


def default_fits():
    """The release's estimator is another, so only the times are compared."""
    pairwise.fit(linked_items(100, 2000))  # to compile
    for spins in (linked_items(2100, 40)[:, :2000], linked_items(1000, 10_000)):
        start = time.perf_counter()
        pairwise.fit(spins)
        seconds, released = time.perf_counter() - start, released_seconds(spins)
        yield {
            "job": "default pairwise fit, {:,} rows of {:,} units".format(*spins.shape),
            "against": f"release 0.2.0 (scaled up from {RELEASED_UNITS} units)",
            "spinfer (s)": round(seconds, 1),
            "rival (s)": round(released),
            "ratio": round(released / seconds, 1),
        }


if __name__ == "__main__":
    for row in default_fits():
        print(row, flush=True)
