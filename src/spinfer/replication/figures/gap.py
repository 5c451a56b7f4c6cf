"""The gap that the map leaves between the KIM and VDAR, and one counter-example counted."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from spinfer.style import BLUE, COLOURS, GREY, MARKERS, PAGE, RED

_ROUNDING = 1e-12
_OTHER_GAPS = {
    "typical gap": (":", "Eq. 9, mean over time"),
    "nearest gap": ("--", "nearest KIM, worst past"),
}


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    gaps = table[(table["study"] == "gap") & (table["value"] > _ROUNDING)]
    figure = Figure(figsize=(PAGE, 5.6))
    upper, lower = figure.subfigures(2, 1, height_ratios=[3, 2.2], squeeze=False)[:, 0]
    by_strength, by_size = upper.subplots(1, 2, sharey=True)
    _against_strength(by_strength, gaps, table)
    _against_size(by_size, gaps[gaps["chi"] == gaps["chi"].min()])
    _counts(lower.subplots(), table[table["study"] == "counts"], experiments[0]["T"])
    return figure


def _against_strength(axes: Axes, gaps: pd.DataFrame, table: pd.DataFrame) -> None:
    for (chi, rows), colour, marker in zip(gaps.groupby("chi"), cycle(COLOURS), cycle(MARKERS)):
        top = rows[rows["N"] == rows["N"].max()]
        axes.loglog(top["nu"], top["value"], label=rf"$\chi = {chi:g}$", c=colour, marker=marker)
        same = table[(table["chi"] == chi) & (table["N"] == top["N"].max())]
        for study, (dashes, _) in _OTHER_GAPS.items():
            other = same[same["study"] == study]
            axes.loglog(other["nu"], other["value"], dashes, c=colour)
    for dashes, label in [("-", "Eq. 9, worst past"), *_OTHER_GAPS.values()]:
        axes.plot([], [], dashes, c=GREY, label=label)
    axes.set(xlabel=r"coupling strength $\nu$", title=f"$N = {gaps['N'].max()}$")
    axes.set_ylabel(r"$|P_\mathrm{KIM} - P_\mathrm{VDAR}|$")
    axes.legend(loc="lower right", fontsize=8, labelspacing=0.2, borderaxespad=0.1)


def _against_size(axes: Axes, gaps: pd.DataFrame) -> None:
    every_other = np.sort(gaps["nu"].unique())[::-2]
    for nu, curve in gaps[gaps["nu"].isin(every_other)].groupby("nu"):
        axes.loglog("N", "value", "o-", data=curve, color=BLUE, mfc="white", lw=0.8)
        axes.loglog("N", "value", "o", data=curve[curve["exact"].astype(bool)], color=BLUE)
        end = curve[["N", "value"]].iloc[-1]
        axes.annotate(rf"$\nu = {nu:g}$", end, (5, -2), textcoords="offset points", size=8)
    axes.margins(x=0.06)
    title = rf"Worst past, $\chi = {gaps['chi'].min():g}$; hollow: pasts sampled"
    axes.set(xlabel="number of spins $N$", title=title)


def _counts(axes: Axes, counts: pd.DataFrame, T: int) -> None:
    models = counts.groupby("model", sort=False)
    for (model, rows), colour, shift in zip(models, (BLUE, RED), (-0.17, 0.17), strict=True):
        places = np.arange(len(rows)) + shift
        bars = axes.bar(places, rows["value"], 0.32, yerr=rows["se"], color=colour, alpha=0.6)
        bars.set_label(f"{model}, counted")
        axes.bar_label(bars, fmt="%.3f", size=8, padding=2)
        label = "exact" if shift > 0 else ""
        axes.hlines(rows["expected"], places - 0.16, places + 0.16, "black", lw=0.8, label=label)
    axes.set_xticks(range(len(rows)), [f"({past})" for past in rows["past"]])
    axes.set(xlabel="past $(X_1, X_2)$", ylabel="$P(X_1 = 1$ next$)$", ylim=(0, 0.85))
    first = counts.iloc[0]
    axes.set_title(
        rf"$N = 2$, $\nu = {first['nu']:g}$, $\chi = {first['chi']:g}$; {T:,} steps each"
    )
    axes.legend(loc="upper left", ncols=3)
