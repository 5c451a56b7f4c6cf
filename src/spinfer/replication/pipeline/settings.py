"""Merge the user's configuration into the defaults, and check all of it."""

import math
import re
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from spinfer import methods
from spinfer.replication.pipeline import checks
from spinfer.replication.pipeline.experiments import Settings

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_TEXT = {"caption", "experiment", "timing", "datasets"}


def read_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def load(root: Path, overlay: Settings) -> Settings:
    """The settings, with every default filled in, or a ValueError naming the first fault."""
    schema = read_yaml(root / "workflow" / "schemas" / "config.schema.yaml")
    config = _typed(_merged(read_yaml(root / "config" / "config.yaml"), overlay))
    config = {"experiments": {}, "figures": {}, "datasets": {}} | config
    if isinstance(config["figures"], dict):
        for figure in config["figures"].values():
            _as_lists(figure, "experiment", "N", "methods")
    _validate(config, schema, "")
    for name, experiment in config["experiments"].items():
        model = experiment.setdefault("model", "equilibrium")
        _as_lists(experiment, "N", "methods", "couplings", "nu", "chi")
        _as_lists(experiment, *["T"] * (model == "kinetic"))
        _validate(
            experiment, schema["$defs"][model] | {"$defs": schema["$defs"]}, f"experiments.{name}"
        )
        complete(experiment, config)
    checks.check(config)
    return config


def complete(experiment: Settings, config: Settings) -> None:
    """Fill in what an experiment leaves to the defaults."""
    model = experiment.setdefault("model", "equilibrium")
    if model != "map":
        experiment.setdefault("methods", [methods.DEFAULT[model]])
        experiment.setdefault("repeats", config["repeats"])
    if model == "equilibrium":
        experiment.setdefault("samples", config["samples"])
    if model == "kinetic":
        experiment.setdefault("h", 0)
        if "T" not in experiment:
            experiment.setdefault("steps_per_spin", 10)


def _merged(base: Any, overlay: Any) -> Any:
    """Mappings merge key by key, as Snakemake's do, and a null removes its key."""
    if not isinstance(overlay, dict):
        return overlay
    merged = dict(base) if isinstance(base, dict) else {}
    merged |= {key: _merged(merged.get(key), value) for key, value in overlay.items()}
    return {key: value for key, value in merged.items() if value is not None}


def _typed(value: Any) -> Any:
    """YAML reads 1e-4 as text, and --config passes nested values as text."""
    if isinstance(value, dict):
        return {k: v if k in _TEXT else _typed(v) for k, v in value.items() if v != "null"}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, str):
        value = float(value) if _NUMBER.fullmatch(value) else value
        value = {"true": True, "false": False}.get(str(value).lower(), value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # which the schema then refuses
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _as_lists(entry: Any, *keys: str) -> None:
    for key in keys:
        if isinstance(entry, dict) and not isinstance(entry.get(key, []), list):
            entry[key] = [entry[key]]


def _validate(value: Settings, schema: Settings, place: str) -> None:
    errors = list(Draft202012Validator(schema).iter_errors(value))
    if errors:  # a mistyped key also leaves a required one missing: name the mistyped one
        error = min(errors, key=lambda error: error.validator != "additionalProperties")
        path = [place] * bool(place) + [key for key in error.path if isinstance(key, str)]
        raise ValueError(": ".join([".".join(path)] * bool(path) + [_explain(error)]))


def _explain(error: ValidationError) -> str:
    if "propertyNames" in error.schema_path:
        return f"the name {error.instance!r} must be text of letters, digits, - and _ alone"
    if error.validator != "additionalProperties":
        return str(error.message)
    known = list(error.schema["properties"])
    return checks.unknown("key", next(key for key in error.instance if key not in known), known)
