"""The faults in a configuration that its schema cannot see."""

import math
from difflib import get_close_matches

from spinfer import methods
from spinfer.core import limits
from spinfer.replication.pipeline.experiments import Settings, groups, points, swept
from spinfer.replication.pipeline.kinds import KINDS, tables_of

_MOST_BATCHES = 10_000
_CELL_BYTES = 2_048_000_000  # a cell must fit in one Parquet page, of under 2 GiB
_NEED_LONG_HISTORY = methods.METHODS["kinetic"].keys() - {"lasso", "decimation"}


def check(config: Settings) -> None:
    checks = {
        "experiments": _check_experiment,
        "figures": _check_figure,
        "datasets": _check_dataset,
    }
    for section, check_entry in checks.items():
        for name, entry in config[section].items():
            try:
                check_entry(entry, config)
            except ValueError as error:
                raise ValueError(f"{section}.{name}: {error}") from None
    for name, figure in config["figures"].items():
        if taken := (tables_of(name, figure).keys() - {name}) & config["figures"].keys():
            raise ValueError(f"figures.{min(taken)}: a table has this name; choose another")


def unknown(what: str, name: object, known: list[str]) -> str:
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
    if experiment["repeats"] > _MOST_BATCHES * config["batch_size"]:
        raise ValueError(f"its repeats make over {_MOST_BATCHES:,} batches; raise batch_size")
    for method in experiment["methods"]:
        methods.find(model, method)
    if model == "kinetic":
        if "T" in experiment and "steps_per_spin" in experiment:
            raise ValueError("give T or steps_per_spin; set the other to null")
        for point in points(experiment):
            _check_history(experiment, point["T"], point["N"])
    else:
        _check_equilibrium(experiment)


def _check_history(experiment: Settings, T: int, N: int) -> None:
    limits.check_history(T, N)
    if T * -(-N // 8) > _CELL_BYTES:
        raise ValueError(f"T = {T} steps of N = {N} spins are too many to store; lower T")
    if 8 * N**2 > _CELL_BYTES and not experiment.get("timed"):
        most = math.isqrt(_CELL_BYTES // 8)
        raise ValueError(
            f"the couplings of N = {N} spins are too many to store; the most is {most}"
        )
    # Beside a method that copes with a short history, the others are scored as having no estimate.
    unable = [method in _NEED_LONG_HISTORY for method in experiment["methods"]]
    if T < N + 3 and (any(unable) if experiment.get("timed") else all(unable)):
        raise ValueError(f"T = {T} is too short for N = {N}; use N + 3 or more, or method lasso")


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
    if extra := figure.keys() - {"kind", "experiment", "caption", "assumed", *kind.options}:
        raise ValueError(f"a {name} figure has no key {min(extra)!r}")
    if len(figure["experiment"]) > 1 and name != "coverage":
        raise ValueError(f"a {name} figure draws one experiment")
    if "timing" in kind.options and "timing" not in figure:
        raise ValueError("timing must name a timed experiment")
    wanted = [(each, False) for each in figure["experiment"]]
    if "timing" in figure:
        wanted.append((figure["timing"], True))
    for each, timed in wanted:
        if each not in config["experiments"]:
            raise ValueError(unknown("experiment", each, list(config["experiments"])))
        experiment = config["experiments"][each]
        if experiment["model"] != kind.model or experiment.get("timed", False) != timed:
            needs = f"{'a timed' if timed else 'an untimed'} {kind.model} experiment"
            raise ValueError(f"it needs {needs}, and {each} is not one")
        if extra := set(figure.get("methods", [])) - set(experiment.get("methods", [])):
            raise ValueError(f"method {min(extra)!r} is not among those of experiment {each}")
        if "N" in figure:
            experiment = experiment | {"N": figure["N"]}
            _check_equilibrium(experiment)
        if groups(experiment) > kind.most_groups or len(swept(experiment)) > kind.most_swept:
            raise ValueError(
                f"a {name} figure shows at most {kind.most_groups} group(s) and {kind.most_swept}"
                f" varying setting(s), but {each} has {groups(experiment)} and varies"
                f" {', '.join(swept(experiment)) or 'none'}"
            )


def _check_dataset(dataset: Settings, config: Settings) -> None:
    from spinfer.app.options import Options

    for path in Options.from_mapping(dataset).files():
        if not path.is_file():
            raise ValueError(f"there is no file {path}")
