"""The options of `spinfer fit`, and of an entry of `datasets:`: how to read, and how to fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, Self

from spinfer import methods
from spinfer.data import values
from spinfer.data.options import FOR_TRAINS, GROUPS, SPIKES, Flag, Reading, option


class Command(NamedTuple):
    """What a model asks of a file. Options that no model calls its `own` are open to all."""

    purpose: str
    example: str
    own: tuple[str, ...]
    in_time: bool = False
    rarest: int = 0
    keeps_incomplete_rows: bool = False
    unbinned: bool = False


COMMANDS = {
    "equilibrium": Command(
        "independent samples, such as votes or answers: couplings between groups of units",
        "votes.csv --groups parties.csv",
        own=("weights", "weights-are", "cluster", "sizes", "find-groups", "either-sign", "fields"),
        rarest=2,  # a unit that hardly varies would still pull on its group's J and h
    ),
    "pairwise": Command(
        "independent samples, such as votes or answers: a coupling for each pair of units",
        "votes.csv",
        own=("weights", "weights-are", "cluster", "inputs", "positions"),
        rarest=1,
        keeps_incomplete_rows=True,
    ),
    "kinetic": Command(
        "a series in time, such as spikes or prices: each unit's effect on each at later steps",
        "spikes.csv --bin 20ms",
        own=("lags", "inputs", "input-file", "errors", "compare", "positions"),
        in_time=True,
    ),
    "spikes": Command(
        "spike times, unbinned: the synapses that show in each pair's correlogram",
        "spikes.csv",
        own=("positions",),
        unbinned=True,
    ),
}

_FIT = "the fit"
_EXCLUSIVE = (
    ("threshold", "quantile", "change", "up", "bin", "sizes"),
    ("change", "down", "bin", "sizes"),
    ("long", "bin", "sizes"),
    ("groups", "group", "find-groups", "sizes"),
    ("max-missing", "sizes"),
    ("by", "trials"),
    ("by", "find-groups"),
    ("weights", "bin"),
    ("time-unit", "sample-rate"),
)
_UNBINNED = (*FOR_TRAINS, "method", "by", "groups", "group_column", "group", "positions")
_NEEDS = {"group-column": "groups", "weights-are": "weights", "either-sign": "find-groups"}


def _number_of_groups(value: object) -> int | None:
    """A number, or True to leave the number to the search."""
    if values.text(value).lower() in values.ANSWERS:
        return values.switch(value) or None
    return values.positive(value)


@dataclass(frozen=True, kw_only=True)
class Options(Reading):
    """What to read and how to fit it. An option that was not given is None."""

    model: str
    method_options: dict[str, Any] = field(default_factory=dict)
    # fmt: off
    method: str = option(_FIT, values.text, "NAME", "the estimator")
    lags: int | None = option(_FIT, values.positive, "L",
        "how many steps back a unit may act (default: as the data show, or 1 for other methods)")
    errors: bool | None = option(_FIT, values.switch, "yes|no",
        "compute standard errors (default: unless they would take minutes)")
    compare: bool | None = option(_FIT, values.switch, "",
        "also compare the kinetic Ising model with VDAR on held-out steps")
    fields: str | None = option(_FIT, values.choice("group", "unit"), "group|unit",
        "one field a group, or one a unit (default: one a unit if their rates differ)")
    positions: Path | None = option("pictures", values.path, "FILE",  # noqa: RUF009
        "draw the units at these places: a table of their names, x and y, or longitude, latitude")
    find_groups: int | None = option(GROUPS, _number_of_groups, "[K]",
        "learn the groups from the data; K fixes their number")
    either_sign: bool | None = option(GROUPS, values.switch, "",
        "with --find-groups: put a reversed item with its own scale")
    # fmt: on

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> Self:
        """Check and convert options keyed by their names on the command line, less the `--`."""
        given = {_dashed(str(key)): value for key, value in mapping.items()}
        model, file = given.pop("model", None), given.pop("file", None)
        if model not in list(methods.METHODS):
            raise ValueError(f"model must be {' or '.join(methods.METHODS)}, not {model!r}")
        if not isinstance(file, str | Path):
            raise ValueError(f"file must be the path of the data, not {file!r}")
        asked = {key: given.pop(key) for key in methods.options_of(model) if key in given}
        parsed = {key.replace("-", "_"): _parse(model, key, value) for key, value in given.items()}
        name = parsed.setdefault("method", methods.DEFAULT[model])
        keeps_rows = parsed.get("missing", "drop") != "drop"
        method = methods.find(model, name, asked, absent=keeps_rows)
        command = COMMANDS[model]
        if command.keeps_incomplete_rows and method.allows_absent:
            parsed.setdefault("missing", "absent")
        by_default = name == methods.DEFAULT[model] and parsed.get("fields") != "group"
        if parsed.get("find_groups") and by_default:
            parsed.setdefault("missing", "unknown")
        options = cls(
            model=model,
            file=values.path(file),
            in_time=command.in_time,
            unbinned=command.unbinned,
            rarest=command.rarest,
            method_options=method.checked(asked),
            **parsed,
        )
        options._check_together()
        return options

    def files(self) -> list[Path]:
        return [*super().files(), *filter(None, [self.positions])]

    def to_mapping(self) -> dict[str, Any]:
        """The options that were given, as plain values that `from_mapping` reads back."""
        given = {"model": self.model, "file": self.file}
        given |= {_dashed(name): getattr(self, name) for name in self.flags()}
        plain = {name: _plain(value) for name, value in given.items() if value is not None}
        return plain | self.method_options

    def _check_together(self) -> None:
        given = {name for name, value in self.to_mapping().items() if value is not False}
        for names in _EXCLUSIVE:
            if len(both := [name for name in names if name in given]) > 1:
                raise ValueError(f"--{both[0]} and --{both[1]} do not go together; give one")
        for name, needed in _NEEDS.items():
            if name in given and needed not in given:
                raise ValueError(f"--{name} needs --{needed}")
        for name, flag in self.flags().items():
            if flag.section == SPIKES and _dashed(name) in given and not self.holds_spikes:
                raise ValueError(f"--{_dashed(name)} needs --bin")
        if self.continuous and any(self.down or ()):
            raise ValueError("with a rule for measurements, --down takes only '', an empty cell")
        if self.in_time and self.missing == "unknown":
            raise ValueError("a series cannot take a value as unknown; use --missing absent")
        if self.bin and self.bin.measured_in("s") <= 0:
            raise ValueError(f"--bin takes a width above zero, not {self.bin}")


def options_of(model: str) -> dict[str, Flag]:
    """The options that a model takes, by their names on the command line."""
    foreign = {name for command in COMMANDS.values() for name in command.own}
    foreign -= set(COMMANDS[model].own)
    if COMMANDS[model].unbinned:
        foreign |= set(map(_dashed, Options.flags().keys() - _UNBINNED))
    flags = {_dashed(name): flag for name, flag in Options.flags().items()}
    flags = {name: flag for name, flag in flags.items() if name not in foreign}
    table = methods.METHODS[model]
    choices = f"the estimator: {', '.join(table)} (default: {methods.DEFAULT[model]})"
    first = {"method": flags.pop("method")._replace(help=choices)}
    for name, own in methods.options_of(model).items():
        owners = ", ".join(method for method in table if own in table[method].options)
        metavar = "|".join(own.choices) or ("[X]" if own.switch else "X")
        first[name] = Flag(_FIT, own.parse, metavar, f"for {owners}: {own.help}")
    return first | flags


def _dashed(name: str) -> str:
    return name.replace("_", "-")


def _parse(model: str, key: str, value: object) -> Any:
    known = options_of(model)
    if key not in known:
        if owners := [other for other in methods.METHODS if key in options_of(other)]:
            cure = f"; it belongs to the {' or '.join(owners)} fit"
        else:
            cure = "".join(f"; did you mean {name!r}?" for name in get_close_matches(key, known, 1))
        raise ValueError(f"the {model} fit has no option {key!r}{cure}")
    try:
        return known[key].parse(value)
    except ValueError as expected:
        cure = "; codes for missing values go in --na" if key == "missing" else ""
        raise ValueError(f"--{key} takes {expected}, not {value!r}{cure}") from None


def _plain(value: object) -> object:
    if isinstance(value, Path | values.Duration):
        return str(value)
    return list(value) if isinstance(value, tuple) else value
