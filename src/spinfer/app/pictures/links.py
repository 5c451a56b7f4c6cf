"""The network, each unit's centrality, and each link's course over the lags."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import MaxNLocator

from spinfer import plot
from spinfer.app.analysis import Findings
from spinfer.app.pictures.lettering import Lettering
from spinfer.core.network import FALSE_DISCOVERY_RATE, Network
from spinfer.core.result import Z95
from spinfer.plot.networks import MOST_LINKS
from spinfer.style import BLACK, COLUMN, GREY, NEGATIVE, PAGE, POSITIVE, panels

RATE = f"$q$ < {FALSE_DISCOVERY_RATE:g}"
_MEASURES = {
    "strength": "Strength",
    "expected_influence": "Expected\ninfluence",
    "predictability": "Predictability\n(bits)",
}
_MOST_IN_A_COLUMN, _MOST_RANKED, _MOST_PROFILES = 12, 60, 12


def network(findings: Findings, fit: Network, label: Lettering) -> Figure:
    """The parts share their layout and their scale."""
    width = COLUMN if len(fit.names) <= _MOST_IN_A_COLUMN else PAGE
    figure = Figure(figsize=(width, width))
    figure.set_layout_engine("none")
    axes = plot.network(
        fit,
        figure.add_axes((0, 0, 1, 1)),
        groups=findings.groups,
        positions=findings.places,
        largest=findings.largest,
        label=label,
    )
    # The figure grows by its keys, which an automatic layout would take from the drawing.
    drawing = axes.get_position().height * width
    heights = [key.get_window_extent().height / figure.dpi for key in axes.findobj(Legend)]
    above, below = heights[0] + 0.45, sum(heights[1:]) + 0.25
    height = above + drawing + below
    figure.set_figheight(height)
    axes.set_position((0, below / height, 1, drawing / height))
    figure.suptitle(_title(fit, MOST_LINKS, "strongest"), y=1 - 0.08 / height)
    return figure


def _title(fit: Network, most: int, best: str) -> str:
    total = len(fit.found())
    what = f"links with {RATE}" if np.isfinite(fit.pairs().p).any() else "couplings, untested"
    if not total:
        return f"No {what}"
    if total <= most:
        return f"All {what} ({total:,})"
    return f"The {most:,} {best} of {total:,} {what}"


def centrality(table: pd.DataFrame, label: Lettering) -> Figure:
    """A panel for each measure, with the strongest units on top."""
    measures = [name for name in table.columns[1:] if f"{name}_low" in table]
    order = table[[name for name in measures if name.endswith("strength")]].sum(axis=1)
    shown = table.loc[order.nlargest(_MOST_RANKED).index]
    rows = np.arange(len(shown))
    figure, [panel] = panels(1, len(measures), 1.3 + 0.135 * len(shown), sharey=True)
    for axes, name in zip(panel, measures, strict=True):
        axes.axvline(0, color=GREY, linewidth=0.5)
        axes.hlines(rows, shown[f"{name}_low"], shown[f"{name}_high"], color="0.65", linewidth=1)
        axes.plot(shown[name], rows, "o", color=BLACK, markersize=3)
        side, measure = name.split("_", 1) if name.startswith(("in_", "out_")) else ("", name)
        title = _MEASURES[measure] + (f", {side}" if side else "")
        axes.set_xlabel(title, fontsize=9, linespacing=1)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.tick_params(labelsize=8)
    panel[0].set_yticks(rows, list(map(label, shown["unit"])))
    panel[0].set_ylim(len(shown) - 0.4, -0.6)
    some = f"The {len(shown)} strongest of {len(table):,} units" if len(shown) < len(table) else ""
    bars = ", with 95% intervals" if shown.filter(like="_low").count().any() else ""
    figure.suptitle((some or "Each unit's centrality") + bars)
    return figure


def delays(fit: Network, step: float, unit: str, label: Lettering) -> Figure:
    """The coupling at each lag, for the links that are surest or, without tests, strongest."""
    pairs, found = fit.pairs(), fit.found()
    shown = (found if len(found) else fit.links().sort_values("p")).head(_MOST_PROFILES)
    columns = min(len(shown), 3)
    rows = math.ceil(len(shown) / columns)
    figure, grid = panels(rows, columns, 1.1 + 1.4 * rows, sharey=True)
    lags = step * np.arange(1, pairs.couplings.shape[1] + 1)
    for axes, (i, link) in zip(grid.flat, shown.iterrows(), strict=False):
        J, errors = pairs.couplings[i], Z95 * np.sqrt(np.diagonal(pairs.covariance[i]))
        colour = POSITIVE if J[np.abs(J).argmax()] > 0 else NEGATIVE
        colour = colour if len(found) else "0.7"
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.errorbar(lags, J, errors, fmt="o-", markersize=3, color=colour)
        axes.set_title(f"{label(link['source'])} → {label(link['target'])}", fontsize=9)
        axes.set_xticks(lags[:: math.ceil(len(lags) / 6)])
    for axes in grid.flat[len(shown) - columns : len(shown)]:
        axes.set_xlabel(f"Delay ({unit})")
    for axes in grid[:, 0]:
        axes.set_ylabel("Coupling $J$")
    for axes in grid.flat[len(shown) :]:
        axes.remove()
    title = _title(fit, _MOST_PROFILES, "clearest")
    if not len(found):
        title += "; these pairs come closest"
    figure.suptitle(title + ("\nBars: 95% intervals" if shown["se"].notna().any() else ""))
    return figure
