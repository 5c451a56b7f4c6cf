"""The exact distribution of one magnetization, or of two."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from spinfer.figures.labels import model_parameters
from spinfer.figures.style import COLOURS, GREY, PAGE, RED, panels

_DASHES = ("--", "-.", "-", ":")
_DECADES = 4  # of probability, below the highest


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    if "m2" in table:
        sizes = table["N"].unique()
        figure = Figure(figsize=(PAGE, 3.3 * len(sizes)))
        for row, N in enumerate(sizes):
            surface = figure.add_subplot(len(sizes), 2, 2 * row + 1, projection="3d")
            _joint(surface, figure.add_subplot(len(sizes), 2, 2 * row + 2), table[table["N"] == N])
    else:
        figure, axes = panels(1, 1, 3.1)
        _curves(axes[0, 0], table)
    figure.suptitle(",  ".join(model_parameters(experiments[0])))
    return figure


def _curves(axes: Axes, table: pd.DataFrame) -> None:
    swept = next((name for name in ("J", "h") if table[name].nunique() > 1), "N")
    curves = table.groupby(swept, sort=False)
    seen, top = table[table["probability"] > 1e-4 * curves["probability"].transform("max")], 0.0
    for (value, curve), colour, dashes in zip(curves, cycle(COLOURS), cycle(_DASHES)):
        N = curve["N"].iloc[0]
        density = np.zeros(N + 1)
        density[np.rint((curve["m1"] + 1) * N / 2).astype(int)] = curve["probability"] * N / 2
        axes.plot(
            np.linspace(-1, 1, N + 1), density, dashes, c=colour, label=f"${swept}={value:g}$"
        )
        top = max(top, density.max())
    for place, state in enumerate(table["state1"].unique()):
        label = None if place else "$m^*$, Eq. 4"
        axes.axvline(state, ymax=0.84, color=GREY, lw=0.6, zorder=0, label=label)
    low, high = seen["m1"].min(), seen["m1"].max()
    margin = 0.04 * (high - low) or 0.1
    axes.set(xlim=(max(low - margin, -1.02), min(high + margin, 1.02)), ylim=(0, 1.22 * top))
    axes.set(xlabel="magnetization $m$", ylabel="probability density")
    axes.legend(loc="upper center", ncols=4, columnspacing=0.8, handletextpad=0.4, borderaxespad=0)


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
    cuts = [np.arange(0, len(axis), max(len(axis) // 70, 1)) for axis in (m1, m2)]
    tops = np.maximum.reduceat(np.maximum.reduceat(P, cuts[1], 0), cuts[0], 1) / P.max()
    mesh = np.meshgrid(m1[cuts[0]], m2[cuts[1]])
    options = {"rstride": 1, "cstride": 1, "linewidth": 0, "antialiased": False}
    surface.plot_surface(*mesh, tops, cmap="viridis_r", vmin=-0.1, rasterized=True, **options)
    surface.set(zticks=[0, 0.5, 1], zlabel=r"$P / P_{\max}$", **ticks)
    surface.view_init(24, -68)
    surface.set_box_aspect(None, zoom=0.92)


def _lattice(values: pd.Series) -> np.ndarray:
    step = np.diff(np.unique(values)).min(initial=2)
    return np.linspace(-1, 1, round(2 / step) + 1)


def _index(lattice: np.ndarray, values: pd.Series) -> np.ndarray:
    return np.rint((values.to_numpy() + 1) / 2 * (len(lattice) - 1)).astype(int)
