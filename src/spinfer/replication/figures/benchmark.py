"""CLMT's figure: the time of a fit above, and histograms of its bias and RMSE below."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from spinfer.replication.figures.labels import BIAS, RMSE, UNIFORM, by_method, with_share
from spinfer.style import GREY, PAGE, literal


def draw(times: pd.DataFrame, scores: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    timed, scored = experiments
    figure = Figure(figsize=(PAGE, 6.0))
    axes = figure.subplot_mosaic([["time", "time"], ["bias", "rmse"]])
    _times(axes["time"], times)

    scores = scores[scores["method"] != "yule-walker-psi"]
    _histograms(axes["bias"], scores, "bias")
    _histograms(axes["rmse"], scores, "rmse")
    axes["bias"].axvline(0, color="black", lw=0.8)
    axes["bias"].set(xlabel=BIAS, ylabel="simulations")
    axes["rmse"].set(xlabel=RMSE)
    axes["rmse"].legend(fontsize=8, loc="upper right", borderaxespad=0)
    first = scores.iloc[0]
    size = f"$N = {first['N']}$, $T = {first['T']}$, {scored['repeats']} simulations"
    axes["bias"].set_title(size, loc="left")
    law = UNIFORM if first["couplings"] == "uniform" else literal(first["couplings"])
    steps = timed.get("steps_per_spin")
    title = f"{law},  $h = {timed['h']:g}$"
    figure.suptitle(f"{title},  $T = {steps}N$" if steps else title)
    return figure


def _times(axes: Axes, times: pd.DataFrame) -> None:
    for ((name, colour, marker), rows), dashes in zip(by_method(times), cycle(["-", "--"])):
        style: dict[str, Any] = {"color": colour, "marker": marker, "mfc": "none", "ms": 6}
        axes.errorbar(rows["N"], rows["seconds"], rows["se"], label=name, ls=dashes, **style)
    axes.set(xscale="log", yscale="log", xlabel="number of spins $N$", ylabel="seconds a fit")
    machine = f"{times['hardware'].iloc[0]}; {times['threads'].iloc[0]} thread(s)"
    axes.text(0.99, 0.03, machine, transform=axes.transAxes, ha="right", c=GREY, size=8)
    axes.legend()


def _histograms(axes: Axes, scores: pd.DataFrame, score: str) -> None:
    edges = np.histogram_bin_edges(scores[score].dropna(), 70)
    for (name, colour, _), rows in by_method(scores):
        counts = np.histogram(rows[score].dropna(), edges)[0]
        axes.stairs(counts, edges, fill=True, color=colour, alpha=0.35)
        axes.stairs(counts, edges, color=colour, label=with_share(name, rows))
    axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
