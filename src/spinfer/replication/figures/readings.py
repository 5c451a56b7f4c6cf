"""The bias and RMSE of each method and reading, side by side."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from spinfer.replication.figures.labels import BIAS, RMSE, by_method, with_share
from spinfer.style import panels


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    figure, [row] = panels(1, 2, 1.2 + 0.4 * table["method"].nunique(), sharey=True)
    names = []
    for place, ((name, colour, marker), rows) in enumerate(by_method(table)):
        names.append(with_share(name, rows))
        for axes, score in zip(row, ("bias", "rmse"), strict=True):
            mean = rows[score].mean()
            axes.errorbar(mean, place, xerr=rows[score].std(), color=colour, marker=marker)
            text = f"{mean:.3g}".replace("-", "−")
            axes.annotate(
                text, (mean, place), (0, 5), textcoords="offset points", ha="center", size=8
            )
    row[0].axvline(0, color="lightgrey", lw=0.8, zorder=0)
    row[0].set_yticks(range(len(names)), names)
    row[0].set(xlabel=BIAS, ylim=(len(names) - 0.5, -0.7))
    row[0].margins(x=0.1)
    row[1].set(xlabel=RMSE, xlim=(0, None))
    figure.suptitle(
        f"$N = {table['N'].iloc[0]}$, $T = {table['T'].iloc[0]}$; mean $\\pm$ standard deviation"
        f" over {experiments[0]['repeats']} simulations"
    )
    return figure
