"""Estimates against the truth: a row for each parameter, a column for each method."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from spinfer.replication.figures import labels
from spinfer.style import BLUE, RED, SKY, panels


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    [experiment] = experiments
    methods, parameters = table["method"].unique(), table["parameter"].unique()
    table, x, x_label = _x_axis(table)
    height = 1.2 + 1.55 * len(parameters)
    figure, grid = panels(len(parameters), len(methods), height, sharex=True, sharey="row")
    for row, parameter in zip(grid, parameters, strict=True):
        for axes, method in zip(row, methods, strict=True):
            rows = table[(table["parameter"] == parameter) & (table["method"] == method)]
            _estimates(axes, rows.sort_values(x), x)
        row[0].set_ylabel(rf"$\hat {labels.as_math(parameter)}$")
    for top, bottom, method in zip(grid[0], grid[-1], methods, strict=True):
        top.set_title(labels.EQUILIBRIUM.get(method, method))
        bottom.set_xlabel(x_label)
        _x_ticks(bottom, table, x)
    title = f"{',  '.join(labels.model_parameters(experiment))}\n{labels.sampling(experiment)}"
    tight = {"columnspacing": 1, "handlelength": 1.2, "handletextpad": 0.5}
    legend = labels.legend_above(figure, grid[0, 0], title, ncols=3, **tight)
    legend.get_title().set_multialignment("center")
    return figure


def _estimates(axes: Axes, rows: pd.DataFrame, x: str) -> None:
    if rows["true"].nunique() == 1:
        axes.axhline(rows["true"].iloc[0], color=RED, label="true value")
    else:
        axes.plot(rows[x], rows["true"], color=RED, label="true value")
    if "exact" in rows and rows["exact"].notna().any():
        label = r"exact, $M \to \infty$"
        axes.plot(rows[x], rows["exact"], color=SKY, lw=2.5, zorder=1, label=label)
    label = "mean $\\pm$ standard deviation"
    axes.errorbar(rows[x], rows["mean"], rows["std"], fmt="o", c=BLUE, lw=0.9, label=label)
    if failed := (rows["repeats"] - rows["estimated"]).sum():
        note = f"{failed} of {rows['repeats'].sum()} fits had no estimate"
        axes.text(0.98, 0.97, note, transform=axes.transAxes, ha="right", va="top", size=8)


def _x_ticks(axes: Axes, table: pd.DataFrame, x: str) -> None:
    if x == "case":
        cases = table.drop_duplicates(x)
        ticks = [labels.fields(h) for h in cases[labels.field_columns(table)].to_numpy()]
        axes.set_xticks(cases[x], ticks, rotation=30, ha="right", size=8)
    if x in ("N", "samples") and table[x].max() > 20 * table[x].min():
        axes.set_xscale("log")
        axes.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        if table[x].max() < 100 * table[x].min():
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))


def _x_axis(table: pd.DataFrame) -> tuple[pd.DataFrame, str, str]:
    """The table, the column that is swept, and its label."""
    if columns := labels.field_columns(table):
        varying = [column for column in columns if table[column].nunique() > 1]
        if len(varying) == 1:
            return table, varying[0], f"true ${labels.as_math(varying[0])}$"
        if (table[columns].nunique(axis=1) == 1).all():
            return table, columns[0], "true $h$ of every group"
        return table.assign(case=table.groupby(columns, sort=False).ngroup()), "case", ""
    if "samples" in table:
        return table, "samples", "samples $M$"
    x = next((name for name in ("J", "h") if table[name].nunique() > 1), "N")
    return table, x, "number of spins $N$" if x == "N" else f"true ${x}$"
