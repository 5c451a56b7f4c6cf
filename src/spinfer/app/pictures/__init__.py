"""Pictures of a fit to a user's data."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from spinfer.app.analysis import FittedPart
from spinfer.app.pictures import checks, correlograms, matrices, networks
from spinfer.app.pictures.lettering import Lettering
from spinfer.app.style import style


def save(parts: Sequence[FittedPart], contrast: pd.DataFrame | None, folder: Path) -> None:
    """Draw what the fit to each part allows, as PNG and PDF."""
    names = [name for part in parts for name in part.names()]
    label = Lettering(names + [text for part in parts for text in (part.title, part.name) if text])

    def write(name: str, figure: Figure) -> None:
        label.explain(figure)
        figure.savefig(folder / f"{name}.png", dpi=200)
        figure.savefig(folder / f"{name}.pdf", dpi=200, metadata={"CreationDate": None})

    with style(), matplotlib.rc_context({"font.family": label.families}):
        for part in parts:
            for name, figure in _figures(part, label):
                if part.name:
                    title = figure.get_suptitle()
                    figure.suptitle(f"{label(part.title)}: {title}" if title else label(part.title))
                write(name + part.suffix, figure)
        if contrast is not None and parts[0].network:
            write("contrast", matrices.contrast(parts, contrast, label))


def _figures(part: FittedPart, label: Lettering) -> Iterator[tuple[str, Figure]]:
    tables: Mapping[str, pd.DataFrame] = part.tables
    if part.network:
        yield "couplings", matrices.couplings(part, label)
        if len(tables["links"]):
            yield "network", networks.network(part, label)
            if len(getattr(part.network, "J_by_lag", ())) > 1:
                yield "delays", networks.delays(part, label)
    if "correlograms" in tables:
        yield from correlograms.pages(tables["correlograms"], tables["links"], label)
    if "unit_couplings" in tables:
        yield "groups", matrices.groups(tables, label)
    if "held_out" in tables:
        yield "held_out", checks.held_out(tables["held_out"], tables["calibration"], label)
    if "units_up" in tables:
        yield "checks", checks.statistics(tables)
    if "distribution" in tables:
        yield "distribution", checks.distribution(tables["distribution"], label)
    if "joint" in tables:
        yield "joint", checks.joint(tables["joint"], label)
