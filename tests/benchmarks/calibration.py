"""The measured rates of the manual: `python -m tests.benchmarks.calibration [TABLE ...]`."""

import sys
from functools import partial

import numpy as np
import pandas as pd

from spinfer import kinetic, pairwise, spikes
from spinfer.replication.scenarios import autoregression
from tests.kinetic.scenarios import DATA, HARD, raster, shifted, synapses, under
from tests.pairwise.cases import upper
from tests.pairwise.surveys import SURVEYS, at_rates, network, survey
from tests.spikes.networks import network as spiking

SEEDS = range(100, 140)


def rates(links, true):
    found, linked = (links["q"] < 0.05).to_numpy(), true != 0
    return {
        "links": linked.sum(),
        "found": (found & linked).sum(),
        "false-discovery rate": (found & ~linked).sum() / max(found.sum(), 1),
        "unlinked with p < 0.05": (links["p"][~linked].dropna() < 0.05).mean(),
        "slope": links["estimate"] @ true / (true @ true) if linked.any() else np.nan,
        "coverage": ((links["estimate"] - true).abs() < 1.96 * links["se"]).mean(),
    }


def means(cases, measure, seeds=SEEDS):
    rows = [
        {"case": name} | measure(case, np.random.default_rng(seed))
        for name, case in cases.items()
        for seed in seeds
    ]
    return pd.DataFrame(rows).groupby("case", sort=False).mean()


def of_series(case, rng):
    spins, J, arguments = case(rng)
    fit = kinetic.fit(spins, **arguments)
    return rates(fit.links(), J[~np.eye(len(J), dtype=bool)]) | {"lags": len(fit.J_by_lag)}


def series():
    return means(HARD, of_series)


def spare_lags():
    def measure(case, rng):
        name, lags = case
        return of_series(lambda rng: (*HARD[name](rng)[:2], {"lags": lags}), rng)

    names = ("links-and-drive", "a drive of five steps", "a travelling wave", "a rhythm")
    cases = {f"{name}, {lags} lags": (name, lags) for name in names for lags in (3, 10)}
    return means(cases, measure, range(100, 110))


def recordings():
    def moved(table, rng):
        return shifted(table, rng), np.zeros((table.shape[1],) * 2), {}

    cells = raster("purkinje/spikes.csv", "neuron", "time", 0.02, "condition == 'ctl'")
    retina = raster("retina/wong1993_p0.times", "Channel", "Time", 0.1)
    cases = {
        "shifted Purkinje cells": partial(moved, cells),
        "shifted retina": partial(moved, retina),
    }
    known = means({"synapses": lambda rng: (*synapses(), {})}, of_series, [0])
    return pd.concat([means(cases, of_series), known.drop(columns=["slope", "coverage"])])


def surveys():
    def measure(name, rng):
        answers, J = survey(name, rng)
        fit = pairwise.fit(answers)
        error = np.sqrt(np.nanmean(upper(fit.shrunken - J) ** 2))
        return rates(fit.links(), upper(J)) | {"error of shrunken": error}

    return means({name: name for name in SURVEYS}, measure, range(100, 300))


def covered(fit, J):
    """The share of the units whose interval holds the truth, and its mean width."""
    table, between = fit.centrality(), J * (1 - np.eye(len(J)))
    sides = {"in_": 1, "out_": 0} if fit.directed else {"": 1}
    found = {}
    for measure, values in {"strength": np.abs(between), "expected_influence": between}.items():
        truth = np.concatenate([values.sum(axis=axis) for axis in sides.values()])
        low, high = (
            np.concatenate([table[f"{side}{measure}_{end}"] for side in sides])
            for end in ("low", "high")
        )
        found |= {measure: np.mean((low <= truth) & (truth <= high))}
        found |= {f"{measure}, width": np.nanmean(high - low)}
    return table, found


def centrality():
    """Predictability is set against what the fitted couplings gain on many fresh data."""

    def holds(table, gain):
        within = (table["predictability_low"] <= gain) & (gain <= table["predictability_high"])
        return {"predictability": within.mean()}

    def of_survey(name, rng):
        N, M, degree, odds, base = SURVEYS[name]
        J = network(N, degree, odds, rng)
        answers = at_rates(J, rng.uniform(*base, N), M + 10_000, rng)
        fit, fresh = pairwise.fit(answers[:M]), answers[M:]
        table, found = covered(fit, J)
        alone = np.log((1 + fresh * answers[:M].mean(axis=0)) / 2)
        gain = (fit.model.log_pseudo_likelihood(fresh) - alone).mean(axis=0) / np.log(2)
        return found | holds(table, gain)

    def of_kim(case, rng):
        spins, J, arguments = case(rng)
        return covered(kinetic.fit(spins, **arguments), J)[1]

    def of_long_kim(steps, rng):
        J = network(15, 3, (0.8, 1.6), rng) * (rng.random((15, 15)) < 0.5)
        spins = kinetic.KIM(J).simulate(steps + 20_000, rng=rng)
        table, found = covered(kinetic.fit(spins[:steps]), J)
        fresh = kinetic.hold_out(spins, share=1 - 0.8 * steps / len(spins))
        return found | holds(table, fresh.scores["gain"])

    def of_spikes(seconds, rng):
        trains, J, _ = spiking(rng, seconds=seconds)
        return covered(spikes.fit(trains), J)[1]

    hard = ("links-and-drive", "a hub", "half the pairs excite", "no drive, N=40, T=400")
    few = range(100, 110)
    tables = [
        means({name: name for name in SURVEYS}, of_survey, range(100, 120)),
        means({"a sparse KIM, 2000 steps": 2000}, of_long_kim, range(100, 120)),
        means({name: HARD[name] for name in hard}, of_kim, few),
        means({"spike times, 15 minutes": 900}, of_spikes, few),
    ]
    return pd.concat(tables)


def contrasts():
    def measure(case, rng):
        (strength, rarity, sizes), J = case, network(15, 3, (0.8, 1.6), rng)
        base = rng.uniform(0.2, 0.5, 15)
        first = pairwise.fit(at_rates(J, base, sizes[0], rng))
        contrast = first.contrast(
            pairwise.fit(at_rates(strength * J, rarity * base, sizes[1], rng))
        )
        gap = contrast.strength - (1 - strength) * upper(J).sum()
        return {"p < 0.05": contrast.p < 0.05, "coverage": abs(gap) < 1.96 * contrast.strength_se}

    cases = {
        "links halved": (0.5, 1, (150, 150)),
        "no change": (1, 1, (150, 150)),
        "80 rows against 800": (1, 1, (80, 800)),
        "base rates of 0.4 times": (1, 0.4, (150, 150)),
        "those, and 150 rows against 600": (1, 0.4, (150, 600)),
    }
    return means(cases, measure, range(100, 300))


def kinetic_contrasts():
    def measure(case, rng):
        (strength, drive, steps), J = case, network(15, 3, (0.3, 0.6), rng)
        hidden = (drive * autoregression(T, 1, 50, rng) for T in steps)
        first, second = (
            under(each * J, field, rng)[0]
            for each, field in zip((1, strength), hidden, strict=True)
        )
        return {"p < 0.05": kinetic.fit(first).contrast(kinetic.fit(second)).p < 0.05}

    cases = {
        "links halved": (0.5, 0, (500, 500)),
        "no change": (1, 0, (500, 500)),
        "under a drive, 2000 steps against 8000": (1, 0.5, (2000, 8000)),
    }
    return means(cases, measure, range(100, 200))


TABLES = [series, spare_lags, surveys, centrality, contrasts, kinetic_contrasts]
TABLES += [recordings] if DATA.is_dir() else []

if __name__ == "__main__":
    for table in TABLES:
        if table.__name__ in sys.argv or len(sys.argv) == 1:
            print(table().round(3).to_string(), end="\n\n", flush=True)
