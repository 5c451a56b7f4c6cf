"""Each kinetic method's error against the length of the history, for each kind of network."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from spinfer.app.style import panels
from spinfer.replication.figures.labels import kinetic


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    kinds, several = experiments[0]["couplings"], table["N"].nunique() > 1
    table = table[table["N"] == table["N"].max()] if several and "T" in experiments[0] else table
    figure, [row] = panels(1, len(kinds), 4.3)
    for axes, kind in zip(row, kinds, strict=True):
        for method, rows in table[table["couplings"] == kind].groupby("method", sort=False):
            _, colour, marker = kinetic(method)
            steps = rows.groupby("T")
            mean, whole = steps["rmse"].mean(), steps["estimated"].min() == 1
            style = {"color": colour, "marker": marker, "ms": 5, "lw": 0.8, "mew": 0.7}
            axes.errorbar(mean.index, mean, steps["rmse"].sem(), mfc="white", **style)
            axes.plot(mean.index[whole], mean[whole], ls="", zorder=3, **style)
        found = table[table["couplings"] == kind].groupby("method")["estimated"].max()
        if failed := [kinetic(method)[0] for method in found.index[found == 0]]:
            axes.text(
                0.04, 0.02, f"{', '.join(failed)}: no estimate", transform=axes.transAxes, size=8
            )
        axes.set(xscale="log", yscale="log", xlabel="steps $T$", title=f"{kind.title()} couplings")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())
        axes.xaxis.set(minor_formatter=NullFormatter())
    row[0].set_ylabel(r"RMSE of $\hat J$ / mean $|J|$")
    keys = [
        Line2D([], [], label=name, color=colour, marker=marker)
        for name, colour, marker in map(kinetic, table["method"].unique())
    ]
    sizes = ", ".join(map(str, table["N"].unique()))
    title = (
        f"$N = {sizes}$, $h = {experiments[0]['h']:g}$; mean $\\pm$ standard error of"
        f" {experiments[0]['repeats']} networks. Hollow: some spins have no estimate"
    )
    figure.legend(
        handles=keys, loc="outside upper center", ncols=2 + 3 * (len(kinds) > 1), title=title
    )
    return figure
