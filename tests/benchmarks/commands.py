"""What people wait for: whole commands, in a folder of their own."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from spinfer.replication.networks import draw_couplings
from tests import reference
from tests.benchmarks.race import best_time

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
FIGURES = " ".join(f"fig{number:02}" for number in range(1, 18))


def seconds(command, folder, **environment):
    program, *arguments = shlex.split(command)
    start = time.perf_counter()
    subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=folder,
        env=os.environ | environment,
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start


def plain_steps(N):
    """Seconds to simulate and to fit by both methods in plain NumPy, scaled up from a part.

    Simulation is timed for some steps and scaled by T. Past N = 3000, the fits are timed there
    and scaled by N³.
    """
    J, steps = draw_couplings("uniform", N, np.random.default_rng(0)), min(10 * N, 300)
    simulating = best_time(lambda: reference.simulate_kim(J, 0, steps, 0), 0)[0] * 10 * N / steps
    part = min(N, 3000)
    spins = np.random.default_rng(0).choice(np.int8([-1, 1]), (10 * part, part))

    def both():
        reference.mean_field_from(*reference.regression(spins))
        reference.yule_walker_from(*reference.regression(spins), 0.5 / len(spins))

    return simulating + best_time(both, 0)[0] * (N / part) ** 3


def kinetic_figure():
    with tempfile.TemporaryDirectory() as folder:
        ours = seconds("spinfer run mf_vs_yw", folder)
    plain = sum(map(plain_steps, (10, 30, 100, 300, 1000, 3000, 10_000)))
    with threadpool_limits(1):  # the 500 small simulations can use every core, one each
        plain += 500 * plain_steps(100) / os.cpu_count()
    return {
        "job": "the kinetic figure, end to end",
        "against": "plain NumPy (parts timed)",
        "spinfer (s)": ours,
        "rival (s)": plain,
        "ratio": plain / ours,
        "target": 10,
    }


def waits():
    spikes = f"spinfer fit kinetic {shlex.quote(str(EXAMPLES / 'spikes.csv'))} --bin 20ms"
    votes = f"spinfer fit equilibrium {shlex.quote(str(EXAMPLES / 'votes.csv'))}"
    quick = "spinfer run --configfile config/quick.yaml"
    with tempfile.TemporaryDirectory() as folder:
        cold = {"NUMBA_CACHE_DIR": str(Path(folder) / "compiled")}
        once = {
            "Figs. 1-17": (f"spinfer run {FIGURES}", {}),
            "first `mean-field` fit after installing": (f"{spikes} --method mean-field", cold),
        }
        for name, (command, environment) in once.items():
            yield {"command": name, "seconds": seconds(command, folder, **environment)}
        yield {"command": "the quick run", "seconds": seconds(f"{quick} --forceall", folder)}
        repeated = {
            "a run with nothing to do": quick,
            "one figure redrawn": "spinfer run --force results/figures/fig01.png",
            "`spinfer --help`": "spinfer --help",
            "`spinfer fit kinetic`, a small file": spikes,
            "the same by `mean-field`": f"{spikes} --method mean-field",
            "`spinfer fit equilibrium`, a small file": votes,
            "the same with `--out`": f"{votes} --out fit",
        }
        for name, command in repeated.items():
            yield {"command": name, "seconds": min(seconds(command, folder) for _ in range(3))}
