"""The links as a drawing."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from spinfer.core.arrays import Array
from spinfer.core.network import Network
from spinfer.plot import layouts, scales
from spinfer.plot.routes import routes
from spinfer.plot.scales import SMALLEST_TYPE, Groups
from spinfer.style import NEGATIVE, POSITIVE, literal

if TYPE_CHECKING:
    import pandas as pd

# Neither blue nor red, which are the links'.
_FILLS = ("#F6CF71", "#9FD8B5", "#D3B8E6", "#CFCFCF", "#D9E58B", "#C9A98A", "#F7C8DC", "#8FC7C4")
_OUTLINE = "0.25"
MOST_LINKS = 3000  # more would only blacken a drawing
_MOST_NUMBERED = 400  # units, whose key then fills a page


def network(
    fit: Network,
    ax: Axes | None = None,
    *,
    groups: Groups = None,
    positions: Any = None,
    largest: float | None = None,
    label: Callable[[str], str] = literal,
) -> Axes:
    """Draw every unit, and the links that the fit found, as wide as their shrunken |J|.

    `groups` colours the units, and `positions` gives each its x and y. Units that would overlap
    are moved apart, with a line to their place. `largest` is the |J| of full width. Names that do
    not fit in the units give way to numbers, and a key.
    """
    ax, labels = scales.given_or_current(ax), scales.groups_of(scales.checked(fit), groups)
    largest, size = largest or scales.largest(fit), layouts.diameter(len(fit.names))
    if positions is None:
        positions = layouts.layout(fit, groups=labels)
    places = layouts.coordinates(fit, positions)
    points = layouts.apart(places, 1.1 * size)
    low, high = points.min(axis=0) - size, points.max(axis=0) + size
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
    scale = float(np.min(scales.room_on(ax) / (high - low)))  # points, in a unit of the data
    widest = min(size * scale / 5, 6)

    links = fit.found().assign(size=lambda t: t["weight"].abs())
    links = links.nlargest(MOST_LINKS, "size")[::-1]
    if len(links):
        _draw_links(ax, fit, links, points, size / 2, largest, widest, scale)
    fill_of = _fills(labels or [])
    fills = [fill_of[group] for group in labels] if labels else ["white"] * len(points)
    _draw_units(ax, places, points, size, fills)

    keys = _key_to_links(links["weight"].to_numpy(), largest, widest)
    keys += [_dot(label(group), fill) for group, fill in fill_of.items()]
    above = _legend(ax, keys, 9, loc="lower center", bbox_to_anchor=(0.5, 1))
    numbered = _name_units(ax, points, list(map(label, fit.names)), size * scale, labels)
    if numbered:
        ax.add_artist(above).set_clip_on(False)
        dots = [_dot(f"{n}  {label(fit.names[i])}", fills[i]) for n, i in enumerate(numbered, 1)]
        _legend(ax, dots, 6.2, loc="upper center", bbox_to_anchor=(0.5, 0), handlelength=0.6)
    return ax


def _strokes(weights: Array, largest: float, widest: float) -> tuple[Array, Array]:
    """The widths and colours of links. The weak ones fade toward white."""
    shares = np.minimum(np.abs(weights) / largest, 1)
    full = np.where(weights[:, None] > 0, to_rgb(POSITIVE), to_rgb(NEGATIVE))
    return 0.25 + widest * shares, 1 - (0.2 + 0.8 * shares)[:, None] * (1 - full)


def _draw_links(
    ax: Axes,
    fit: Network,
    links: pd.DataFrame,
    points: Array,
    radius: float,
    largest: float,
    widest: float,
    scale: float,
) -> None:
    place = dict(zip(fit.names, points @ [1, 1j], strict=True))  # complex, which turns easily
    start, end = (np.array([place[name] for name in links[side]]) for side in ("source", "target"))
    widths, colours = _strokes(links["weight"].to_numpy(), largest, widest)
    head = (3 + 1.6 * widths) / scale * fit.directed
    curves, heading = routes(start, end, points, radius, head)
    if fit.directed:
        base, wing = curves[:, -1], 0.42j * head * heading
        heads = _as_points(np.column_stack([base + head * heading, base + wing, base - wing]))
        ax.add_collection(PolyCollection(heads, facecolors=colours, zorder=2), autolim=False)
    lines = LineCollection(_as_points(curves), linewidths=widths, colors=colours, zorder=1)
    ax.add_collection(lines, autolim=False)


def _as_points(values: Array) -> Any:
    return np.stack([values.real, values.imag], axis=-1)


def _draw_units(ax: Axes, places: Array, points: Array, size: float, fills: list[Any]) -> None:
    moved = np.linalg.norm(places - points, axis=1) > size
    for place, point in zip(places[moved], points[moved], strict=True):
        ax.plot(*np.transpose([place, point]), ".-", color=_OUTLINE, lw=0.5, ms=2, zorder=2)
    where = {"offsets": points, "offset_transform": ax.transData}
    look = {"facecolors": fills, "edgecolors": _OUTLINE, "linewidths": 0.6, "zorder": 3}
    ax.add_collection(EllipseCollection(size, size, 0, units="xy", **where, **look), autolim=False)


def _name_units(
    ax: Axes, points: Array, names: list[str], room: float, groups: list[str] | None
) -> list[int]:
    """Write the names or, failing that, numbers. Return the units in the order of their numbers."""
    order = list(range(len(names)))
    numbers = [""] * len(names)
    if groups:
        order.sort(key=lambda unit: groups.index(groups[unit]))
    for number, unit in enumerate(order, 1):
        numbers[unit] = str(number)
    for texts in (names, numbers) if len(names) <= _MOST_NUMBERED else ():
        size = min(0.88 * room / _width(texts), 0.6 * room, 11)
        if size >= SMALLEST_TYPE + 0.5:
            for (x, y), text in zip(points, texts, strict=True):
                ax.text(x, y, text, ha="center", va="center_baseline", fontsize=size, zorder=4)
            return [] if texts is names else order
    return []


def _width(texts: Sequence[str]) -> float:
    """The width of the widest text, in ems."""
    measure, font = text_to_path.get_text_width_height_descent, FontProperties(size=1)
    return max(measure(text, font, ismath=False)[0] for text in texts)


def _fills(groups: list[str]) -> dict[str, Any]:
    names = list(dict.fromkeys(groups))
    if len(names) <= len(_FILLS):
        return dict(zip(names, _FILLS, strict=False))
    hues = colormaps["hsv"](np.arange(len(names)) / len(names))[:, :3]
    tints = np.resize([0.3, 0.65], len(names))[:, None]  # so that neighbouring hues differ more
    return dict(zip(names, map(tuple, 1 - tints * (1 - hues)), strict=True))


def _key_to_links(weights: Array, largest: float, widest: float) -> list[Line2D]:
    """Round values, of the signs that are drawn."""
    power = 10.0 ** math.floor(math.log10(largest))
    top = power * max(step for step in (1, 2, 3, 4, 5, 6, 8) if step * power <= largest * 1.001)
    weak = float(f"{top / 3:.1g}")
    values = np.array([top, weak, -weak, -top])
    values = values[np.isin(np.sign(values), np.sign(weights))]
    return [
        Line2D([], [], lw=width, color=colour, solid_capstyle="butt", label=f"$J = {value:g}$")
        for value, width, colour in zip(values, *_strokes(values, largest, widest), strict=True)
    ]


def _dot(text: str, fill: Any) -> Line2D:
    return Line2D([], [], ls="", marker="o", mfc=fill, mec=_OUTLINE, mew=0.5, ms=5, label=text)


def _legend(ax: Axes, keys: list[Line2D], size: float, **where: Any) -> Legend:
    """A legend with as many columns as there is room for."""
    texts = [str(key.get_label()) for key in keys]
    entry = size * (_width(texts or ["x"]) + where.get("handlelength", 2) + 1.6)
    rows = math.ceil(len(keys) / max(scales.room_on(ax)[0] // entry, 1))
    where |= {"columnspacing": 1, "handletextpad": 0.5, "labelspacing": 0.25, "frameon": False}
    columns = math.ceil(len(keys) / rows) if keys else 1
    return ax.legend(keys, texts, ncols=columns, fontsize=size, **where)
