"""Each method's error against the size of the sample, or against what else is swept."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from spinfer.replication.figures.labels import marks
from spinfer.style import literal, panels

# The columns that may vary, each with its words and symbol. The first that does is the x axis.
_AXES = {
    "strength": ("coupling strength", "g"),
    "field": ("field", "h"),
    "samples": ("samples", "M"),
    "T": ("steps", "T"),
    "N": ("number of spins", "N"),
}


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    experiment, methods = experiments[0], marks(table["method"].unique())
    present = [column for column in _AXES if column in table]
    varying = [column for column in present if table[column].nunique() > 1]
    if "steps_per_spin" in experiment and "N" in varying:  # T follows N
        varying.remove("N")
    x, *others = varying or ["T" if "T" in table else "samples"]
    cases = list(table.groupby(others)) if others else [((), table)]
    kinds = experiment["couplings"]
    figure, grid = panels(len(cases), len(kinds), 1.3 + 3 * len(cases))
    for row, (values, case) in zip(grid, cases, strict=True):
        at = [f"${_AXES[name][1]} = {value:g}$" for name, value in zip(others, values, strict=True)]
        for axes, kind in zip(row, kinds, strict=True):
            _curves(axes, case[case["couplings"] == kind], x, methods)
            network = literal(kind) if "." in kind else f"{kind.title()} couplings"
            axes.set_title(", ".join([network, *at]))
        row[0].set_ylabel(r"RMSE of $\hat J$ / mean $|J|$")
    keys = [Line2D([], [], label=name, color=c, marker=m) for name, c, m in methods.values()]
    fixed = [column for column in reversed(present) if column not in (x, *others)]
    is_wide = len(kinds) > 1
    title = _title(table, experiment, fixed, space=" " if is_wide else "\n")
    figure.legend(handles=keys, loc="outside upper center", ncols=5 if is_wide else 2, title=title)
    return figure


def _title(table: pd.DataFrame, experiment: dict[str, Any], fixed: list[str], space: str) -> str:
    values = {_AXES[column][1]: ", ".join(map(str, table[column].unique())) for column in fixed}
    if "field" not in table:
        values["h"] = f"{experiment['h']:g}"
    title = ", ".join(f"${symbol} = {value}$" for symbol, value in values.items())
    title += f";{space}mean $\\pm$ standard error of {experiment['repeats']} networks"
    if table["estimated"].min() < 1:
        title += f".{space}Hollow: some spins have no estimate"
    return title


def _curves(axes: Axes, table: pd.DataFrame, x: str, methods: dict[str, Any]) -> None:
    for method, rows in table.groupby("method", sort=False):
        _, colour, marker = methods[method]
        at = rows.groupby(x)
        mean, whole = at["rmse"].mean(), at["estimated"].min() == 1
        size = 11 if marker == "*" else 5  # lasso's star must show behind decimation
        style = {"color": colour, "marker": marker, "ms": size, "lw": 0.8, "mew": 0.7}
        axes.errorbar(mean.index, mean, at["rmse"].sem(), mfc="white", **style)
        axes.plot(mean.index[whole], mean[whole], ls="", zorder=3, **style)
    found = table.groupby("method")["estimated"].max()
    if failed := [methods[method][0] for method in found.index[found == 0]]:
        note = f"{', '.join(failed)}: no estimate"
        axes.text(0.04, 0.02, note, transform=axes.transAxes, size=8)
    axes.set_xlabel("{} ${}$".format(*_AXES[x]))
    if x not in ("strength", "field"):
        axes.set_xscale("log")
        axes.xaxis.set(minor_formatter=NullFormatter())
    if found.any():
        axes.set_yscale("log")
        if axes.get_ylim()[1] > 4 * axes.get_ylim()[0]:
            axes.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)))
        else:
            axes.set_yscale("linear")
        axes.yaxis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())
