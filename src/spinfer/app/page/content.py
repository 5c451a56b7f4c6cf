"""What a fit's page says, as sections of plain blocks: text, terms, a table or a picture."""

import re
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from spinfer.app.analysis import Findings
from spinfer.app.page.methods import WORDING, paragraph
from spinfer.core.network import FALSE_DISCOVERY_RATE, Network
from spinfer.core.result import Z95

Block = dict[str, Any]
_MOST_ROWS = 50


def gather(findings: Findings, files: list[str]) -> dict[str, Any]:
    """`files` are the names of the tables and pictures."""

    def pictures(suffix: str, *kinds: str) -> list[Block]:
        return [
            {"picture": name, "caption": WORDING["pictures"][kind]}
            for kind in kinds
            for name in files
            if re.fullmatch(rf"{kind}(\.\d)?{suffix}\.png", name)
        ]

    sections: list[tuple[str, str, list[Block]]] = [
        ("How the file was read", "The file", [{"terms": findings.reading()}])
    ]
    if difference := findings.difference:
        directed = any(fit.directed for fit in findings.networks)
        changes = [] if difference.table is None else _changes(difference.table, directed)
        blocks = prose(difference.lines[1:], changes) + pictures("", "contrast")
        sections.append((difference.lines[0], "Contrast", blocks))
    for name, part in findings.parts.items():
        suffix, whose = findings.suffix(name), findings.title(name)
        where = f" where {whose}" if whose else ""
        links = _links(part.network, *findings.step()) if part.network else None
        blocks = pictures(suffix, "network", "groups") + prose(part.lines, links)
        blocks += pictures(suffix, "correlograms", "delays", "couplings", "centrality")
        title = "The network" if part.network else "The couplings"
        sections.append((title + where, whose or title, blocks))
        drawn = pictures(suffix, "held_out", "checks", "distribution", "joint")
        if checks := prose(part.checks) + drawn:
            sections.append(("Checks" + where, "Checks", checks))
    text, references = paragraph(findings)
    sections.append(("Tables", "Tables", [{"files": _described(files)}]))
    sections.append(("Methods", "Methods", [{"text": text}, {"references": references}]))
    return {
        "title": f"{WORDING['titles'][findings.options.model]} {findings.options.file.name}",
        "sections": [dict(zip(("title", "short", "blocks"), s, strict=True)) for s in sections],
    }


def prose(lines: list[str], table: list[Block] | None = None) -> list[Block]:
    """The lines of a summary. Its indented ones become a table, or give way to the one given."""
    blocks: list[Block] = []
    for indented, run in groupby(lines, lambda line: line.startswith(" ")):
        if not indented:
            blocks += [{"text": line} for line in run]
        elif table is None:
            blocks.append({"heads": [], "rows": [re.split(r"\s{2,}", row.strip()) for row in run]})
        else:
            blocks += table
    return blocks


def _links(fit: Network, step: float, unit: str) -> list[Block]:
    found, pairs = fit.found(), fit.pairs()
    columns = _ends(found, fit.directed) | {"J": _rounded(found["estimate"])}
    if found["se"].count():
        columns |= _tests(found)
    if "gain" in found:
        columns["delay (ms)"] = _rounded(1000 * found["delay"], 1)
        columns["gain"] = _rounded(found["gain"], 4)
    else:
        columns["log odds ratio"] = _rounded(4 * found["estimate"])
    if pairs.couplings.shape[1] > 1:
        errors = np.sqrt(pairs.covariance[found.index].diagonal(0, 1, 2))
        z = pairs.couplings[found.index] / np.nan_to_num(errors, nan=1)
        lags = 1 + np.abs(z).argmax(axis=1)
        columns[f"clearest delay ({unit})"] = [f"{step * lag:g}" for lag in lags]
    return _table(columns, "links.csv")


def _changes(table: pd.DataFrame, directed: bool) -> list[Block]:
    changed = table[table["q"] < FALSE_DISCOVERY_RATE].sort_values("p")
    columns = _ends(changed, directed)
    for name, estimates in changed.filter(like="estimate in ").items():
        columns[f"J in {str(name).removeprefix('estimate in ')}"] = _rounded(estimates)
    columns |= {"difference": _rounded(changed["estimate"])} | _tests(changed)
    return _table(columns, "contrast.csv")


def _table(columns: dict[str, list[str]], file: str) -> list[Block]:
    rows = list(zip(*columns.values(), strict=True))
    blocks: list[Block] = [{"heads": list(columns), "rows": rows[:_MOST_ROWS]}]
    if len(rows) > _MOST_ROWS:
        blocks.append({"text": f"The other {len(rows) - _MOST_ROWS:,} are in {file}."})
    return blocks


def _ends(links: pd.DataFrame, directed: bool) -> dict[str, list[str]]:
    ends = links[["source", "target"] if directed else ["target", "source"]].to_numpy()
    return {"link": [f"{first} {'→' if directed else '–'} {second}" for first, second in ends]}


def _rounded(values: pd.Series, digits: int = 3) -> list[str]:
    return [f"{value:.{digits}f}".replace("-", "−") for value in values]


def _tests(links: pd.DataFrame) -> dict[str, list[str]]:
    low, high = (_rounded(links["estimate"] + sign * Z95 * links["se"]) for sign in (-1, 1))
    return {
        "95% interval": [f"{a} to {b}" for a, b in zip(low, high, strict=True)],
        "q": [f"{q:.2g}" if q >= 1e-4 else "< 0.0001" for q in links["q"]],
    }


def _described(files: list[str]) -> list[tuple[str, str]]:
    return [
        (name, holds)
        for kind, holds in WORDING["tables"].items()
        for name in files
        if re.fullmatch(rf"{kind}(-.*)?\.(csv|graphml)", name)
    ]
