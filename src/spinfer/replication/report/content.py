"""Gather what the report says, from the files of a run."""

import io
import json
import shlex
from collections import Counter
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from spinfer.app import page
from spinfer.core.sources import PACKAGE
from spinfer.replication.claims import CLAIMS
from spinfer.replication.report.tables import ShownTable, of_figure, settings_of

TEMPLATES = Path(__file__).parent / "templates"


def gather(inputs: list[Path], spec: dict[str, Any]) -> dict[str, Any]:
    """All that the templates show. `inputs` are the rule's, and `spec` its settings."""
    files = {f"{path.parent.name}/{path.name}": path for path in inputs}
    notes = yaml.safe_load((TEMPLATES / "notes.yaml").read_bytes())
    config = spec["config"]
    rows = pd.read_parquet(files["report/claims.parquet"]).to_dict("records")
    claims = {row["id"]: _claim(row, config) for row in rows}
    figures = {name: _figure(name, files, spec, notes) for name in config["figures"]}
    for name, figure in figures.items():
        figure["claims"] = [claim for claim in claims.values() if name in claim["figures"]]
    papers = [_paper(short, paper, claims, figures) for short, paper in notes["papers"].items()]
    theirs = {name for paper in notes["papers"].values() for name in paper["figures"]}
    return {
        "notes": notes,
        "papers": papers,
        "our_figures": [figure for name, figure in figures.items() if name not in theirs],
        "counts": Counter(claim["verdict"] for claim in claims.values()),
        "figures": figures,
        "datasets": [_dataset(files[f"datasets/{name}"]) for name in config["datasets"]],
        "seed": config["seed"],
        "version": spec["version"],
    }


def _claim(row: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
    tables = {
        title: pd.read_csv(io.StringIO(text)) for title, text in json.loads(row["tables"]).items()
    }
    return row | {
        "evidence": [line.partition(": ")[::2] for line in row["evidence"].splitlines()],
        "figures": [name for name in row["figures"].split() if name in config["figures"]],
        "tables": [
            ShownTable(f"{row['id']}-{place}", title, table, table)
            for place, (title, table) in enumerate(tables.items(), 1)
        ],
    }


def _paper(
    short: str, paper: dict[str, Any], claims: dict[str, Any], figures: dict[str, Any]
) -> dict[str, Any]:
    """Each of its claims stands once: `beside` the first of the paper's figures that it names."""
    own = [claim for claim in claims.values() if claim["paper"] == short]
    for claim in own:
        claim["beside"] = next((n for n in claim["figures"] if n in paper["figures"]), None)
    weightiest = [claims[id] for id in paper["findings"]]
    worded_for = {claim.id: claim.worded_for for claim in CLAIMS}
    as_worded = all(claim["verdict"] == worded_for[claim["id"]] for claim in weightiest)
    return paper | {
        "short": short,
        "summary": paper["summary"] if as_worded else "",
        "findings": [claim for claim in weightiest if claim["verdict"] != "not checked"],
        "claims": sorted(own, key=lambda claim: claim["beside"] or ""),
        "figures": [figures[name] for name in paper["figures"] if name in figures],
        "counts": Counter(claim["verdict"] for claim in own),
    }


def _figure(
    name: str, files: Mapping[str, Path], spec: dict[str, Any], notes: dict[str, Any]
) -> dict[str, Any]:
    figure = spec["config"]["figures"][name]
    tables = spec["tables"][name]
    experiments = {each: spec["config"]["experiments"][each] for each in chain(*tables.values())}
    title = notes["titles"].get(name, name.replace("_", " ").capitalize())
    in_clone = Path.cwd() == PACKAGE.parents[1]
    return {
        "name": name,
        "title": title,
        "caption": figure.get("caption", ""),
        "picture": files[f"figures/{name}.png"],
        "pdf": files.get(f"figures/{name}.pdf"),
        "settings": settings_of(figure, experiments, spec["protocol"]),
        "command": remake_command(name, list(experiments), spec["overlay"], in_clone),
        "tables": [of_figure(files[f"tables/{table}.parquet"]) for table in tables],
    }


def remake_command(
    figure: str, experiments: list[str], overlay: dict[str, Any], in_clone: bool
) -> str:
    """The command that draws a figure, with those of the user's settings that bear on it."""
    settings = {key: value for key, value in overlay.items() if key != "datasets"}
    for section, names in (("experiments", experiments), ("figures", [figure])):
        entries = settings.pop(section, None) or {}
        if own := {name: entries[name] for name in names if name in entries}:
            settings[section] = own
    words = [figure, "--cores", "1"]
    if settings:
        words += ["--config", *(f"{key}={json.dumps(value)}" for key, value in settings.items())]
    start = "make install && source .venv/bin/activate && snakemake" if in_clone else "spinfer run"
    return f"{start} {shlex.join(words)}"


def _dataset(folder: Path) -> dict[str, Any]:
    return {"name": folder.name, "folder": folder, "fit": page.stored(folder)}
