"""Fedele & Vernia's claims about the multi-species model."""

from collections.abc import Iterator

import numpy as np
from pandas import DataFrame

from spinfer.replication.claims.claim import (
    RECOVERS,
    REMEDIES,
    Part,
    claim,
    exact,
    fails,
    recovers,
    select,
)

_PRINTED_MAXIMA = ((-0.6436, -0.6432), (0.6489, 0.6496))


@claim(
    "fv-two-maxima",
    where="FV §3.1.1, Fig. 12",
    says="For Eq. 26, the maxima are at (−0.6436, −0.6432) and (0.6489, 0.6496).",
    rule="The solutions of Eq. 22 round to the printed values.",
    tables="two_species.peaks",
    figures="fig12",
)
def two_maxima(peaks: DataFrame) -> Iterator[Part]:
    states = peaks[["state1", "state2"]].to_numpy()
    for printed in _PRINTED_MAXIMA:
        offsets = np.abs(states - printed).max(axis=1)
        m1, m2 = states[offsets.argmin()]
        text = f"({m1:.5f}, {m2:.5f}), which is {offsets.min():.5f} away".replace("-", "−")
        yield exact(text, offsets.min() <= 5e-5)


@claim(
    "fv-two-species",
    where="FV §3.1.1, Figs. 13-14",
    says="For Eq. 26 both remedies work, also below N = 1000.",
    rule=f"For both methods, every parameter and every N, {RECOVERS}.",
    tables="two_species",
    figures="fig13 fig14",
)
def two_species(table: DataFrame) -> Iterator[Part]:
    for method in REMEDIES:
        rows = select(table, method=method)
        yield recovers(f"{method}, N ≥ 1000", rows[rows["N"] >= 1000])
        yield recovers(f"{method}, N < 1000", rows[rows["N"] < 1000])


@claim(
    "fv-three-states",
    where="FV §3.1.1, Figs. 15-17",
    says="Eq. 27 has three peaks; sign flip fails, and clustering works above N = 400.",
    rule="At every N, three peaks each hold over 1% and sign flip misses some coupling. Above"
    f" N = 400, for clustering {RECOVERS}.",
    tables="three_states.peaks three_states",
    figures="fig15 fig16 fig17",
)
def three_states(peaks: DataFrame, table: DataFrame) -> Iterator[Part]:
    counts = (peaks["weight"] > 0.01).groupby(peaks["N"]).sum()
    text = f"{' or '.join(map(str, counts.unique()))} peaks, the least of weight"
    yield exact(f"{text} {peaks['weight'].min():.3f}", (counts == 3).all())
    yield fails("sign-flip", select(table, method="sign-flip"))
    rows = select(table, method="clustering")
    text, margin = recovers("clustering", rows[rows["N"] > 400])
    rmse = rows[rows["parameter"].str.startswith("J")].groupby("N")["rmse"].mean()
    low, high = rmse[rmse.index <= 400].mean(), rmse[rmse.index > 400].mean()
    yield Part(f"{text}; the RMSE of J is {low:.2f} up to N = 400 and {high:.2f} above", margin)


CLAIMS = (two_maxima, two_species, three_states)
