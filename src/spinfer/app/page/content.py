"""What a fit's page says, as sections of plain blocks: text, terms, a table or a picture."""

import re
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from spinfer.app.analysis import Analysis, Findings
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
        blocks = pictures(suffix, "network", "groups") + _fit(part, *findings.step())
        blocks += pictures(suffix, "correlograms", "delays", "couplings", "centrality")
        title = "The network" if part.network else "The couplings"
        sections.append((f"{title} where {whose}" if whose else title, whose or title, blocks))
        checks = prose(part.checks) + pictures(
            suffix, "held_out", "checks", "distribution", "joint"
        )
        if checks:
            sections.append((f"Checks where {whose}" if whose else "Checks", "Checks", checks))
    text, references = paragraph(findings)
    sections.append(("Tables", "Tables", [{"files": _described(files)}]))
    sections.append(("Methods", "Methods", [{"text": text}, {"references": references}]))
    return {
        "title": f"{WORDING['titles'][findings.options.model]} {findings.options.file.name}",
        "sections": [dict(zip(("title", "short", "blocks"), s, strict=True)) for s in sections],
    }


def _fit(part: Analysis, step: float, unit: str) -> list[Block]:
    if part.network is None:
        return prose(part.lines)
    return prose(part.lines, _links(part.network, step, unit))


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
        columns |= {"95% interval": _intervals(found), "q": _rates(found["q"])}
    columns["log odds ratio"] = _rounded(4 * found["estimate"])
    if "gain" in found:
        del columns["log odds ratio"]
        columns["delay (ms)"] = _rounded(1000 * found["delay"], 1)
        columns["gain"] = _rounded(found["gain"], 4)
    elif pairs.couplings.shape[1] > 1:
        errors = np.sqrt(pairs.covariance[found.index].diagonal(0, 1, 2))
        lags = 1 + np.abs(pairs.couplings[found.index] / np.nan_to_num(errors, nan=1)).argmax(
            axis=1
        )
        columns[f"clearest delay ({unit})"] = [f"{step * lag:g}" for lag in lags]
    return _table(columns, "links.csv")


def _changes(table: pd.DataFrame, directed: bool) -> list[Block]:
    changed = table[table["q"] < FALSE_DISCOVERY_RATE].sort_values("p")
    parts = {
        name.replace("estimate", "J", 1): _rounded(changed[name]) for name in changed.columns[6:]
    }
    change = {"difference": _rounded(changed["estimate"]), "95% interval": _intervals(changed)}
    columns = _ends(changed, directed) | parts | change | {"q": _rates(changed["q"])}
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


def _intervals(links: pd.DataFrame) -> list[str]:
    low, high = (_rounded(links["estimate"] + sign * Z95 * links["se"]) for sign in (-1, 1))
    return [f"{a} to {b}" for a, b in zip(low, high, strict=True)]


def _rates(q: pd.Series) -> list[str]:
    return [f"{each:.2g}" if each >= 1e-4 else "< 0.0001" for each in q]


def _described(files: list[str]) -> list[tuple[str, str]]:
    return [
        (name, holds)
        for kind, holds in WORDING["tables"].items()
        for name in files
        if re.fullmatch(rf"{kind}(-.*)?\.(csv|graphml)", name)
    ]
