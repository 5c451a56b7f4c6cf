"""The faults in a configuration that its schema cannot see."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from spinfer import methods
from spinfer.core import limits
from spinfer.replication.pipeline import estimators, experiments, matrices
from spinfer.replication.pipeline.experiments import Settings, each, group_count, is_matrix, swept
from spinfer.replication.pipeline.kinds import KINDS, tables_of

_NETWORKS = ("uniform", "gaussian", "sparse")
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
            with blamed(f"{section}.{name}"):
                check_entry(entry, config)
    with blamed("plots.style"):
        _check_style(config["plots"].get("style"))
    for name, figure in config["figures"].items():
        for table in tables_of(name, figure):
            if table != name and table in config["figures"]:
                raise ValueError(f"figures.{table}: a table has this name; choose another")


@contextmanager
def blamed(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise ValueError(f"{place}: {error}") from None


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
    units, rows = max(experiment["N"]), min(each(experiment.get("samples", math.inf)))
    for method in experiment["methods"]:
        estimators.find(model, method).check_size(method, units=units, rows=rows)
    for key, option in estimators.options(model).items():
        if key in experiment:
            option.parse(experiment[key])
    if "J" in experiment:
        _check_equilibrium(experiment)
    if model == "groups" and group_count(experiment) == 1 and {"J", "h"} & set(swept(experiment)):
        raise ValueError("J must be a matrix, or J and h one number each")
    if "couplings" in experiment:
        _check_networks(experiment)
    if "T" in experiment and "steps_per_spin" in experiment:
        raise ValueError("give T or steps_per_spin; set the other to null")
    if model != "equilibrium":
        for point in experiments.points(experiment):
            _check_spins(experiment, point.get("T") or point["samples"], point["N"])


def _check_networks(experiment: Settings) -> None:
    for name in experiment["couplings"]:
        if name not in (*_NETWORKS, *experiments.files(experiment)):
            raise ValueError(
                f"unknown couplings {name!r}; choose from {', '.join(_NETWORKS)}, or a file"
            )
    if 0 in each(experiment.get("strength")):
        raise ValueError("strength must not be 0: errors are relative to the mean coupling")
    for name in experiments.files(experiment):
        J = matrices.read(name)
        if experiment["N"] != [len(J)]:
            raise ValueError(f"{name} has {len(J)} rows, so N must be {len(J)} or be left out")
        if not any(map(any, J)):
            raise ValueError(f"{name} is all 0, but errors are relative to the mean coupling")
        has_diagonal = any(J[i][i] for i in range(len(J)))
        if experiment["model"] == "pairwise" and (has_diagonal or not _is_symmetric(J)):
            raise ValueError(f"{name} must be symmetric, with a diagonal of zeros")


def _is_symmetric(J: list[list[float]]) -> bool:
    return all(math.isclose(J[i][j], J[j][i]) for i in range(len(J)) for j in range(i))


def _check_spins(experiment: Settings, T: int, N: int) -> None:
    """A table of T rows of N spins."""
    if N < 2 and experiment["model"] != "kinetic":
        raise ValueError("N must be 2 or more")
    limits.check_history(T, N)
    if T * math.ceil(N / 8) > _CELL_BYTES:
        raise ValueError(f"{T} rows of N = {N} spins are too many to store; use fewer")
    if 8 * N**2 > _CELL_BYTES and not experiment.get("timed"):
        most = math.isqrt(_CELL_BYTES // 8)
        raise ValueError(
            f"the couplings of N = {N} spins are too many to store; the most is {most}"
        )
    if "samples" in experiment:
        return
    # A timing needs every method to succeed. Scores need one: the others then have no estimate.
    unable = [method in _NEED_LONG_HISTORY for method in experiment["methods"]]
    needs_long_history = any(unable) if experiment.get("timed") else all(unable)
    if needs_long_history and T < N + 3:
        raise ValueError(f"T = {T} is too short for N = {N}; use N + 3 or more, or method lasso")


def _check_equilibrium(experiment: Settings) -> None:
    J, h, k = experiment["J"], experiment["h"], group_count(experiment)
    if _has_lists(J):
        if any(not isinstance(row, list) or len(row) != len(J) for row in J):
            raise ValueError("J must be a number, a list of numbers to sweep, or a square matrix")
        if not _is_symmetric(J):
            raise ValueError("J must be symmetric")
    is_sweep = is_matrix(h) or (k == 1 and not _has_lists(h))
    for vector in each(h) if is_sweep else [h]:
        if len(each(vector)) not in (1, k) or _has_lists(vector):
            raise ValueError(
                f"h must have one value for each of J's {k} groups; a sweep is a list of such lists"
            )
    if "shares" in experiment and len(experiment["shares"]) != k:
        raise ValueError(f"shares must have one value for each of J's {k} groups")
    if k > 1 and ("critical" in experiment["methods"] or "peak" in experiment):
        raise ValueError("method critical, and peak, are for one group")
    for point in experiments.points(experiment):
        if min(point["sizes"]) < 1:
            raise ValueError(f"N = {point['N']} leaves a group empty")
        limits.check_lattice(point["sizes"])
        values = point["samples"] * (point["N"] if experiment["model"] == "groups" else k)
        if values > limits.DRAWS:
            raise ValueError(f"a repeat has {values:,} values, past the limit of {limits.DRAWS:,}")


def _has_lists(value: object) -> bool:
    return any(isinstance(item, list) for item in each(value))


def _check_figure(figure: Settings, config: Settings) -> None:
    name, kind = figure["kind"], KINDS[figure["kind"]]
    if extra := figure.keys() - {"kind", "experiment", "caption", "assumed", *kind.options}:
        raise ValueError(f"a {name} figure has no key {min(extra)!r}")
    if len(figure["experiment"]) > 1 and name != "coverage":
        raise ValueError(f"a {name} figure draws one experiment")
    if "timing" in kind.options and "timing" not in figure:
        raise ValueError("timing must name a timed experiment")
    if "groups" in figure:
        _check_drawn(figure["groups"], config, {"kind": name}, ["groups"])
    if "timing" in figure:
        _check_drawn(figure["timing"], config, figure, kind.models, timed=True)
    for drawn in figure["experiment"]:
        _check_drawn(drawn, config, figure, kind.models)


def _check_drawn(
    name: str, config: Settings, figure: Settings, models: list[str], timed: bool = False
) -> None:
    if name not in config["experiments"]:
        raise ValueError(unknown("experiment", name, list(config["experiments"])))
    experiment, kind = config["experiments"][name], KINDS[figure["kind"]]
    if experiment["model"] not in models or experiment.get("timed", False) != timed:
        needs = f"{'a timed' if timed else 'an untimed'} {' or '.join(models)} experiment"
        raise ValueError(f"it needs {needs}, and {name} is not one")
    if extra := set(figure.get("methods", [])) - set(experiment.get("methods", [])):
        raise ValueError(f"method {min(extra)!r} is not among those of experiment {name}")
    if figure["kind"] == "distribution":
        experiment = experiment | {"N": figure.get("N", experiment["N"]), "samples": 1}
        _check_equilibrium(experiment)
    k, varying = group_count(experiment), swept(experiment)
    if k > kind.most_groups or len(varying) > kind.most_swept:
        raise ValueError(
            f"a {figure['kind']} figure shows at most {kind.most_groups} group(s) and"
            f" {kind.most_swept} varying setting(s), but {name} has {k} and varies"
            f" {', '.join(varying) or 'none'}"
        )
    if fixed := [key for key in varying if key in kind.fixed]:
        raise ValueError(f"a {figure['kind']} figure needs one {fixed[0]}, but {name} has several")


def _check_style(style: str | None) -> None:
    if style and not Path(style).is_file():
        from matplotlib.style import available

        if style not in ("default", *available):
            raise ValueError(f"it is no file, and an {unknown('style', style, available)}")


def _check_dataset(dataset: Settings, config: Settings) -> None:
    from spinfer.app.options import Options

    options = Options.from_mapping(dataset)
    methods.find(options.model, options.method).check_size(options.method, lags=options.lags or 1)
    for path in options.files():
        if not path.is_file():
            raise ValueError(f"there is no file {path}")
