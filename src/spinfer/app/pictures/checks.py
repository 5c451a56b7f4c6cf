"""The fitted model set against the data."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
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
    shares = tables["units_up"]
    seen = shares[["observed", "fitted"]].max(axis=1) > 0
    shares = shares[seen.cummax() & seen[::-1].cummax()[::-1]]
    first.bar(
        shares["count"],
        shares["observed"],
        0.9 if len(shares) < 40 else 1,
        color=_OBSERVED,
        label="observed",
    )
    first.plot(shares["count"], shares["fitted"], "o-", color=BLACK, markersize=2.5, label="model")
    if "independent" in shares:
        first.plot(shares["count"], shares["independent"], "--", color=GREY, label="independent")
    observed = shares["observed"][shares["observed"] > 0]
    if observed.max() > 30 * observed.median():  # as with spikes, where the tail matters
        first.set_yscale("log")
        first.set_ylim(observed.min() / 3, 1)
    first.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    first.set(xlabel="Units up together", ylabel="Share of rows")
    first.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=3,
        fontsize=8,
        handlelength=1.2,
        columnspacing=0.8,
        borderpad=0,
    )
    for axes, name in zip(others, scatters, strict=True):
        table, many = tables[name], len(tables[name]) > 500
        axes.scatter(
            table["observed"],
            table["fitted"],
            2 if many else 10,
            BLACK,
            linewidths=0,
            alpha=0.4 if many else 0.8,
            rasterized=many,
        )
        ends = (
            table[["observed", "fitted"]].min(axis=None),
            table[["observed", "fitted"]].max(axis=None),
        )
        axes.plot(ends, ends, color=GREY, linewidth=0.7)
        axes.set(xlabel="Observed", ylabel="Model")
        axes.set_title(_SCATTERS[name], fontsize=9)
    return figure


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
    ends = min(predicted.min(), observed.min()), max(predicted.max(), observed.max())
    left.plot(ends, ends, color=GREY, linewidth=0.7, label="perfect")
    left.set(xlabel="Predicted probability of up", ylabel="Observed share up")
    left.legend(loc="upper left")

    gain = scores["gain"]
    positions = np.arange(1, len(gain) + 1)
    right.bar(
        positions,
        gain,
        0.8 if len(gain) <= 100 else 1,
        color=np.where(gain > 0, POSITIVE, NEGATIVE),
    )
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
        axes.set(
            xlabel="Magnetization $m$", title=f"Group {label(str(name))}" if len(groups) > 1 else ""
        )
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
    norm = PowerNorm(0.5, 0, shares[kinds].to_numpy().max())
    for axes, kind in zip(row, kinds, strict=True):
        grid = shares.pivot(index="m_y", columns="m_x", values=kind)
        mesh = axes.pcolormesh(grid.columns, grid.index, grid, norm=norm, cmap="Greys")
        mesh.set_rasterized(True)
        axes.set(xlim=np.clip(axes.get_xlim(), -1, 1), ylim=np.clip(axes.get_ylim(), -1, 1))
        axes.set(
            title=kind.capitalize(), xlabel=f"$m$ of group {label(str(shares['group_x'].iloc[0]))}"
        )
    row[0].set_ylabel(f"$m$ of group {label(str(shares['group_y'].iloc[0]))}")
    figure.colorbar(mesh, ax=row, label="Share of samples")
    return figure
