"""Gather what the report says, from the files of a run."""

import io
import json
import re
import shlex
from collections import Counter
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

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
    return {
        "notes": notes,
        "papers": [_paper(short, paper, claims) for short, paper in notes["papers"].items()],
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


def _paper(short: str, paper: dict[str, Any], claims: dict[str, Any]) -> dict[str, Any]:
    weightiest = [claims[id] for id in paper["findings"]]
    own = [claim for claim in claims.values() if claim["paper"] == short]
    return paper | {
        "short": short,
        "findings": [claim for claim in weightiest if claim["verdict"] != "not checked"],
        "claims": own,
        "counts": Counter(claim["verdict"] for claim in own),
    }


def _figure(
    name: str, files: Mapping[str, Path], spec: dict[str, Any], notes: dict[str, Any]
) -> dict[str, Any]:
    figure = spec["config"]["figures"][name]
    tables = spec["tables"][name]
    experiments = {each: spec["config"]["experiments"][each] for each in chain(*tables.values())}
    if re.fullmatch("fig(0[1-9]|1[0-7])", name):
        title = f"FV, Fig. {int(name[3:])}"
    else:
        title = notes["titles"].get(name, name.replace("_", " ").capitalize())
    return {
        "name": name,
        "title": title,
        "beyond": not experiments.keys() <= spec["protocol"].keys(),
        "caption": figure.get("caption", ""),
        "picture": files[f"figures/{name}.png"],
        "pdf": files.get(f"figures/{name}.pdf"),
        "settings": settings_of(figure, experiments, spec["protocol"]),
        "command": remake_command(name, list(experiments), spec["overlay"]),
        "tables": [of_figure(files[f"tables/{table}.parquet"]) for table in tables],
    }


def remake_command(figure: str, experiments: list[str], overlay: dict[str, Any]) -> str:
    """The command that draws a figure, with those of the user's settings that bear on it."""
    settings = {key: value for key, value in overlay.items() if key != "datasets"}
    for section, names in (("experiments", experiments), ("figures", [figure])):
        entries = settings.pop(section, None) or {}
        if own := {name: entries[name] for name in names if name in entries}:
            settings[section] = own
    words = ["snakemake", figure, "--cores", "1"]
    if settings:
        words += ["--config", *(f"{key}={json.dumps(value)}" for key, value in settings.items())]
    return shlex.join(words)


def _dataset(folder: Path) -> dict[str, Any]:
    return {
        "name": folder.name,
        "summary": (folder / "summary.txt").read_text(encoding="utf-8"),
        "pictures": sorted(folder.glob("*.png")),
    }
