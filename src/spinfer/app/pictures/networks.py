"""The links as a drawing, and each link's course over the lags."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from spinfer.app.analysis import FittedPart
from spinfer.app.pictures.lettering import Lettering
from spinfer.app.pictures.matrices import RATE, ordering
from spinfer.app.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PAGE,
    PURPLE,
    RED,
    SKY,
    YELLOW,
    panels,
)
from spinfer.core.network import FALSE_DISCOVERY_RATE
from spinfer.core.result import Z95

_FEW, _MOST_UNITS, _MOST_LINKS, _MOST_PROFILES = 24, 100, 150, 12
_GROUP_COLOURS = (BLACK, GREEN, ORANGE, PURPLE, SKY, YELLOW, GREY)


def _found(links: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The significant links or, without tests, all couplings; the strongest first."""
    if links["q"].notna().any():
        found, what = links[links["q"] < FALSE_DISCOVERY_RATE], f"links with {RATE}"
    else:
        found, what = links[links["estimate"].abs() > 0], "couplings, which are untested"
    return found.sort_values("estimate", key=abs, ascending=False), what


def _title(shown: int, total: int, what: str) -> str:
    if not total:
        return f"No {what}"
    return (
        f"All {what} ({total})" if shown == total else f"The {shown} strongest of {total:,} {what}"
    )


def network(part: FittedPart, label: Lettering) -> Figure:
    """The units on a circle, where no name hides another, with the links across it."""
    pairs = part.network.pairs()
    found, what = _found(part.tables["links"].assign(estimate=part.J[pairs.target, pairs.source]))
    links = found.head(_MOST_LINKS)
    units = [part.unit_names[i] for i in ordering(part)]
    if len(units) > (_FEW if len(links) else _MOST_UNITS):  # then only those with a link
        linked = set(pd.unique(links[["target", "source"]].to_numpy().ravel())[:_MOST_UNITS])
        links = links[links["target"].isin(linked) & links["source"].isin(linked)]
        linked = {*links["target"], *links["source"]}
        units = [unit for unit in units if unit in linked]
    angles = 90 - 360 * (np.arange(len(units)) + 0.5) / max(len(units), 1)
    points = np.c_[np.cos(np.radians(angles)), np.sin(np.radians(angles))]
    place, few = dict(zip(units, points, strict=True)), len(units) <= _FEW

    figure, [[axes]] = panels(1, 1, 4.5)
    longest = max((len(label(unit)) for unit in units), default=0)
    radial = len(units) > 12 and longest > 3
    if not few or (radial and longest > 10):
        figure.set_size_inches(PAGE, PAGE)
    strongest = links["estimate"].abs().max()
    for target, source, J in links[["target", "source", "estimate"]][::-1].to_numpy():
        start, end, share = place[source], place[target], abs(J) / strongest
        inwards = np.sign(start[0] * end[1] - start[1] * end[0])
        # The two links of a pair bend by different amounts, so that both show.
        bend = -inwards * 0.4 * (1 - np.hypot(*(end - start)) / 2) + (0.08 if part.directed else 0)
        arrow = FancyArrowPatch(
            start,
            end,
            arrowstyle="-|>" if part.directed else "-",
            connectionstyle=f"arc3,rad={bend}",
            mutation_scale=8 + 6 * share,
            shrinkA=3,
            shrinkB=4,
            linewidth=0.4 + 2.2 * share,
            alpha=0.35 + 0.6 * share,
            color=RED if J > 0 else BLUE,
        )
        axes.add_patch(arrow)

    group_of = dict(zip(part.unit_names, part.groups or [], strict=False))
    colours = dict(zip(dict.fromkeys(group_of.values()), _GROUP_COLOURS, strict=False))
    fills = [colours.get(group_of.get(unit, ""), GREY) for unit in units]
    axes.scatter(*points.T, 30 if few else 12, fills or None, zorder=3)
    for unit, point, angle in zip(units, points, angles, strict=True):
        right = point[0] >= 0
        side = "center" if abs(point[0]) < 0.2 and not radial else "left" if right else "right"
        turn = (angle if right else angle + 180) if radial else 0
        lettering = {"va": "center", "rotation_mode": "anchor", "fontsize": 9 if few else 6.5}
        axes.text(*1.09 * point, label(unit), ha=side, rotation=turn, **lettering)
    axes.set_aspect("equal")
    axes.set_axis_off()
    keys = [Line2D([], [], color=RED, label="$J > 0$"), Line2D([], [], color=BLUE, label="$J < 0$")]
    keys += [Line2D([], [], marker="o", ls="", color=c, label=label(g)) for g, c in colours.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=min(len(keys), 4))
    widths = f"\nWidth: $|J|$, up to {strongest:.2g}" if len(links) else ""
    if 0 < len(units) < len(part.unit_names):
        widths += f". Not shown: {len(part.unit_names) - len(units)} other units"
    figure.suptitle(_title(len(links), len(found), what) + widths)
    # The layout would measure the names before it shrinks the circle, so leave room for them here.
    radius, name = (figure.get_figheight() - 1.2) / 2, longest * (9 if few else 6.5) * 0.62 / 72
    reach = 1.15 * name / max(radius - name, radius / 3)
    for text in axes.texts:
        text.set_in_layout(False)
    tall = 1.15 + (reach if radial else 0)
    axes.set(xlim=(-1.15 - reach, 1.15 + reach), ylim=(-tall, tall))
    return figure


def delays(part: FittedPart, label: Lettering) -> Figure:
    """The coupling at each lag, for the links that are surest or, without tests, strongest."""
    assert part.network
    links, pairs = part.tables["links"], part.network.pairs()
    found, what = _found(links)
    ranked = links.assign(size=-np.abs(pairs.couplings).max(axis=1))
    shown = ranked.loc[found.index if len(found) else links.index].sort_values(["p", "size"])
    shown = shown.head(_MOST_PROFILES)
    columns = min(len(shown), 3)
    rows = math.ceil(len(shown) / columns)
    figure, grid = panels(rows, columns, 1.1 + 1.4 * rows, sharey=True)
    lags = np.arange(1, pairs.couplings.shape[1] + 1)
    for axes, (i, link) in zip(grid.flat, shown.iterrows(), strict=False):
        errors = Z95 * np.sqrt(np.diagonal(pairs.covariance[i]))
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.errorbar(lags, pairs.couplings[i], errors, fmt="o-", markersize=3)
        axes.set_title(f"{label(link['source'])} → {label(link['target'])}", fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    for axes in grid.flat[len(shown) - columns : len(shown)]:
        axes.set_xlabel("Lag, in steps")
    for axes in grid[:, 0]:
        axes.set_ylabel("Coupling $J$")
    for axes in grid.flat[len(shown) :]:
        axes.remove()
    title = _title(len(shown), len(found), what)
    if not len(found):
        title += "; these pairs come closest"
    figure.suptitle(title + ("\nBars: 95% intervals" if links["se"].notna().any() else ""))
    return figure
