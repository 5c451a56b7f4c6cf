"""A Methods paragraph for one fit, from the sentences of `wording.yaml` that apply to it."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import yaml

from spinfer.app.analysis import Analysis, Findings
from spinfer.app.page.render import TEMPLATES
from spinfer.core.arrays import listed
from spinfer.data.wording import counted

WORDING = yaml.safe_load((TEMPLATES / "wording.yaml").read_bytes())


def paragraph(findings: Findings) -> tuple[str, list[str]]:
    """The text, with numbers in brackets for its sources, and those sources."""
    cited: list[str] = []

    def number(match: re.Match[str]) -> str:
        if match[1] not in cited:
            cited.append(match[1])
        return f"[{cited.index(match[1]) + 1}]"

    # Sources are numbered before the blanks are filled, so that a user's text is never read.
    sentences = [
        re.sub(r"\[(\w+)\]", number, WORDING["sentences"][key]).format(**blanks)
        for key, blanks in _sentences(findings)
    ]
    return " ".join(sentences), [WORDING["references"][key] for key in cited]


def _sentences(findings: Findings) -> Iterator[tuple[str, dict[str, Any]]]:
    options, account = findings.options, findings.account
    yield "data", {"file": options.file.name, "read": "; ".join(account.read)}
    if account.coded:
        yield "coded", {"coded": "; ".join(account.coded)}
    if account.left_out:
        yield "left out", {"left_out": "; ".join(account.left_out).replace(" (as asked)", "")}
    if findings.has_gaps:
        unknown = options.missing == "unknown" or options.model == "pairwise"
        yield "unknown" if unknown else "absent", {}
    if options.find_groups:
        yield "found groups", {}
    yield options.model, {"version": version("spinfer")}
    if options.by:
        yield "parts", {"by": options.by, "parts": listed(findings.parts, len(findings.parts))}
    penalized = "penalty" in options.method_options
    yield "penalized" if penalized else f"{options.model} {options.method}", options.method_options
    if options.method_options.get("drives") != "no" and options.method == "adjusted":
        yield "stand-ins", {}
    if own := [f"{name} = {value}" for name, value in options.method_options.items()]:
        yield "options", {"options": ", ".join(own)}
    for name, part in findings.parts.items():
        whose = f"The fit for {findings.title(name)}" if name else "The fit"
        yield "facts", {"fit": whose, "facts": "; ".join(_facts(part, findings))}
    tested = any(fit.links()["p"].count() for fit in findings.networks)
    if findings.networks:
        yield "tests" if tested else "no tests", {}
    if options.method == "adjusted":
        yield "blocks", {}
    if findings.changes is not None:
        yield "contrast", {}
    if findings.networks:
        yield "centrality" if tested else "plain centrality", {}
        yield f"{options.model} predictability", {}
        yield "positions" if findings.positions else "forces", {}


def _facts(part: Analysis, findings: Findings) -> Iterator[str]:
    """The size of a fit, and all that it allowed for."""
    fit, model = part.fit, findings.options.model
    if model == "equilibrium":
        fields = "unit" if hasattr(fit, "unit_fields") else "group"
        groups = counted(len(fit.names), "group")
        yield f"had {fit.sizes.sum():,} units in {groups}, with a field for each {fields}"
    elif model == "spikes":
        yield f"used {fit.spikes.sum():,} spikes of {len(fit.names):,} units"
    elif model == "pairwise":
        yield f"used {fit.rows:,} rows of {len(fit.names):,} units"
    else:
        step, unit = findings.step()
        reach = f"{step * len(fit.J_by_lag):g} {unit}".replace("1 steps", "1 step")
        yield f"used {fit.steps:,} steps of {len(fit.names):,} units, with delays of up to {reach}"
        if fit.adjustments:
            yield f"it adjusted for {', and for '.join(fit.adjustments)}"
    if inputs := getattr(fit, "input_names", ()):
        yield f"it held fixed {listed(inputs, 12)}"
    yield from fit.notes
