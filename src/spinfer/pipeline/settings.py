"""Merge the user's configuration into the defaults, and check all of it."""

import math
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from spinfer import limits, methods
from spinfer.pipeline.experiments import Settings, groups, points, swept
from spinfer.pipeline.kinds import KINDS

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
    checks = {
        "experiments": _check_experiment,
        "figures": _check_figure,
        "datasets": _check_dataset,
    }
    for section, check in checks.items():
        for name, entry in config[section].items():
            try:
                check(entry, config)
            except ValueError as error:
                raise ValueError(f"{section}.{name}: {error}") from None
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
    if error.validator == "pattern":
        return f"the name {error.instance!r} must be letters, digits, - and _ alone"
    if error.validator != "additionalProperties":
        return str(error.message)
    known = list(error.schema["properties"])
    return _unknown("key", next(key for key in error.instance if key not in known), known)


def _unknown(what: str, name: object, known: list[str]) -> str:
    close = [key for key in known if key.lower() == str(name).lower()]
    close += get_close_matches(str(name), known, 1)
    cure = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
    return f"unknown {what} {name!r}; {cure}"


def _check_experiment(experiment: Settings, config: Settings) -> None:
    model = experiment["model"]
    for key in experiment.get("assumed", []):
        if key not in (*experiment, "grid"):
            raise ValueError(f"assumed names {key!r}, which is not one of its keys")
    if model == "map":
        return
    for method in experiment["methods"]:
        methods.find(model, method)
    if model == "kinetic":
        if "T" in experiment and "steps_per_spin" in experiment:
            raise ValueError("give T or steps_per_spin; set the other to null")
        for point in points(experiment):
            limits.check_history(point["T"], point["N"])
            if point["T"] < point["N"] + 3:
                raise ValueError(f"T = {point['T']} is too short for N = {point['N']}; give N + 3")
    else:
        _check_equilibrium(experiment)


def _check_equilibrium(experiment: Settings) -> None:
    J, h, k = experiment["J"], experiment["h"], groups(experiment)
    if isinstance(J, list) and any(isinstance(row, list) for row in J):
        if any(not isinstance(row, list) or len(row) != len(J) for row in J):
            raise ValueError("J must be a number, a list of numbers to sweep, or a square matrix")
        if list(map(list, zip(*J, strict=True))) != J:
            raise ValueError("J must be symmetric")
        if isinstance(h, list) and len(h) != k:
            raise ValueError(f"h must have one value for each of J's {k} groups")
    if len(experiment.get("shares", [0] * k)) != k:
        raise ValueError(f"shares must have one value for each of J's {k} groups")
    if k > 1 and ("critical" in experiment["methods"] or "peak" in experiment):
        raise ValueError("method critical, and peak, are for one group")
    for point in points(experiment):
        if min(point["sizes"]) < 1:
            raise ValueError(f"N = {point['N']} leaves a group empty")
        limits.check_lattice(point["sizes"])


def _check_figure(figure: Settings, config: Settings) -> None:
    name, kind = figure["kind"], KINDS[figure["kind"]]
    for key in figure.keys() - {"kind", "experiment", "caption", "assumed", *kind.options}:
        raise ValueError(f"a {name} figure has no key {key!r}")
    if len(figure["experiment"]) > 1 and name != "coverage":
        raise ValueError(f"a {name} figure draws one experiment")
    if "timing" in kind.options and "timing" not in figure:
        raise ValueError("timing must name a timed experiment")
    wanted = [(each, False) for each in figure["experiment"]]
    for each, timed in wanted + [(figure.get("timing"), True)] * ("timing" in figure):
        if each not in config["experiments"]:
            raise ValueError(_unknown("experiment", each, list(config["experiments"])))
        experiment = config["experiments"][each]
        if experiment["model"] != kind.model or experiment.get("timed", False) != timed:
            needs = f"{'a timed' if timed else 'an untimed'} {kind.model} experiment"
            raise ValueError(f"it needs {needs}, and {each} is not one")
        for method in set(figure.get("methods", [])) - set(experiment.get("methods", [])):
            raise ValueError(f"method {method!r} is not among those of experiment {each}")
        if groups(experiment) > kind.most_groups or len(swept(experiment)) > kind.most_swept:
            raise ValueError(
                f"a {name} figure shows at most {kind.most_groups} group(s) and {kind.most_swept}"
                f" varying setting(s), but {each} has {groups(experiment)} and varies"
                f" {', '.join(swept(experiment)) or 'none'}"
            )
        if "N" in figure:
            _check_equilibrium(experiment | {"N": figure["N"]})


def _check_dataset(dataset: Settings, config: Settings) -> None:
    from spinfer.data.options import Options

    for path in Options.from_mapping(dataset).files():
        if not path.is_file():
            raise ValueError(f"there is no file {path}")
