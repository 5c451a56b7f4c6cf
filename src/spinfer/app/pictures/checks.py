"""The fitted model set against the data."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from spinfer.app.pictures.lettering import Lettering
from spinfer.style import BLACK, GREY, NEGATIVE, POSITIVE, panels

_OBSERVED = "0.78"
_SCATTERS = {
    "rates": "Rates of units",
    "lagged": "Lagged correlations",
    "triplets": "Correlations of triplets",
}


def statistics(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """How many units are up together, and each other statistic, in the data and in the model."""
    scatters = [name for name in _SCATTERS if len(tables.get(name, ()))]
    figure, [[first, *others]] = panels(1, 1 + len(scatters), 2.6 if len(scatters) > 1 else 3.2)
    _units_up(first, tables["units_up"])
    for axes, name in zip(others, scatters, strict=True):
        observed, fitted = tables[name]["observed"], tables[name]["fitted"]
        many = len(observed) > 500
        size, alpha = (2, 0.4) if many else (10, 0.8)
        axes.scatter(observed, fitted, size, BLACK, linewidths=0, alpha=alpha, rasterized=many)
        _diagonal(axes, observed, fitted)
        axes.set(xlabel="Observed", ylabel="Model")
        axes.set_title(_SCATTERS[name], fontsize=9)
    return figure


def _units_up(axes: Axes, shares: pd.DataFrame) -> None:
    first, last = np.flatnonzero(shares[["observed", "fitted"]].max(axis=1) > 0)[[0, -1]]
    shares = shares.iloc[first : last + 1]
    count, observed = shares["count"], shares["observed"]
    axes.bar(count, observed, 0.9 if len(count) < 40 else 1, color=_OBSERVED, label="observed")
    axes.plot(count, shares["fitted"], "o-", color=BLACK, markersize=2.5, label="model")
    if "independent" in shares:
        axes.plot(count, shares["independent"], "--", color=GREY, label="independent")
    seen = observed[observed > 0]
    if seen.max() > 30 * seen.median():  # as with spikes, where the tail matters
        axes.set(yscale="log", ylim=(seen.min() / 3, 1))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel="Units up together", ylabel="Share of rows")
    tight = {"handlelength": 1.2, "columnspacing": 0.8, "borderpad": 0}
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, fontsize=8, **tight)


def _diagonal(axes: Axes, x: pd.Series, y: pd.Series) -> None:
    ends = min(x.min(), y.min()), max(x.max(), y.max())
    axes.plot(ends, ends, color=GREY, linewidth=0.7, label="perfect")


def held_out(scores: pd.DataFrame, calibration: pd.DataFrame, label: Lettering) -> Figure:
    """Whether the predicted probabilities come true, and what the couplings gain for each unit."""
    figure, [[left, right]] = panels(1, 2, 3.2)
    figure.suptitle("Predictions for held-out steps")
    calibration = calibration[(calibration["se"] < 0.1) | (calibration["se"].min() >= 0.1)]
    predicted, observed, error = (calibration[name] for name in ("predicted", "observed", "se"))
    bars = np.minimum(2 * error, observed), np.minimum(2 * error, 1 - observed)
    left.errorbar(
        predicted, observed, bars, fmt="o", color=BLACK, label="model, ± 2 standard errors"
    )
    _diagonal(left, predicted, observed)
    left.set(xlabel="Predicted probability of up", ylabel="Observed share up")
    left.legend(loc="upper left")

    gain = scores["gain"]
    positions = np.arange(1, len(gain) + 1)
    colours = np.where(gain > 0, POSITIVE, NEGATIVE)
    right.bar(positions, gain, 0.8 if len(gain) <= 100 else 1, color=colours)
    right.axhline(0, color=GREY, linewidth=0.7)
    right.set(xlabel="Unit", ylabel="Gain over own past (bits a step)")
    if len(gain) <= 20:
        labels = [label(name) for name in scores["unit"]]
        turn = 90 if max(map(len, labels)) * len(labels) > 24 else 0
        right.set_xticks(positions, labels, rotation=turn, fontsize=8)
    else:
        right.set_xlabel("Unit, in the order of held_out.csv")
    return figure


def distribution(shares: pd.DataFrame, label: Lettering) -> Figure:
    """Each group's observed histogram of m, under the fitted model's."""
    groups = shares.groupby("group", sort=False)
    columns = min(len(groups), 2 if len(groups) in (2, 4) else 3)
    rows = math.ceil(len(groups) / columns)
    figure, grid = panels(rows, columns, 0.8 + 2.2 * rows)
    for axes, (name, part) in zip(grid.flat, groups, strict=False):
        width = min(part["m"].iloc[1] - part["m"].iloc[0], 0.4)
        axes.bar(part["m"], part["observed"], 0.9 * width, color=_OBSERVED, label="observed")
        if part["fitted"].notna().all():
            axes.plot(part["m"], part["fitted"], "o-", color=BLACK, markersize=3, label="fitted")
        axes.set_xlabel("Magnetization $m$")
        axes.set_title(f"Group {label(str(name))}" if len(groups) > 1 else "")
    for axes in grid[:, 0]:
        axes.set_ylabel("Share of samples")
    for axes in grid.flat[len(groups) :]:
        axes.remove()
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def joint(shares: pd.DataFrame, label: Lettering) -> Figure:
    """The observed and the fitted distribution of two groups' magnetizations, side by side."""
    kinds = [kind for kind in ("observed", "fitted") if shares[kind].notna().all()]
    figure, [row] = panels(1, len(kinds), 3.3, sharey=True)
    x, y = (label(str(shares[side].iloc[0])) for side in ("group_x", "group_y"))
    norm = PowerNorm(0.5, 0, shares[kinds].to_numpy().max())
    for axes, kind in zip(row, kinds, strict=True):
        grid = shares.pivot(index="m_y", columns="m_x", values=kind)
        mesh = axes.pcolormesh(grid.columns, grid.index, grid, norm=norm, cmap="Greys")
        mesh.set_rasterized(True)
        axes.set(xlim=np.clip(axes.get_xlim(), -1, 1), ylim=np.clip(axes.get_ylim(), -1, 1))
        axes.set(title=kind.capitalize(), xlabel=f"$m$ of group {x}")
    row[0].set_ylabel(f"$m$ of group {y}")
    figure.colorbar(mesh, ax=row, label="Share of samples")
    return figure
