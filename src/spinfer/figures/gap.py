"""The gap that the map leaves between the KIM and VDAR, and one counter-example counted."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from spinfer.figures.style import BLUE, COLOURS, MARKERS, PAGE, RED

_ROUNDING = 1e-12


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    gaps = table[table["study"] == "gap"]
    figure = Figure(figsize=(PAGE, 5.6))
    upper, lower = figure.subfigures(2, 1, height_ratios=[3, 2.2])
    row = upper.subplots(1, gaps["chi"].nunique(), sharey=True, squeeze=False)[0]
    for axes, (chi, rows) in zip(row, gaps.groupby("chi", sort=False), strict=True):
        exact = []
        for (N, curve), colour, marker in zip(rows.groupby("N"), cycle(COLOURS), cycle(MARKERS)):
            if curve["value"].max() < _ROUNDING:
                exact.append(str(N))
                continue
            label = f"$N = {N}$" + ("" if curve["exact"].all() else ", sampled")
            axes.loglog(curve["nu"], curve["value"], color=colour, marker=marker, label=label)
        title = rf"$\chi = {chi:g}$" + f";  no gap at $N = {', '.join(exact)}$" * bool(exact)
        axes.set(title=title, xlabel=r"coupling strength $\nu$")
        if axes.lines:
            axes.legend(loc="lower right", fontsize=8)
    row[0].set_ylabel(r"largest $|P_\mathrm{KIM} - P_\mathrm{VDAR}|$")
    _counts(lower.subplots(), table[table["study"] == "counts"], experiments[0]["T"])
    return figure


def _counts(axes: Axes, counts: pd.DataFrame, T: int) -> None:
    models = counts.groupby("model", sort=False)
    for (model, rows), colour, shift in zip(models, (BLUE, RED), (-0.17, 0.17), strict=True):
        places = np.arange(len(rows)) + shift
        bars = axes.bar(places, rows["value"], 0.32, yerr=rows["se"], color=colour, alpha=0.6)
        bars.set_label(f"{model}, counted")
        axes.bar_label(bars, fmt="%.3f", size=8, padding=2)
        label = "exact" if shift > 0 else None
        axes.hlines(rows["expected"], places - 0.16, places + 0.16, "black", lw=0.8, label=label)
    axes.set_xticks(range(len(rows)), [f"({past})" for past in rows["past"]])
    axes.set(xlabel="past $(X_1, X_2)$", ylabel="$P(X_1 = 1$ next$)$", ylim=(0, 0.85))
    first = counts.iloc[0]
    axes.set_title(
        rf"$N = 2$, $\nu = {first['nu']:g}$, $\chi = {first['chi']:g}$; {T:,} steps each"
    )
    axes.legend(loc="upper left", ncols=3)
