"""CLMT's figure: the time of a fit above, and histograms of its bias and RMSE below."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from spinfer.app.style import GREY, PAGE
from spinfer.replication.figures.labels import BIAS, RMSE, kinetic


def draw(times: pd.DataFrame, scores: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    figure = Figure(figsize=(PAGE, 6.0))
    axes = figure.subplot_mosaic([["time", "time"], ["bias", "rmse"]])
    for (method, rows), dashes in zip(
        times.groupby("method", sort=False), ["-", "--"] * 9, strict=False
    ):
        name, colour, marker = kinetic(method)
        style: dict[str, Any] = {
            "color": colour,
            "marker": marker,
            "ls": dashes,
            "mfc": "none",
            "ms": 6,
        }
        axes["time"].errorbar(rows["N"], rows["seconds"], rows["se"], label=name, **style)
    axes["time"].set(
        xscale="log", yscale="log", xlabel="number of spins $N$", ylabel="seconds a fit"
    )
    machine = f"{times['hardware'].iloc[0]}; {times['threads'].iloc[0]} thread(s)"
    axes["time"].text(
        0.99, 0.03, machine, transform=axes["time"].transAxes, ha="right", c=GREY, size=8
    )
    axes["time"].legend()

    scores = scores[scores["method"] != "yule-walker-psi"]
    _histograms(axes["bias"], scores, "bias")
    _histograms(axes["rmse"], scores, "rmse")
    axes["bias"].axvline(0, color="black", lw=0.8)
    axes["bias"].set(xlabel=BIAS, ylabel="simulations")
    axes["rmse"].set(xlabel=RMSE)
    axes["rmse"].legend(fontsize=8, loc="upper right", borderaxespad=0)
    first = scores.iloc[0]
    size = f"$N = {first['N']}$, $T = {first['T']}$, {experiments[-1]['repeats']} simulations"
    axes["bias"].set_title(size, loc="left")
    law = {"uniform": r"$J_{ij} \sim U(1/2N,\ 1/N)$"}.get(first["couplings"], first["couplings"])
    steps = experiments[0].get("steps_per_spin")
    title = f"{law},  $h = {experiments[0]['h']:g}$"
    figure.suptitle(f"{title},  $T = {steps}N$" if steps else title)
    return figure


def _histograms(axes: Axes, scores: pd.DataFrame, score: str) -> None:
    edges = np.histogram_bin_edges(scores[score].dropna(), 70)
    for method, rows in scores.groupby("method", sort=False):
        name, colour, _ = kinetic(method)
        if rows["estimated"].mean() < 1:
            name += f" ({rows['estimated'].mean():.0%})"
        elif "yule-walker-unclipped" in set(scores["method"]) and method == "yule-walker":
            name += ", clipped"
        counts = np.histogram(rows[score].dropna(), edges)[0]
        axes.stairs(counts, edges, fill=True, color=colour, alpha=0.35)
        axes.stairs(counts, edges, color=colour, label=name)
    axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
