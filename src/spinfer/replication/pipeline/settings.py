"""Merge the user's configuration into the defaults, and check all of it."""

import json
import math
import re
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from spinfer.replication.pipeline import checks, estimators, experiments, matrices
from spinfer.replication.pipeline.experiments import Settings
from spinfer.replication.pipeline.kinds import KINDS

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def read_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def schema_of(root: Path) -> Settings:
    """The schema, with the methods' options and the kinds of figure written in."""
    schema = read_yaml(root / "workflow" / "schemas" / "config.schema.yaml")
    parts = schema["$defs"]
    for model in estimators.TABLES:  # each option checks its own value
        parts[model]["properties"] |= {name: {} for name in estimators.options(model)}
    parts["figure"]["properties"]["kind"] = {"enum": list(KINDS)}
    return dict(schema)


def load(root: Path, overlay: Settings) -> Settings:
    """The settings, with every default filled in, or a ValueError naming the first fault."""
    schema = schema_of(root)
    config = _merged(read_yaml(root / "config" / "config.yaml"), overlay)
    config = {"experiments": {}, "figures": {}, "datasets": {}, "plots": {}} | config
    config |= {key: _typed(config[key]) for key in config.keys() - {"figures", "datasets"}}
    if isinstance(config["figures"], dict):
        for figure in config["figures"].values():
            _as_lists(figure, "experiment", "N", "methods")
            if isinstance(figure, dict) and "N" in figure:  # its other values are text
                figure["N"] = _typed(figure["N"])
    _as_lists(config["plots"], "formats")
    _validate(config, schema, "")
    for name, experiment in config["experiments"].items():
        place, model = f"experiments.{name}", experiment.setdefault("model", "equilibrium")
        _as_lists(experiment, "N", "methods", "couplings", "scenario", "nu", "chi")
        if model != "map":
            _as_lists(experiment, "T")
        with checks.blamed(place):
            _read_matrices(experiment)
        _validate(experiment, {"$ref": f"#/$defs/{model}", "$defs": schema["$defs"]}, place)
        complete(experiment, config)
    checks.check(config)
    return dict(json.loads(json.dumps(config, default=str)))  # YAML's dates become text


def complete(experiment: Settings, config: Settings) -> None:
    """Fill in what an experiment leaves to the defaults."""
    model = experiment.setdefault("model", "equilibrium")
    if model != "map":
        experiment.setdefault("methods", [estimators.DEFAULT[model]])
        experiment.setdefault("repeats", config["repeats"])
    if model in ("equilibrium", "pairwise", "groups"):
        experiment["samples"] = _one_or_many(experiment.get("samples", config["samples"]))
    if model in ("kinetic", "pairwise"):
        experiment["h"] = _one_or_many(experiment.get("h", 0))
    if model == "kinetic" and "T" not in experiment:
        experiment.setdefault("steps_per_spin", 10)


def _one_or_many(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _read_matrices(experiment: Settings) -> None:
    """A file gives the groups' J, or the number of spins of a network."""
    if isinstance(experiment.get("J"), str) and "." in experiment["J"]:
        experiment["J"] = matrices.read(experiment["J"])
    for name in experiments.files(experiment):
        experiment.setdefault("N", [len(matrices.read(str(name)))])


def _merged(base: Any, overlay: Any) -> Any:
    """Mappings merge key by key, as Snakemake's do, and a null removes its key."""
    if not isinstance(overlay, dict):
        return overlay
    merged = dict(base) if isinstance(base, dict) else {}
    merged |= {key: _merged(merged.get(key), value) for key, value in overlay.items()}
    return {key: value for key, value in merged.items() if value not in (None, "null")}


def _typed(value: Any) -> Any:
    """YAML reads 1e-4 as text, and --config passes nested values as text."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, str) and value.lower() in ("true", "false"):
        return value.lower() == "true"
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = float(value)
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
        path = ".".join(key for key in (place, *error.path) if key and isinstance(key, str))
        raise ValueError(f"{path}: {_explain(error)}" if path else _explain(error))


def _explain(error: ValidationError) -> str:
    if "propertyNames" in error.schema_path:
        return f"the name {error.instance!r} must be text of letters, digits, - and _ alone"
    if error.validator != "additionalProperties":
        return str(error.message)
    known = list(error.schema["properties"])
    return checks.unknown("key", next(key for key in error.instance if key not in known), known)
