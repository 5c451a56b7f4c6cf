"""The couplings as a matrix, with its units ordered by group and its significant links marked."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from spinfer.app.analysis import FittedPart
from spinfer.app.pictures.lettering import Lettering
from spinfer.app.style import BLACK, DIVERGING, GREY, PAGE, panels
from spinfer.core.arrays import Array
from spinfer.core.network import FALSE_DISCOVERY_RATE

RATE = f"$q$ < {FALSE_DISCOVERY_RATE:g}"
_ENDS = ("target", "source")
_FEW = 20  # units, which stay in the order of the file


def couplings(part: FittedPart, label: Lettering) -> Figure:
    J, names = part.J, part.unit_names
    figure, [[axes]] = panels(1, 1, 3.9)
    if len(J) > _FEW:
        figure.set_size_inches(PAGE, 6.4)
    order = ordering(part)
    limit = _limit([J])
    image = _draw(axes, J, limit, order, names, part.groups, label)
    notes = ["grey: no estimate"] if np.isnan(J).any() else []
    if part.tables["links"]["q"].notna().any():
        _mark(axes, part.tables["links"], part, order)
        notes.insert(0, f"dots: links with {RATE}")
    if (len(getattr(part.network, "J_by_lag", ()))) > 1:
        notes.append("summed over the lags")
    title = "; ".join(notes)
    axes.set_title(title[:1].upper() + title[1:])
    if part.directed:
        axes.set(xlabel="Source", ylabel="Target, at a later step")
    _colour_bar(figure, image, axes, [J], limit, part.what_is_drawn)
    return figure


def contrast(parts: Sequence[FittedPart], changes: pd.DataFrame, label: Lettering) -> Figure:
    """Each part's matrix on one scale, and their difference."""
    first, matrices = parts[0], [part.J for part in parts]
    if len(parts) == 2:
        change, what = matrices[0] - matrices[1], "First − second"
    else:
        change, what = np.ptp(matrices, axis=0), "Largest − smallest"
    if len(changes) < len(first.tables["links"]):  # they were compared on fewer units
        target, source = (pd.Index(first.unit_names).get_indexer(changes[end]) for end in _ENDS)
        change[:] = np.nan
        change[source, target] = changes["estimate"]  # unless that way has a row of its own
        change[target, source] = changes["estimate"]
    np.fill_diagonal(change, 0)
    columns = 2 if len(parts) == 3 else 3 if len(parts) < 9 else 5
    rows = math.ceil((len(parts) + 1) / columns)
    figure, grid = panels(rows, columns, 1.3 + 5.6 / columns * rows)
    order = ordering(first)
    limit, tables = _limit(matrices), [*(part.tables["links"] for part in parts), changes]
    titles = [*(label(part.title) for part in parts), what]
    for i, (J, links, title) in enumerate(zip([*matrices, change], tables, titles, strict=True)):
        axes = grid.flat[i]
        image = _draw(axes, J, limit, order, first.unit_names, first.groups, label, columns)
        _mark(axes, links, first, order, columns)
        axes.set_title(title)
        axes.tick_params(labelleft=i % columns == 0, labelbottom=i + columns >= len(titles))
    for axes in grid.flat[len(titles) :]:
        axes.remove()
    layout = " Rows are targets." if first.directed else ""
    figure.suptitle(f"Dots: links, and in the last panel changes, with {RATE}.{layout}")
    _colour_bar(figure, image, list(grid.flat[: len(titles)]), matrices, limit, first.what_is_drawn)
    return figure


def groups(tables: Mapping[str, pd.DataFrame], label: Lettering) -> Figure:
    """A coupling for each pair, beside the same under the model of groups."""
    cells = tables["unit_couplings"]
    names = list(cells["target"].unique())
    labels = [str(group) for group in tables["groups"].set_index("unit")["group"][names]]
    matrices = {
        k: cells[k].to_numpy(float).reshape(len(names), -1) for k in ("pairwise", "grouped")
    }
    scores = tables["scores"].set_index("model")["score"] if "scores" in tables else {}
    figure, [row] = panels(1, 2, 3.7)
    order = np.argsort(pd.factorize(np.array(labels))[0], kind="stable")
    limit = max(_limit([matrices["grouped"]]), _limit([matrices["pairwise"]]) / 3)
    for axes, (kind, J) in zip(row, matrices.items(), strict=True):
        image = _draw(axes, J, limit, order, names, labels, label, 2)
        title = "A coupling for each pair" if kind == "pairwise" else "One for each pair of groups"
        axes.set_title(title + (f"\nheld-out score {scores[kind]:.4f}" if kind in scores else ""))
    row[1].tick_params(labelleft=False)
    _colour_bar(figure, image, list(row), list(matrices.values()), limit, "Coupling of two units")
    return figure


def ordering(part: FittedPart) -> Array:
    """The units by group. Many without groups go beside those that they are coupled to."""
    if part.groups:
        return np.argsort(pd.factorize(np.array(part.groups))[0], kind="stable")
    if len(part.J) <= _FEW or part.directed:
        return np.arange(len(part.J))
    from scipy.cluster.hierarchy import leaves_list, linkage

    both = np.nan_to_num(part.J + part.J.T)[np.triu_indices(len(part.J), 1)]
    return np.asarray(leaves_list(linkage(both.max() - both, "average")))


def _limit(matrices: Sequence[Array]) -> float:
    """The colours are scaled to the couplings between different units."""
    n = len(matrices[0])
    between = np.abs(np.array(matrices)[:, ~np.eye(n, dtype=bool) | (n == 1)])
    between = between[between > 0]
    return float(np.quantile(between, 0.995, method="higher")) if len(between) else 1.0


def _draw(
    axes: Axes,
    J: Array,
    limit: float,
    order: Array,
    names: Sequence[str],
    groups: Sequence[str] | None,
    label: Lettering,
    columns: int = 1,
) -> Any:
    n, colours = len(J), colormaps[DIVERGING].with_extremes(bad=GREY)
    image = axes.imshow(J[np.ix_(order, order)], cmap=colours, vmin=-limit, vmax=limit)
    axes.spines[:].set_visible(True)
    room = (350 if n > _FEW or columns > 1 else 200) / columns  # points, along a side
    size, every = min(max(room / n, 5), 9), math.ceil(5 * n / room / 1.02)
    ticks: Any = range(0, n, every)
    texts = [names[order[i]] for i in ticks]
    if groups:
        ordered = np.array(groups)[order]
        edges = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True]) - 0.5
        for edge in edges[1:-1]:
            axes.axhline(edge, color=BLACK, linewidth=0.6)
            axes.axvline(edge, color=BLACK, linewidth=0.6)
        middles, blocks = (edges[1:] + edges[:-1]) / 2, ordered[(edges[:-1] + 0.5).astype(int)]
        if every > 1:  # the groups' names say more than some of the units'
            ticks, texts, size = middles, list(blocks), 8
        else:
            side = axes.secondary_yaxis("right")
            side.set_ticks(middles, list(map(label, blocks)), fontsize=8)
            side.tick_params(length=0)
    texts = list(map(label, texts))
    crowded = max(map(len, texts)) * len(texts) * size * 0.6 > room
    axes.set_xticks(ticks, texts, rotation=90 if crowded else 0, fontsize=size)
    axes.set_yticks(ticks, texts, fontsize=size)
    axes.tick_params(length=1.5, pad=1.5)
    return image


def _mark(
    axes: Axes, links: pd.DataFrame, part: FittedPart, order: Array, columns: int = 1
) -> None:
    found = links[links["q"] < FALSE_DISCOVERY_RATE]
    places = pd.Index(np.array(part.unit_names)[order])
    y, x = places.get_indexer(found["target"]), places.get_indexer(found["source"])
    if not part.directed:
        x, y = np.r_[x, y], np.r_[y, x]
    width = min(130 / columns / len(order), 4)
    image = axes.images[0]
    dark = np.abs(np.asarray(image.get_array())[y, x]) > 0.6 * image.get_clim()[1]
    colours = np.where(dark, "white", BLACK).tolist() or None
    axes.scatter(x, y, width**2, colours, linewidths=0, rasterized=len(x) > 2000)


def _colour_bar(
    figure: Figure, image: Any, axes: Any, matrices: Sequence[Array], limit: float, title: str
) -> None:
    above, below = (np.array(matrices) > limit).any(), (np.array(matrices) < -limit).any()
    extend = "both" if above and below else "max" if above else "min" if below else "neither"
    figure.colorbar(image, ax=axes, label=title, extend=extend, shrink=0.7)
