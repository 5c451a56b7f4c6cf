"""Gather what the report says, from the files of a run."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

_NOT_PARAMETERS = ("assumed", "model", "timed")
_PAPER_KINDS = ("distribution", "recovery", "benchmark", "readings", "gap")


def gather(results: Path, spec: dict[str, Any]) -> dict[str, Any]:
    config = spec["config"]
    claims = pd.read_parquet(results / "report" / "claims.parquet").to_dict("records")
    figures = [
        {
            "name": name,
            "title": _title(name),
            "beyond": figure["kind"] not in _PAPER_KINDS,
            "caption": figure.get("caption", ""),
            "picture": results / "figures" / f"{name}.png",
            "parameters": _parameters(figure, config["experiments"], spec["protocol"]),
            "claims": [claim for claim in claims if name in claim["figures"].split()],
            "tables": {
                table: _numbers(pd.read_parquet(results / "tables" / f"{table}.parquet"))
                for table in spec["tables"][name]
            },
        }
        for name, figure in config["figures"].items()
    ]
    datasets = [
        {
            "name": name,
            "summary": (results / "datasets" / name / "summary.txt").read_text(encoding="utf-8"),
            "pictures": sorted((results / "datasets" / name).glob("*.png")),
        }
        for name in config["datasets"]
    ]
    return {
        "claims": claims,
        "counts": Counter(claim["verdict"] for claim in claims),
        "figures": figures,
        "datasets": datasets,
        "seed": config["seed"],
    }


def _title(name: str) -> str:
    if re.fullmatch("fig(0[1-9]|1[0-7])", name):
        return f"FV, Fig. {int(name[3:])}"
    known = {"mf_vs_yw": "CLMT, Fig. 1", "yw_readings": "Three readings of Yule-Walker"}
    return known.get(name, name.replace("_", " ").capitalize())


def _parameters(
    figure: dict[str, Any], experiments: dict[str, Any], protocol: dict[str, Any]
) -> list[tuple[str, str, str]]:
    """Each setting, its value, and where the value comes from."""
    rows = []
    names = figure["experiment"] + ([figure["timing"]] if "timing" in figure else [])
    for name in names:
        experiment, fixed = experiments[name], protocol.get(name)
        own = {key: figure[key] for key in ("N", "methods") if key in figure}
        assumed = figure.get("assumed", experiment.get("assumed", []))
        shown = ("J", "h", "N") if figure["kind"] == "distribution" else experiment
        hidden = _NOT_PARAMETERS + ("repeats",) * experiment.get("timed", False)
        for key in (key for key in shown if key not in hidden):
            if fixed is None or experiment["model"] == "map":
                source = "not from the papers"
            elif key not in own and experiment[key] != fixed.get(key):
                source = "changed"
            elif key == "N" and key not in own and "grid" in assumed:
                source = "range stated, points assumed"
            else:
                source = "assumed" if key in assumed else "stated"
            value = str((experiment | own)[key]).replace("'", "")
            rows.append((f"{name}: {key}" if len(names) > 1 else key, value, source))
    return rows


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    """A table short enough to read. Distributions and simulations are summed up first."""
    if "probability" in table:
        by = [name for name in table if name in ("N", "J", "h") or name.startswith("state")]
        table = table.groupby(by, dropna=False).agg(weight=("probability", "sum")).reset_index()
    elif "simulation" in table:
        scores = table.groupby(["method", "couplings", "N", "T"], sort=False)
        table = scores.agg(
            bias=("bias", "mean"),
            bias_std=("bias", "std"),
            rmse=("rmse", "mean"),
            rmse_std=("rmse", "std"),
            estimated=("estimated", "mean"),
        ).reset_index()
    table = table.drop(columns=["experiment", "m_mean", "m_std"], errors="ignore")
    return table.dropna(axis=1, how="all")
