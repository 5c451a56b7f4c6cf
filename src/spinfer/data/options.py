"""The options of a fit, defined once for the command line and for `datasets:` in the workflow."""

# ruff: noqa: RUF009 (`_option` returns a dataclass field)

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, Self

from spinfer import methods
from spinfer.data import values
from spinfer.data.values import Duration


class Option(NamedTuple):
    """How an option is read and explained. One with no `metavar` is a flag."""

    section: str
    parse: Callable[[Any], Any]
    metavar: str
    help: str
    model: str | None = None


def _option(*definition: Any, model: str | None = None) -> Any:
    return field(default=None, metadata={"option": Option(*definition)._replace(model=model)})


_FILE, _UNITS, _CODES = "the file", "rows and columns", "up and down"
_SPIKES, _MISSING, _GROUPS, _FIT = "spike times", "missing values", "groups", "the fit"
_EXCLUSIVE = (
    ("threshold", "quantile", "change", "up", "bin", "sizes"),
    ("threshold", "quantile", "change", "down", "bin", "sizes"),
    ("long", "bin", "sizes"),
    ("groups", "group", "sizes"),
    ("max-missing", "sizes"),
)
_NEEDS = dict.fromkeys(("spikes", "time-unit", "start", "stop"), "bin") | {
    "group-column": "groups",
    "weights": "sizes",
}


@dataclass(frozen=True)
class Options:
    """What to read and how to fit it. An option that was not given is None."""

    model: str
    file: Path
    # fmt: off
    method: str = _option(_FIT, values.text, "NAME", "the estimator")
    width: float | None = _option(_FIT, values.number, "W",
        "for clustering: the width of the density kernel", model="equilibrium")
    clip: float | None = _option(_FIT, values.number, "P",
        "for yule-walker: keep probabilities between P and 1 - P", model="kinetic")
    penalty: float | None = _option(_FIT, values.number, "L",
        "for lasso: the penalty (default: chosen by BIC)", model="kinetic")
    errors: bool | None = _option(_FIT, values.switch, "yes|no",
        "compute standard errors (default: unless they would take minutes)", model="kinetic")
    compare: bool | None = _option(_FIT, values.switch, "",
        "also compare the kinetic Ising model with VDAR on held-out steps", model="kinetic")

    columns: tuple[str, ...] | None = _option(_UNITS, values.texts, "NAME,...",
        "fit only these units; * and ? are wildcards")
    exclude: tuple[str, ...] | None = _option(_UNITS, values.texts, "NAME,...",
        "ignore these units or columns; * and ? are wildcards")
    where: tuple[str, ...] | None = _option(_UNITS, values.pairs, "COLUMN=VALUE,...",
        "keep only these rows; COLUMN!=VALUE drops rows")
    transpose: bool | None = _option(_UNITS, values.switch, "", "the file has one row a unit")
    long: tuple[str, ...] | None = _option(_UNITS, values.columns("row", "unit", "value"),
        "ROW,UNIT,VALUE", "the file has one line a value, in these three columns")
    trial: tuple[str, ...] | None = _option(_UNITS, values.texts, "COLUMN,...",
        "what tells separate recordings apart (default: a column named trial)")

    up: tuple[str, ...] | None = _option(_CODES, values.texts, "CODE,...",
        "the codes for +1 (default: 1, true, yes)")
    down: tuple[str, ...] | None = _option(_CODES, values.texts, "CODE,...",
        "the codes for -1 (default: 0 or -1, false, no)")
    threshold: float | None = _option(_CODES, values.number, "X", "up is a value above X")
    quantile: float | None = _option(_CODES, values.share, "Q",
        "up is a value above this quantile of its column; 0.5 is the median")
    change: bool | None = _option(_CODES, values.switch, "", "up is a rise since the row before")

    na: tuple[str, ...] | None = _option(_MISSING, values.texts, "CODE,...",
        "the codes for a missing value, besides an empty cell, NA and NaN")
    missing: str | None = _option(_MISSING, values.choice("drop", "absent"), "drop|absent",
        "drop incomplete rows (default), or keep them and treat missing units as absent")
    max_missing: float | None = _option(_MISSING, values.share, "SHARE",
        "leave out the units that miss more than this share of the rows")

    bin: Duration | None = _option(_SPIKES, values.duration, "WIDTH",
        "the file has one line a spike; bin the times, as in 20ms")
    spikes: tuple[str, ...] | None = _option(_SPIKES, values.columns("unit", "time"), "UNIT,TIME",
        "the two columns, if their names do not tell")
    time_unit: str | None = _option(_SPIKES, values.choice(*values.SECONDS), "s|ms|us|min",
        "the unit of the file's times (default: as the column's name says, or s)")
    start: Duration | None = _option(_SPIKES, values.duration, "TIME", "when each trial starts")
    stop: Duration | None = _option(_SPIKES, values.duration, "TIME", "when each trial ends")

    groups: Path | None = _option(_GROUPS, values.path, "FILE",
        "a table with each unit's name and group", model="equilibrium")
    group_column: str | None = _option(_GROUPS, values.text, "COLUMN",
        "the column of that table that holds the group", model="equilibrium")
    group: tuple[str, ...] | None = _option(_GROUPS, values.pairs, "NAME=PATTERN,...",
        "groups by the units' names, as in 'left=L*,right=R*'", model="equilibrium")
    sizes: tuple[int, ...] | None = _option(_GROUPS, values.sizes, "N,...",
        "the columns are magnetizations of groups of these sizes", model="equilibrium")
    weights: str | None = _option(_GROUPS, values.text, "COLUMN",
        "how often each row of magnetizations was seen", model="equilibrium")

    sheet: str | None = _option(_FILE, values.text, "NAME", "the sheet of a workbook")
    sep: str | None = _option(_FILE, values.separator, "CHARACTER", "what separates the cells")
    decimal: str | None = _option(_FILE, values.choice("point", "comma"), "point|comma",
        "the decimal mark; the other one then separates thousands")
    header: bool | None = _option(_FILE, values.switch, "yes|no", "whether names come first")
    skip_rows: int | None = _option(_FILE, values.count, "N", "ignore the first N lines")
    encoding: str | None = _option(_FILE, values.encoding, "NAME", "of text (default: UTF-8)")
    # fmt: on

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> Self:
        """Check and convert options keyed by their names on the command line, less the `--`."""
        given = {str(key).replace("_", "-"): value for key, value in mapping.items()}
        model, file = given.pop("model", None), given.pop("file", None)
        if model not in list(methods.METHODS):
            raise ValueError(f"model must be {' or '.join(methods.METHODS)}, not {model!r}")
        if not isinstance(file, str | Path):
            raise ValueError(f"file must be the path of the data, not {file!r}")
        parsed = {"method": methods.DEFAULT[model]} | {
            key.replace("-", "_"): _parse(model, key, value) for key, value in given.items()
        }
        options = cls(model, values.path(file), **parsed)  # type: ignore[arg-type]
        options._check_together()
        return options

    def to_mapping(self) -> dict[str, Any]:
        """The options that were given, as plain values that `from_mapping` reads back."""
        given = {name.replace("_", "-"): v for name, v in vars(self).items() if v is not None}
        return {name: _plain(value) for name, value in given.items()}

    def files(self) -> list[Path]:
        return [self.file, self.groups] if self.groups else [self.file]

    @property
    def absent(self) -> bool:
        return self.missing == "absent"

    @property
    def continuous(self) -> bool:
        """Whether the cells are measurements, not codes."""
        return bool(self.change or self.sizes) or (self.threshold, self.quantile) != (None, None)

    @property
    def method_options(self) -> dict[str, Any]:
        given = {"width": self.width, "clip": self.clip, "penalty": self.penalty}
        return {name: value for name, value in given.items() if value is not None}

    def _check_together(self) -> None:
        methods.find(self.model, self.method, self.method_options, absent=self.absent)
        given = {name for name, value in self.to_mapping().items() if value is not False}
        for names in _EXCLUSIVE:
            if len(both := [name for name in names if name in given]) > 1:
                raise ValueError(f"--{both[0]} and --{both[1]} do not go together; give one")
        for name, needed in _NEEDS.items():
            if name in given and needed not in given:
                raise ValueError(f"--{name} needs --{needed}")
        if self.bin and self.bin.measured_in("s") <= 0:
            raise ValueError(f"--bin takes a width above zero, not {self.bin}")


def options_of(model: str) -> dict[str, Option]:
    """The options that a model takes, by their names on the command line."""
    every = {f.name.replace("_", "-"): f.metadata["option"] for f in fields(Options) if f.metadata}
    return {name: option for name, option in every.items() if option.model in (None, model)}


def _parse(model: str, key: str, value: object) -> Any:
    known = options_of(model)
    if key not in known:
        guess = "".join(f"; did you mean {name!r}?" for name in get_close_matches(key, known, 1))
        raise ValueError(f"the {model} fit has no option {key!r}{guess}")
    try:
        return known[key].parse(value)
    except ValueError as expected:
        cure = "; codes for missing values go in --na" if key == "missing" else ""
        raise ValueError(f"--{key} takes {expected}, not {value!r}{cure}") from None


def _plain(value: object) -> object:
    if isinstance(value, Path | Duration):
        return str(value)
    return list(value) if isinstance(value, tuple) else value
