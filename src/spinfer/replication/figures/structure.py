"""How many of the links, and how much of the groups, are recovered from M samples."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from spinfer.replication.figures.labels import legend_above, marks
from spinfer.style import GREY, PAGE, literal


def draw(*tables: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    figure = Figure(figsize=(PAGE, 0.3 + 2.4 * len(tables)))
    parts = figure.subfigures(len(tables), 1, squeeze=False)[:, 0]
    painters = (_links, _groups)  # the table of groups is optional
    for part, paint, table, experiment in zip(parts, painters, tables, experiments, strict=False):
        row, title = paint(part, table)
        title += f"; mean $\\pm$ standard error of {experiment['repeats']} repeats"
        legend_above(part, row[0], title, ncols=5)
    return figure


def _links(part: Any, table: pd.DataFrame) -> tuple[Any, str]:
    row = part.subplots(1, 3)
    _curves(row[0], table, 100 * table["found"] / table["links"], "true links found (%)")
    _curves(row[1], table, table["false"], "false links")
    _curves(row[2], table, table["rmse"], r"RMSE of $\hat J$ / mean $|J|$")
    row[0].set_ylim(-4, 104)
    row[2].set_yscale("log")
    row[2].yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    row[2].yaxis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())
    first = table.iloc[0]
    size = f"$N = {first['N']}$, {first['links']} of {first['pairs']} pairs linked"
    return row, f"Links: {literal(first['couplings'])} couplings, {size}"


def _groups(part: Any, table: pd.DataFrame) -> tuple[Any, str]:
    row, first = part.subplots(1, 2), table.iloc[0]
    _curves(row[0], table, 100 * table["placed"], "units in the right group (%)")
    _curves(row[1], table, table["k"], "groups found")
    row[0].set_ylim(0, 104)
    row[1].axhline(first["true_k"], color=GREY, lw=0.7, ls=":", zorder=0)
    row[1].set_yticks(range(max(table["k"].max(), first["true_k"]) + 2))
    return row, f"Groups: $N = {first['N']}$ in {first['true_k']} groups"


def _curves(axes: Axes, table: pd.DataFrame, values: pd.Series, label: str) -> None:
    methods = marks(table["method"].unique())
    for order, (method, (name, colour, marker)) in enumerate(methods.items()):
        at = values[table["method"] == method].groupby(table["samples"])
        # Side by side, as methods that agree would hide each other.
        M = at.mean().index * 1.07 ** (order - (len(methods) - 1) / 2)
        axes.errorbar(M, at.mean(), at.sem(), color=colour, marker=marker, lw=0.9, label=name)
    axes.set(xscale="log", xlabel="samples $M$", ylabel=label)
    axes.xaxis.set_minor_formatter(NullFormatter())
