"""Simulate the examples and write their true parameters: `python make.py [FOLDER]`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from spinfer import equilibrium, kinetic, pairwise
from spinfer.core.result import tabulate
from spinfer.replication.scenarios import autoregression


def truth(names: list[str], model: equilibrium.Model | kinetic.KIM) -> pd.DataFrame:
    frame = tabulate(names, {"J": (model.J, None), "h": (model.h, None)})
    return frame.drop(columns="se").rename(columns={"estimate": "true"})


def votes(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """400 ballots of two opposed parties, with one vote in 200 missing."""
    parties = ["Left", "Right"]
    model = equilibrium.Model(J=[[1.6, -0.5], [-0.5, 1.3]], h=[0.1, -0.05], sizes=[10, 14])
    ayes = np.rint((model.sample(400, rng=rng) + 1) / 2 * model.sizes)
    blocks = [rng.permuted(np.arange(n) < ayes[:, [i]], axis=1) for i, n in enumerate(model.sizes)]
    cells = np.where(np.hstack(blocks), "yes", "no")
    cells[rng.random(cells.shape) < 0.005] = ""
    party = np.repeat(parties, model.sizes)
    members = [f"{name[0]}{i}" for i, name in enumerate(party, 1)]
    table = pd.DataFrame(cells, pd.RangeIndex(1, 401, name="ballot"), members).reset_index()
    return {
        "votes": table,
        "parties": pd.DataFrame({"member": members, "party": party}),
        "votes-true": truth(parties, model),
    }


def spikes(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """A minute of five neurons in steps of 20 ms. Each excites the next; n5 inhibits n1."""
    names = [f"n{i}" for i in range(1, 6)]
    model = kinetic.KIM(0.5 * np.eye(5, k=-1) - 0.4 * np.eye(5, k=4), np.full(5, -0.5))
    step, unit = np.nonzero(model.simulate(3000, rng=rng) > 0)
    times = (20 * step + rng.integers(20, size=len(step))) / 1000
    table = pd.DataFrame({"neuron": np.take(names, unit), "time": times})
    return {"spikes": table.sort_values(["time", "neuron"]), "spikes-true": truth(names, model)}


def prices(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """500 working days of three prices. Oil leads gas up and airlines down."""
    names = ["oil", "gas", "airlines"]
    model = kinetic.KIM([[0, 0, 0], [0.5, 0, 0], [-0.4, 0, 0]], np.zeros(3))
    moves = model.simulate(500, rng=rng) * rng.integers(1, 100, (500, 3))
    days = pd.bdate_range("2020-01-01", periods=500, name="date")
    table = pd.DataFrame((10_000 + moves.cumsum(axis=0)) / 100, days, names).reset_index()
    return {"prices": table, "prices-true": truth(names, model)}


def symptoms(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """600 patients at each of two clinics, with one answer in twenty missing.

    Each symptom is linked to the next, but worry to insomnia at one clinic only.
    """
    names = ["panic", "worry", "insomnia", "fatigue", "sadness", "guilt"]
    tables = []
    for clinic, bridge in (("north", 0.5), ("south", 0.0)):
        J = np.diag([0.4, bridge, 0.5, 0.3, 0.4], k=1)
        answers = pd.DataFrame(pairwise.Model(J + J.T, -0.2).sample(600, rng=rng), columns=names)
        answers = answers.map({1: "yes", -1: "no"}.get).mask(rng.random(answers.shape) < 0.05)
        tables.append(answers.assign(clinic=clinic))
    return {"symptoms": pd.concat(tables).sample(frac=1, random_state=rng)}


def recording(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """Eight neurons for 100 s before a drug and 100 s after it, in steps of 10 ms.

    All share a slow hidden drive and are refractory. Four pairs are linked, n5 to n6 with a delay
    of two steps, and the drug removes the link from n1 to n2.
    """
    J, tables = np.zeros((2, 8, 8)), []
    J[0] = -0.3 * np.eye(8)
    J[0, 2, 1], J[0, 3, 1], J[1, 5, 4] = 0.3, -0.3, 0.3
    for condition, link in (("before", 0.4), ("after", 0.0)):
        J[0, 1, 0] = link
        model = kinetic.KIM(J, J.sum(axis=(0, 2)) - 1.3, rng.uniform(0.3, 0.6, 8))
        drive = autoregression(10_000, 1, 100, rng)
        step, unit = np.nonzero(model.simulate(10_000, rng=rng, inputs=drive) > 0)
        times = (10 * step + rng.integers(10, size=len(step))) / 1000
        names = [f"n{i + 1}" for i in unit]
        tables.append(pd.DataFrame({"condition": condition, "neuron": names, "time": times}))
    return {"recording": pd.concat(tables)}


def habits(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """400 people and eight habits, from rare to common, that have nothing to do with each other."""
    names = ["fasts", "smokes", "gardens", "runs", "cycles", "reads", "cooks", "drives"]
    answers = rng.random((400, 8)) < np.linspace(0.1, 0.9, 8)
    return {"habits": pd.DataFrame(answers.astype(int), columns=names)}


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    for seed, example in enumerate((votes, spikes, prices, symptoms, recording, habits)):
        for name, frame in example(np.random.default_rng(seed)).items():
            frame.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
