"""Matrices of couplings, on figures that grow until each row has room for its name."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure, SubplotParams

from spinfer import plot
from spinfer.app.analysis import Analysis, Findings
from spinfer.app.pictures.lettering import Lettering
from spinfer.app.pictures.links import RATE
from spinfer.core.network import Network
from spinfer.plot.matrices import Frame, colour_bar, ordering

_ROW = 5.2  # points
_WIDEST = 1500  # points, for all the panels side by side


def _grid(rows: int, columns: int, units: int) -> tuple[Figure, Any, float]:
    """A figure, its axes, and the side of each in points."""
    side = max(200 if units <= 20 and columns == 1 else 400 / columns, _ROW * units)
    if side * max(rows, columns) > _WIDEST:
        side = max(400 / columns, 150)
    width, height = (side + 22) * columns + 130, (side + 28) * rows + 80
    frame = SubplotParams(0, 0, side * columns / width, side * rows / height, 0, 0)
    figure = Figure(figsize=(width / 72, height / 72), subplotpars=frame, layout="compressed")
    return figure, figure.subplots(rows, columns, squeeze=False), side


def couplings(findings: Findings, fit: Network, label: Lettering) -> Figure:
    figure, [[axes]], _ = _grid(1, 1, len(fit.names))
    plot.matrix(fit, axes, groups=findings.groups, largest=findings.largest, label=label)
    notes = {
        f"dots: links with {RATE}": np.isfinite(fit.pairs().p).any(),
        "grey: no estimate": np.isnan(fit.J).any(),
        "summed over the lags": fit.pairs().couplings.shape[1] > 1,
    }
    title = "; ".join(note for note, applies in notes.items() if applies)
    axes.set_title(title[:1].upper() + title[1:])
    return figure


def contrast(findings: Findings, changes: pd.DataFrame, label: Lettering) -> Figure:
    """Each part's matrix on one scale, and the differences that were tested."""
    fits, first = findings.networks, findings.networks[0]
    target, source = (pd.Index(first.names).get_indexer(changes[e]) for e in ("target", "source"))
    change = np.where(np.eye(len(first.names)), 0, np.nan)
    change[source, target] = changes["estimate"]  # the mirror image, which directed links overwrite
    change[target, source] = changes["estimate"]
    if len(changes) == len(first.links()):  # no unit was left out, so show the less noisy change
        matrices = np.array([fit.shrunken for fit in fits]) * (1 - np.eye(len(change)))
        change = matrices[0] - matrices[1] if len(fits) == 2 else np.ptp(matrices, axis=0)

    titles = [f"{label(findings.options.by or '')} = {label(name)}" for name in findings.parts]
    titles.append("First − second" if len(fits) == 2 else "Largest − smallest")
    columns = 3 if len(fits) == 2 and len(change) <= 25 else math.ceil(math.sqrt(len(titles)))
    figure, grid, side = _grid(math.ceil(len(titles) / columns), columns, len(change))
    frame = Frame(first.names, findings.groups, ordering(first, findings.groups), side, label)
    shown = [*((fit.shrunken, fit.links()) for fit in fits), (change, changes)]
    for i, (axes, (J, links), title) in enumerate(zip(grid.flat, shown, titles, strict=False)):
        image = frame.draw(axes, J, findings.largest)
        frame.mark(axes, links, first.directed)
        axes.set_title(title)
        axes.tick_params(labelleft=i % columns == 0, labelbottom=i + columns >= len(titles))
    for axes in grid.flat[len(titles) :]:
        axes.remove()
    notes = [f"Dots: links, and in the last panel changes, with {RATE}"]
    if first.directed:
        notes.append("Rows are targets")
    if not frame.named:
        notes.append("Units are numbered in the order of parameters.csv")
    figure.suptitle(". ".join(notes))
    colour_bar(image, list(grid.flat[: len(titles)]), "Shrunken coupling $J$")
    return figure


def groups(part: Analysis, label: Lettering) -> Figure:
    """A coupling for each pair, beside the same under the model of groups."""
    tables, noise = part.tables, 1 / math.sqrt(part.fit.independent_rows or math.inf)
    cells, members = tables["unit_couplings"], tables["groups"]
    names, labels = list(members["unit"]), list(map(str, members["group"]))
    titles = {"pairwise": "A coupling for each pair", "grouped": "One for each pair of groups"}
    matrices = {kind: cells[kind].to_numpy(float).reshape(len(names), -1) for kind in titles}
    scores = tables["scores"].set_index("model")["score"] if "scores" in tables else {}
    free, grouped = (np.nanmax(np.abs(J)) for J in matrices.values())
    figure, [row], side = _grid(1, 2, len(names))
    frame = Frame(names, labels, np.arange(len(names)), side, label)
    for axes, (kind, J) in zip(row, matrices.items(), strict=True):
        image = frame.draw(axes, J, max(grouped, free / 2, 2 * noise))
        score = f"\nheld-out score ${scores[kind]:.3f}$ bits" if kind in scores else ""
        axes.set_title(titles[kind] + score)
    row[1].tick_params(labelleft=False)
    if not frame.named:
        figure.suptitle("Units are numbered in the order of groups.csv")
    colour_bar(image, list(row), "Coupling of two units")
    return figure
