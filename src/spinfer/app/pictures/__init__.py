"""Pictures of a fit to a user's data."""

from collections.abc import Iterator
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from spinfer.app.analysis import Analysis, Findings
from spinfer.app.pictures import checks, correlograms, links, matrices
from spinfer.app.pictures.lettering import Lettering
from spinfer.style import style


def save(findings: Findings, folder: Path) -> None:
    """Draw what the fit to each part allows, as PNG and PDF."""
    label = Lettering(_names(findings))

    def write(name: str, figure: Figure) -> None:
        label.explain(figure)
        figure.savefig(folder / f"{name}.png", dpi=200)
        figure.set_layout_engine("none")  # it is laid out now, which is much of the work
        figure.savefig(folder / f"{name}.pdf", dpi=200, metadata={"CreationDate": None})

    with style(), matplotlib.rc_context({"font.family": label.families}):
        for name, part in findings.parts.items():
            for kind, figure in _figures(findings, part, label):
                if findings.options.by:
                    _say_whose(figure, f"{label(findings.options.by)} = {label(name)}")
                write(kind + findings.suffix(name), figure)
        if findings.networks and findings.changes is not None:
            write("contrast", matrices.contrast(findings, findings.changes, label))


def _say_whose(figure: Figure, whose: str) -> None:
    title = figure.get_suptitle()
    if not title:
        figure.suptitle(whose)
        return
    [heading] = [text for text in figure.texts if text.get_text() == title]
    heading.set(text=f"{whose}: {title[0].lower()}{title[1:]}", wrap=True)


def _names(findings: Findings) -> list[str]:
    """All that a picture may show, first those of the parameters."""
    names: list[object] = []
    for part in findings.parts.values():
        names += list(part.tables["parameters"]["target"].dropna().unique())
        if "groups" in part.tables:
            names += [*part.tables["groups"]["unit"], *part.tables["groups"]["group"]]
    names += [*(findings.groups or ()), *findings.parts, findings.options.by or ""]
    return list(map(str, names))


def _figures(findings: Findings, part: Analysis, label: Lettering) -> Iterator[tuple[str, Figure]]:
    tables = part.tables
    if fit := part.network:
        yield "couplings", matrices.couplings(findings, fit, label)
        if len(tables["links"]):
            yield "network", links.network(findings, fit, label)
            yield "centrality", links.centrality(tables["centrality"], label)
            if fit.pairs().couplings.shape[1] > 1:
                yield "delays", links.delays(fit, *findings.step(), label)
        if "correlograms" in tables:
            yield from correlograms.pages(tables["correlograms"], fit.found(), label)
    if "unit_couplings" in tables:
        yield "groups", matrices.groups(part, label)
    if "held_out" in tables:
        yield "held_out", checks.held_out(tables["held_out"], tables["calibration"], label)
    if "units_up" in tables:
        yield "checks", checks.statistics(tables)
    if "distribution" in tables:
        yield "distribution", checks.distribution(tables["distribution"], label)
    if "joint" in tables:
        yield "joint", checks.joint(tables["joint"], label)
