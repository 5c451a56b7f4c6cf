"""Models and tables that several tests share."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spinfer.equilibrium import UnitModel

DATA = Path(__file__).parents[3] / "shared" / "data"
slow = partial(pytest.param, marks=pytest.mark.slow)
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")


def unit_model(J, h, sizes, spread=0.0):
    """Each unit's field is its group's, give or take `spread`."""
    labels = np.repeat(range(len(sizes)), sizes)
    offsets = np.random.default_rng(0).normal(0, spread, len(labels))
    return UnitModel(J, np.broadcast_to(h, len(sizes))[labels] + offsets, labels)


def in_runs(rows, stay, rng):
    """Each row repeats the one before with probability `stay`."""
    fresh = np.where(rng.random(len(rows)) < stay, 0, np.arange(len(rows)))
    return rows[np.maximum.accumulate(fresh)]


def with_gaps(spins, share, rng):
    return np.ma.masked_array(spins, rng.random(spins.shape) < share)


def senate():
    """The votes, with NaN for missing, and each senator's party."""
    codes = pd.read_csv(DATA / "senate109/votes.csv", index_col=0).T
    votes = (codes <= 3).astype(float).where((codes >= 1) & (codes <= 6))
    return votes, pd.read_csv(DATA / "senate109/legislators.csv")["party"].to_numpy()


def supreme_court():
    return pd.read_csv(DATA / "rehnquist/rehnquist.csv").iloc[:, :9].dropna()


def united_nations():
    lines = pd.read_csv(DATA / "unvotes/votes.csv")
    lines["up"] = lines["vote"].map({"yes": 1, "no": 0})
    return lines.pivot(index="rcid", columns="country", values="up")
