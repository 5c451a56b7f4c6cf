"""The sparse fits against adelie and abess, with one thread on each side."""

import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from spinfer import kinetic, pairwise
from spinfer.replication.networks import draw_couplings
from tests.benchmarks.race import Part, Race
from tests.pairwise.cases import sparse_model

PEERS_PYTHON = Path(__file__).parents[2] / ".venv-peers" / "bin" / "python"
ADELIE = ("adelie", "adelie, single precision")


def peer(job, **arrays):
    """A call that has `peers.py` do the job, in a process that ends with this one."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/data.npz", **arrays)
        command = [PEERS_PYTHON, Path(__file__).with_name("peers.py"), job, f"{folder}/data.npz"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdout.readline() == b"ready\n"

    def call():
        process.stdin.write(b"\n")
        process.stdin.flush()
        return np.array(json.loads(process.stdout.readline()))

    return call


def on_one_thread(call):
    return threadpool_limits.wrap(limits=1)(call)


def off_diagonal(J):
    return J[~np.eye(len(J), dtype=bool)].reshape(len(J), -1)


def strongest(weights, truth):
    """The signs of each target's largest weights, as many as it truly has. A path chooses no
    penalty, so the rival is told what we must find."""
    ranks = np.argsort(np.argsort(-np.abs(weights)))
    return np.sign(weights) * (ranks < np.count_nonzero(truth, axis=1)[:, None])


def path_against(truth, share, **arrays):
    """Twenty penalties, from about the first link's down to 1.5 standard errors of a gradient."""
    penalties = np.geomspace(0.3, 1.5 * len(arrays["targets"]) ** -0.5, 20)
    calls = {name: peer(name, penalties=penalties, **arrays) for name in ADELIE}
    return {
        name: Part(lambda call=call: strongest(call(), truth), share)
        for name, call in calls.items()
    }


def kinetic_lasso(N, T, penalty=None):
    J = draw_couplings("sparse", N, np.random.default_rng(N))
    spins = kinetic.KIM(J).simulate(T, rng=1)
    ours = on_one_thread(lambda: kinetic.fit(spins, "lasso", penalty=penalty).J)
    arrays = {"columns": spins[:-1], "targets": spins[1:], "pairwise": False}
    if penalty is None:
        return lambda: np.sign(ours()), path_against(J, 1, **arrays)
    return ours, {name: peer(name, penalties=[penalty], **arrays) for name in ADELIE}


def pairwise_fit(method, N, M, timed):
    model = sparse_model(N, 2 * N)
    spins = model.sample(M, rng=1)
    ours = on_one_thread(lambda: off_diagonal(pairwise.fit(spins, method).J))
    arrays = {"columns": spins, "targets": spins[:, :timed], "pairwise": True}
    if method == "decimation":
        return ours, {"abess": Part(peer("abess", **arrays), timed / N)}
    return lambda: np.sign(ours()), path_against(off_diagonal(model.J)[:timed], timed / N, **arrays)


def races():
    yield Race("lasso with its selection, N=50, T=5000", 2, partial(kinetic_lasso, 50, 5000), 0)
    yield Race("lasso, one penalty, N=50, T=5000", 3, partial(kinetic_lasso, 50, 5000, 0.03), 2e-3)
    # abess gives one end's estimate of a link, and we give the mean of both.
    build = partial(pairwise_fit, "decimation", 50, 5000, 5)
    yield Race("pairwise decimation, N=50, M=5000", 40, build, 0.03)
    build = partial(pairwise_fit, "lasso", 1000, 10_000, 8)
    yield Race("pairwise lasso, N=1000, M=10,000", 2, build, 0)
