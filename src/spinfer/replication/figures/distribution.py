"""The exact distribution of one magnetization, or of two."""

from itertools import cycle, pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from spinfer.replication.figures.labels import field_columns, fields, model_parameters
from spinfer.style import COLOURS, COLUMN, GREY, PAGE, RED

_DASHES = ("--", "-.", "-", ":")
_BREAK: dict[str, Any] = {"marker": [(-1, -2), (1, 2)], "ms": 8, "mew": 0.7, "ls": ""}
_DECADES = 4  # of probability, below the highest


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    if "m2" in table:
        cases = table.groupby(["N", *field_columns(table)], sort=False)
        figure = Figure(figsize=(PAGE, 3.3 * len(cases)))
        for row, ((N, *h), case) in enumerate(cases):
            surface = figure.add_subplot(len(cases), 2, 2 * row + 1, projection="3d")
            plane = figure.add_subplot(len(cases), 2, 2 * row + 2)
            _joint(surface, plane, case)
            if len(cases) > 1:
                plane.set_title(fields(h) if h else f"$N = {N}$")
    else:
        figure = _curves(table)
    figure.suptitle(",  ".join(model_parameters(experiments[0])))
    return figure


def _curves(table: pd.DataFrame) -> Figure:
    swept = next((name for name in ("J", "h") if table[name].nunique() > 1), "N")
    curves = table.groupby(swept, sort=False)
    seen = table["probability"] > 1e-3 * curves["probability"].transform("max")
    windows = _windows(np.unique(table.loc[seen, "m1"]), step=2 / table["N"].min())
    figure = Figure(figsize=(COLUMN, 3.2))
    row = figure.subplots(1, len(windows), sharey=True, squeeze=False)[0]
    for axes, window in zip(row, windows, strict=True):
        for (value, curve), colour, dashes in zip(curves, cycle(COLOURS), cycle(_DASHES)):
            N = curve["N"].iloc[0]
            m, density = np.linspace(-1, 1, N + 1), np.zeros(N + 1)
            density[_index(m, curve["m1"])] = curve["probability"] * N / 2
            axes.plot(m, density, dashes, color=colour, label=f"${swept}={value:g}$")
        for place, state in enumerate(table["state1"].unique()):
            axes.axvline(state, color=GREY, lw=0.6, zorder=0, label="" if place else "$m^*$, Eq. 4")
        axes.set(xlim=window, xlabel="magnetization $m$")
    row[0].set(ylabel="probability density", ylim=(0, None))
    for left, right in pairwise(row):  # the axis is broken where nothing happens
        right.spines["left"].set_visible(False)
        right.tick_params(left=False)
        for axes, edge in ((left, 1), (right, 0)):
            axes.plot(edge, 0, "k", transform=axes.transAxes, clip_on=False, **_BREAK)
    handles = row[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=4, columnspacing=1)
    return figure


def _windows(m: np.ndarray, step: float) -> list[tuple[float, float]]:
    """The ranges of m worth drawing: one, or one for each peak if they are far apart."""
    is_wide_gap = np.diff(m) > max(0.8, 3 * step)
    parts = np.split(m, np.flatnonzero(is_wide_gap) + 1)
    half = 0.54 * max(map(np.ptp, parts)) or 0.1  # all are as wide as the widest, with a margin
    centres = [(part[0] + part[-1]) / 2 for part in parts]
    return [(centre - half, centre + half) for centre in centres]


def _joint(surface: Any, plane: Axes, table: pd.DataFrame) -> None:
    m1, m2 = (_lattice(table[name]) for name in ("m1", "m2"))
    P = np.zeros((len(m2), len(m1)))
    P[_index(m2, table["m2"]), _index(m1, table["m1"])] = table["probability"]
    norm = LogNorm(P.max() / 10**_DECADES, P.max())
    shown = np.ma.masked_less(P, norm.vmin or 0)
    image = plane.pcolormesh(m1, m2, shown, norm=norm, cmap="viridis_r", rasterized=True)
    plane.figure.colorbar(image, ax=plane, label="$P(m_1, m_2)$", shrink=0.85)
    for (a, b), weight in table.groupby(["state1", "state2"])["probability"].sum().items():
        plane.annotate(
            f"({a:.3f}, {b:.3f})\nweight {weight:.3f}".replace("-", "−"),
            (a, b),
            (a - 0.35 * np.sign(a), b - 0.5 * np.sign(b)),
            ha="center",
            va="center",
            size=8,
            arrowprops={"arrowstyle": "-", "color": RED, "linewidth": 0.7, "shrinkB": 0},
        )
    ticks = {"xticks": [-1, 0, 1], "yticks": [-1, 0, 1], "xlabel": "$m_1$", "ylabel": "$m_2$"}
    plane.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), aspect="equal", **ticks)

    # A peak can be narrower than the mesh, so each cell takes its highest point.
    columns, rows = (np.arange(0, len(axis), max(len(axis) // 90, 1)) for axis in (m1, m2))
    tops_of_rows = np.maximum.reduceat(P, rows, axis=0)
    tops = np.maximum.reduceat(tops_of_rows, columns, axis=1) / P.max()
    mesh = np.meshgrid(m1[columns], m2[rows])
    options = {"rstride": 1, "cstride": 1, "linewidth": 0, "antialiased": False}
    colours = colormaps["viridis_r"].with_extremes(under="#E3E8EC")
    surface.plot_surface(*mesh, tops, cmap=colours, vmin=0.004, rasterized=True, **options)
    surface.set(zticks=[0, 0.5, 1], zlabel=r"$P / P_{\max}$", **ticks)
    surface.view_init(24, -68)
    surface.set_box_aspect(None, zoom=0.92)


def _lattice(values: pd.Series) -> np.ndarray:
    step = np.diff(np.unique(values)).min(initial=2)
    return np.linspace(-1, 1, round(2 / step) + 1)


def _index(lattice: np.ndarray, values: pd.Series) -> np.ndarray:
    return np.rint((values.to_numpy() + 1) / 2 * (len(lattice) - 1)).astype(int)
