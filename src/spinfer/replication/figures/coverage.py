"""How often the 95% intervals hold the true value."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from spinfer.replication.figures import labels
from spinfer.style import BLUE, GREY, RED, literal, panels

_SERIES = [("J", "couplings $J$", BLUE, "o", -0.15), ("h", "fields $h$", RED, "s", 0.15)]


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    table = table.dropna(subset="coverage")
    if table.empty:
        raise ValueError("no method here has intervals; use pseudo-likelihood or likelihood")
    table = table.assign(case=[_case(row) for _, row in table.iterrows()])
    cases, methods = list(table["case"].unique()), table["method"].unique()
    figure, [row] = panels(1, len(methods), 1.5 + 0.2 * len(cases), sharey=True, sharex=True)
    band = 100 * 1.96 * np.sqrt(0.95 * 0.05 / table["repeats"].min())
    for axes, method in zip(row, methods, strict=True):
        axes.axvspan(95 - band, min(95 + band, 100), color=GREY, alpha=0.2, lw=0)
        axes.axvline(95, color="black", lw=0.8)
        for letter, label, colour, marker, shift in _SERIES:
            rows = table[(table["method"] == method) & table["parameter"].str.startswith(letter)]
            places = rows["case"].map(cases.index) + shift
            axes.plot(100 * rows["coverage"], places, marker, color=colour, label=label)
        axes.set_title(labels.EQUILIBRIUM.get(method, method))
        axes.set_xlabel("coverage of 95% intervals (%)")
        axes.grid(axis="y", lw=0.3)
    row[0].set_yticks(range(len(cases)), cases, size=8)
    row[0].set_ylim(len(cases) - 0.4, -0.6)
    labels.legend_above(figure, row[0], labels.sampling(experiments[0]), ncols=2)
    return figure


def _case(row: pd.Series) -> str:
    if np.isnan(row["J"]):
        parts = [literal(row["experiment"].removeprefix("coverage_")).replace("_", " ")]
    else:
        parts = [f"$J={row['J']:g}$, $h={row['h']:g}$"]
    if swept := row[labels.field_columns(row.index)].dropna().tolist():
        parts.append(labels.fields(swept))
    parts.append(f"$N={row['N']}$")
    if pd.notna(row.get("samples")):
        parts.append(f"$M={row['samples']:.0f}$")
    return ", ".join(parts)
