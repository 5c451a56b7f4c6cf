"""CLMT's bias and RMSE against the number of spins, for short histories and for long ones."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from spinfer.replication.figures.labels import BIAS, RMSE, UNIFORM, by_method, legend_above
from spinfer.style import panels


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    lengths = table.groupby(table["T"] // table["N"])
    figure, (biases, errors) = panels(2, len(lengths), 5.6, sharex=True, sharey="row")
    for (steps, scores), *column in zip(lengths, biases, errors, strict=True):
        for (name, colour, marker), rows in by_method(scores):
            style = {"color": colour, "marker": marker, "mfc": "none", "ms": 5, "lw": 0.8}
            for axes, score in zip(column, ("bias", "rmse"), strict=True):
                sizes = rows.groupby("N")[score]
                axes.errorbar(sizes.mean().index, sizes.mean(), sizes.sem(), label=name, **style)
        column[0].axhline(0, color="lightgrey", lw=0.8, zorder=0)
        column[0].set_title(f"$T = {steps}N$")
        column[1].set(xscale="log", yscale="log", xlabel="number of spins $N$")
    biases[0].set_ylabel(BIAS)
    errors[0].set_ylabel(RMSE)
    title = UNIFORM + r",  $h = 0$;  mean $\pm$ standard error"
    legend_above(figure, biases[0], title, ncols=3)
    return figure
