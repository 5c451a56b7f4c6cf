"""The false and the true links that each method reports, by scenario."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from spinfer.replication.figures.labels import by_method, legend_above
from spinfer.style import GREY, PAGE

_SCENARIOS = {
    "links": "Links alone",
    "bursts": "Independent bursts",
    "slow-drive": "Slow shared drive",
    "fast-drive": "Fast shared drive",
    "signed-drive": "Drive of either sign",
    "two-drives": "Two drives",
    "links-and-drive": "Links and a slow drive",
}
_PANELS = {
    "significant": "unlinked pairs with $p < 0.05$ (%)",
    "false": "false links at $q < 0.05$",
    "found": "true links found (%)",
}


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    scenarios, n_methods = experiments[0]["scenario"], table["method"].nunique()
    table = table.assign(
        place=table["scenario"].map(scenarios.index),
        significant=100 * table["significant"],
        found=100 * table["found"] / table["links"].where(table["links"] > 0),
    )
    figure = Figure(figsize=(PAGE, 1.3 + 0.19 * len(scenarios) * max(n_methods, 2)))
    row = figure.subplots(1, len(_PANELS), sharey=True)
    height = 0.8 / n_methods
    for axes, (score, label) in zip(row, _PANELS.items(), strict=True):
        for order, ((name, colour, _), rows) in enumerate(by_method(table)):
            means = rows.groupby("place")[score].mean().dropna()
            places = means.index + height * (order + 0.5) - 0.4
            bars = axes.barh(places, means, 0.92 * height, color=colour, label=name)
            texts = [f"{value:.1f}" if 0 < value < 10 else f"{value:.0f}" for value in means]
            axes.bar_label(bars, texts, size=8, padding=2)
        top = table["pairs"].max() if score == "false" else 100
        axes.set(xlabel=label, xlim=(0, 1.15 * top))
    row[0].axvline(5, color=GREY, lw=0.7, ls=":", zorder=0)
    for place in np.setdiff1d(table["place"], table["place"][table["links"] > 0]):
        row[2].text(3, place, "no links to find", color=GREY, size=8, va="center")
    row[0].set_yticks(range(len(scenarios)), [_SCENARIOS[name] for name in scenarios])
    row[0].set_ylim(len(scenarios) - 0.5, -0.5)
    first = table.iloc[0]
    title = (
        f"$N = {first['N']}$ ({first['pairs']} pairs), $T = {first['T']}$;"
        f" mean of {experiments[0]['repeats']} simulations"
    )
    legend_above(figure, row[0], title, ncols=4)
    return figure
