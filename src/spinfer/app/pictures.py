"""Pictures of a fit to a user's data."""

import math
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from spinfer.app.style import BLUE, DIVERGING, GREY, RED, SKY, literal, panels, style

_MOST_LABELS = 60
_LONGEST_LABEL = 24


def save(model: str, tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    """Draw what the tables allow, as PNG and PDF."""
    with style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables have the name in full
        for name, figure in _figures(model, tables):
            figure.savefig(folder / f"{name}.png", dpi=200)
            figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})


def _figures(model: str, tables: Mapping[str, pd.DataFrame]) -> Iterator[tuple[str, Figure]]:
    if model == "kinetic":
        yield "couplings", couplings(tables["parameters"])
    if "held_out" in tables:
        yield "held_out", held_out(tables["held_out"], tables["calibration"])
    if "distribution" in tables:
        yield "distribution", distribution(tables["distribution"])
    if "joint" in tables:
        yield "joint", joint(tables["joint"])


def couplings(parameters: pd.DataFrame) -> Figure:
    """The matrix J, with the colours scaled to the couplings between different units."""
    names = parameters.loc[parameters["parameter"] == "h", "target"].tolist()
    n = len(names)
    J = parameters.loc[parameters["parameter"] == "J", "estimate"].to_numpy(float).reshape(n, n)
    between = np.abs(J[np.isfinite(J) & (~np.eye(n, dtype=bool) | (n == 1))])
    limit = np.quantile(between[between > 0], 0.995, method="higher") if between.any() else 1
    above, below = bool((limit < J).any()), bool((-limit > J).any())

    figure, [[axes]] = panels(1, 1, 3.7)
    if n > 20:
        figure.set_size_inches(7, 6.2)
    colours = colormaps[DIVERGING].with_extremes(bad=GREY)
    image = axes.imshow(J, cmap=colours, vmin=-limit, vmax=limit)
    extend = ("neither", "max", "min", "both")[above + 2 * below]
    figure.colorbar(image, label="Coupling $J$", extend=extend, shrink=0.8)
    ticks = range(0, n, math.ceil(n / _MOST_LABELS))
    labels, size = [_label(names[i]) for i in ticks], 9 if n <= 20 else 6.5
    turn = 90 if max(map(len, labels)) > 2 else 0
    axes.set_xticks(ticks, labels, rotation=turn, fontsize=size)
    axes.set_yticks(ticks, labels, fontsize=size)
    axes.set(xlabel="Source, at one step", ylabel="Target, at the next step")
    axes.spines[:].set_visible(True)
    if np.isnan(J).any():
        axes.set_title("Grey: no estimate")
    return figure


def held_out(scores: pd.DataFrame, calibration: pd.DataFrame) -> Figure:
    """Whether the predicted probabilities come true, and what the couplings gain for each unit."""
    figure, [[left, right]] = panels(1, 2, 3.2)
    figure.suptitle("Predictions for held-out steps")
    left.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, label="perfect")
    predicted, observed, error = (calibration[name] for name in ("predicted", "observed", "se"))
    left.errorbar(predicted, observed, 2 * error, fmt="o", label="model, ± 2 standard errors")
    left.set_ylim(-0.05, 1.05)
    left.set(xlabel="Predicted probability of up", ylabel="Observed share up")
    left.legend(loc="upper left")

    gain = (scores["model"] - scores["independent"]) / math.log(2)
    positions = np.arange(1, len(gain) + 1)
    right.bar(positions, gain, 0.8 if len(gain) <= 100 else 1, color=np.where(gain > 0, BLUE, RED))
    right.axhline(0, color=GREY, linewidth=0.7)
    right.set(xlabel="Unit", ylabel="Gain over independent units (bits a step)")
    if len(gain) <= 20:
        labels = [_label(name) for name in scores["unit"]]
        right.set_xticks(positions, labels, rotation=90 if max(map(len, labels)) > 2 else 0)
    else:
        right.set_xlabel("Unit, in the order of the coupling matrix")
    return figure


def distribution(shares: pd.DataFrame) -> Figure:
    """Each group's observed histogram of m, under the fitted model's."""
    groups = shares.groupby("group", sort=False)
    columns = min(len(groups), 2 if len(groups) in (2, 4) else 3)
    rows = math.ceil(len(groups) / columns)
    figure, grid = panels(rows, columns, 0.8 + 2.2 * rows)
    for axes, (name, part) in zip(grid.flat, groups, strict=False):
        width = min(part["m"].iloc[1] - part["m"].iloc[0], 0.4)
        axes.bar(part["m"], part["observed"], 0.9 * width, color=SKY, label="observed")
        if part["fitted"].notna().all():
            axes.plot(part["m"], part["fitted"], "o-", color=RED, markersize=3, label="fitted")
        axes.set(xlabel="Magnetization $m$", title=_label(name) if len(groups) > 1 else "")
    for axes in grid[:, 0]:
        axes.set_ylabel("Share of samples")
    for axes in grid.flat[len(groups) :]:
        axes.remove()
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def joint(shares: pd.DataFrame) -> Figure:
    """The observed and the fitted distribution of two groups' magnetizations, side by side."""
    kinds = [kind for kind in ("observed", "fitted") if shares[kind].notna().all()]
    figure, [row] = panels(1, len(kinds), 3.3, sharey=True)
    norm = PowerNorm(0.5, 0, shares[kinds].to_numpy().max())
    for axes, kind in zip(row, kinds, strict=True):
        grid = shares.pivot(index="m_y", columns="m_x", values=kind)
        mesh = axes.pcolormesh(grid.columns, grid.index, grid, norm=norm, cmap="Blues")
        mesh.set_rasterized(True)
        axes.set(title=kind.capitalize(), xlabel=f"$m$ of {_label(shares['group_x'].iloc[0])}")
    row[0].set_ylabel(f"$m$ of {_label(shares['group_y'].iloc[0])}")
    figure.colorbar(mesh, ax=row, label="Share of samples")
    return figure


def _label(name: object) -> str:
    text = str(name)
    return literal(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")
