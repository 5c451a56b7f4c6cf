"""Series with links that are hard to find. Each gives the spins, J, and arguments of `fit`."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from spinfer.kinetic import KIM
from spinfer.replication.networks import draw_couplings
from spinfer.replication.scenarios import SCENARIOS, autoregression

DATA = Path(__file__).parents[3] / "shared" / "data"
N, T = 20, 20_000


def under(J, field, rng):
    """A KIM in a hidden field, which has a column for each unit or one for all."""
    units = J.shape[-1]
    inputs = np.broadcast_to(field, (len(field), units))
    spins = KIM(J, 0, np.eye(units)).simulate(len(field), rng=rng, inputs=inputs)
    return spins, J.reshape(-1, units, units).sum(axis=0), {}


def few_links(rng, size=0.08, units=N):
    return rng.choice([-size, 0, size], (units, units), p=[0.05, 0.9, 0.05]) * (1 - np.eye(units))


def excited(J, rng, rest=-1.2):
    """Rather rare units, at rest while their sources are down, under a common drive."""
    return under(J, J.sum(axis=1) + rest + 0.4 * autoregression(T, 1, 100, rng), rng)


def hub(rng):
    J = np.zeros((N, N))
    J[1:, 0] = 0.3
    return excited(J, rng)


def half_excite(rng):
    J = (rng.random((N, N)) < 0.5) * (1 - np.eye(N)) * 1.4 / N
    return under(J, 0.1 * autoregression(3 * T, 1, 100, rng), rng)


def faintly_driven(rng):
    return under(draw_couplings("uniform", N, rng), 0.05 * autoregression(T, 1, 100, rng), rng)


def with_shared_noise(rng):
    field = 0.3 * rng.normal(size=(T, 1)) + 0.1 * autoregression(T, 1, 100, rng)
    return under(draw_couplings("uniform", N, rng), field, rng)


def driven_in_twos(rng):
    return under(few_links(rng), autoregression(T, N // 2, 50, rng).repeat(2, 1) / 2 - 0.5, rng)


def brief_drive(rng, time=5):
    return under(few_links(rng), autoregression(T, 1, time, rng) / 2, rng)


def wave(rng):
    front = gaussian_filter1d(rng.normal(size=T + 12), 4)
    field = front[np.arange(T)[:, None] + rng.integers(12, size=N)] / front.std()
    return under(few_links(rng), field / 2 - 1, rng)


def rhythm(rng, period=25):
    phase = rng.normal(2 * np.pi / period, 0.05, (T, 1)).cumsum(axis=0)
    return under(few_links(rng), np.cos(phase + rng.uniform(0, 2 * np.pi, N)) / 2 - 1, rng)


def rare_spikes(rng):
    J = rng.choice([0, 0.5, -0.3], (N, N), p=[0.85, 0.1, 0.05]) * (1 - np.eye(N))
    return under(J, J.sum(axis=1) - 2.2 + 0.4 * autoregression(3 * T, 1, 10, rng), rng)


def delayed(rng, drive=0.0, lags=3):
    J = few_links(rng, 0.15) * (rng.integers(lags, size=(N, N)) == np.arange(lags)[:, None, None])
    return under(J, drive * autoregression(T, 1, 50, rng), rng)


def undriven(rng, kind, units, steps):
    return under(draw_couplings(kind, units, rng), np.zeros((steps, 1)), rng)


def diaries(rng, people=100, steps=60, units=8, size=0.15):
    """Each person has base rates of their own, which are partly shared between the items."""
    J = rng.choice([-size, 0, size], (units, units), p=[0.1, 0.7, 0.2])
    np.fill_diagonal(J, 2 * size)
    fields = rng.normal(0, 0.35, (people, 1)) + rng.normal(0, 0.35, (people, units))
    states = [np.ones((people, units))]
    for _ in range(20 + steps):
        mean = np.tanh(states[-1] @ J.T + fields)
        states.append(np.where(rng.uniform(-1, 1, mean.shape) < mean, 1, -1))
    spins = np.stack(states[-steps:], axis=1).reshape(-1, units)
    return spins, J, {"trials": np.arange(people).repeat(steps)}


def of_the_workflow(name, rng):
    return *SCENARIOS[name](N, T, rng), {}


HARD = {name: partial(of_the_workflow, name) for name in SCENARIOS} | {
    "one link between two units": lambda rng: excited(np.array([[0, 0], [0.3, 0]]), rng),
    "two units linked both ways": lambda rng: excited(np.array([[0, 0.3], [0.3, 0]]), rng),
    "a hub": hub,
    "half the pairs excite": half_excite,
    "CLMT's couplings, a faint drive": faintly_driven,
    "the same, and noise within a step": with_shared_noise,
    "a drive for each two units": driven_in_twos,
    "a drive of five steps": brief_drive,
    "a travelling wave": wave,
    "a rhythm": rhythm,
    "a rhythm of 12 steps": partial(rhythm, period=12),
    "rare spikes under a drive": rare_spikes,
    "delays of 1 to 3 steps": delayed,
    "the same under a drive": partial(delayed, drive=0.5),
    "delays of up to 6 steps, a strong drive": partial(delayed, drive=1, lags=6),
    "no drive, N=40, T=400": partial(undriven, kind="gaussian", units=40, steps=400),
    "no drive, N=50, T=200": partial(undriven, kind="gaussian", units=50, steps=200),
    "diaries of 60 steps": diaries,
    "diaries of 7 steps": partial(diaries, people=800, steps=7),
}


def raster(file, unit, time, width, query=None):
    spikes = pd.read_csv(DATA / file)
    spikes = spikes.query(query) if query else spikes
    units, names = pd.factorize(spikes[unit], sort=True)
    steps = (spikes[time] / width).astype(int)
    up = np.zeros((steps.max() + 1, len(names)), bool)
    up[steps, units] = True
    return pd.DataFrame(up, columns=names)


def shifted(table, rng):
    """Evenly spread, as two random shifts are now and then nearly equal."""
    shifts = (rng.permutation(table.shape[1]) + rng.random(table.shape[1]) / 2) / table.shape[1]
    columns = zip(table.to_numpy().T, (shifts * len(table)).astype(int), strict=True)
    return np.column_stack([np.roll(*column) for column in columns])


def synapses():
    spins, known = raster("synapses/spikes.csv", "neuron", "time", 0.005), np.zeros((20, 20))
    links = pd.read_csv(DATA / "synapses/links.csv")
    known[
        spins.columns.get_indexer(links["target"]), spins.columns.get_indexer(links["source"])
    ] = 1
    return spins, known
