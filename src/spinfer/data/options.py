"""How to read a file: options defined once for the command line and for the workflow."""

# ruff: noqa: RUF009 (`option` returns a dataclass field)

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple, Self

from spinfer.data import values
from spinfer.data.values import Duration


class Flag(NamedTuple):
    """How an option is read and explained. One with no `metavar` takes no value."""

    section: str
    parse: Callable[[Any], Any]
    metavar: str
    help: str


def option(section: str, parse: Callable[[Any], Any], metavar: str, help: str) -> Any:
    return field(default=None, metadata={"flag": Flag(section, parse, metavar, help)})


GROUPS, SPIKES = "groups", "spike times"
_FILE, _UNITS, _ROLES = "the file", "rows and columns", "columns that are not units"
_CODES, _MISSING = "up and down", "missing values"
_PHY_FILES = (
    *("params.py", "spike_times.npy", "spike_clusters.npy", "spike_templates.npy"),
    *("cluster_*.tsv", "cluster_groups.csv"),
)
FOR_TRAINS = (  # the options that apply to spike times without bins
    *("columns", "exclude", "where", "transpose", "trial", "na"),
    *("spikes", "time_unit", "sample_rate", "variable", "start", "stop"),
    *("sheet", "sep", "decimal", "header", "skip_rows", "encoding"),
)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What to read, and how. An option that was not given is None."""

    file: Path
    in_time: bool = False  # whether the rows are steps in time, and not independent samples
    unbinned: bool = False  # whether the file holds spike times that are fitted as they are
    rarest: int = 0  # a unit is left out if one of its states is seen fewer times than this

    # fmt: off
    columns: tuple[str, ...] | None = option(_UNITS, values.texts, "NAME,...",
        "fit only these units; * and ? are wildcards")
    exclude: tuple[str, ...] | None = option(_UNITS, values.texts, "NAME,...",
        "ignore these units or columns; * and ? are wildcards")
    where: tuple[str, ...] | None = option(_UNITS, values.conditions, "COLUMN=VALUE,...",
        "keep only these rows; also != < <= > >=")
    transpose: bool | None = option(_UNITS, values.switch, "", "the file has one row a unit")
    long: tuple[str, ...] | None = option(_UNITS,
        values.columns("row", "unit", "value", optional=1), "ROW,UNIT,VALUE",
        "the file has one line a value, in these columns; a list of what was found needs no VALUE")

    trial: tuple[str, ...] | None = option(_ROLES, values.texts, "COLUMN,...",
        "what tells separate recordings apart (default: a column named trial)")
    by: str | None = option(_ROLES, values.text, "COLUMN",
        "fit the rows with each value apart, and test how the fits differ")
    inputs: tuple[str, ...] | None = option(_ROLES, values.texts, "COLUMN,...",
        "what acts on the units from outside: a stimulus, a season, a covariate")
    cluster: str | None = option(_ROLES, values.text, "COLUMN",
        "rows with the same value may depend on each other")
    weights: str | None = option(_ROLES, values.text, "COLUMN", "how much each row counts")
    weights_are: str | None = option(_ROLES, values.choice("counts", "sampling"), "counts|sampling",
        "whether whole weights count rows that were seen, or come from a survey's design")

    up: tuple[str, ...] | None = option(_CODES, values.texts, "CODE,...",
        "the codes for +1 (default: 1, true, yes, y)")
    down: tuple[str, ...] | None = option(_CODES, values.texts, "CODE,...",
        "the codes for -1 (default: 0 or -1, false, no, n); '' is an empty cell")
    threshold: float | None = option(_CODES, values.number, "X", "up is a value above X")
    quantile: float | None = option(_CODES, values.share, "Q",
        "up is a value above this quantile of its column; 0.5 is the median")
    change: bool | None = option(_CODES, values.switch, "", "up is a rise since the row before")

    na: tuple[str, ...] | None = option(_MISSING, values.texts, "CODE,...",
        "the codes for a missing value, besides an empty cell, NA and NaN")
    missing: str | None = option(_MISSING, values.choice("drop", "absent", "unknown"),
        "drop|absent|unknown", "drop incomplete rows; or keep them, with a missing unit as absent"
        " or its answer as unknown")
    max_missing: float | None = option(_MISSING, values.share, "SHARE",
        "leave out the units that miss more than this share of the rows")

    bin: Duration | None = option(SPIKES, values.duration, "WIDTH",
        "the file holds spike times; bin them, as in 20ms")
    spikes: tuple[str, ...] | None = option(SPIKES, values.columns("unit", "time"), "UNIT,TIME",
        "the two columns, if their names do not tell")
    time_unit: str | None = option(SPIKES, values.choice(*values.SECONDS), "s|ms|us|min",
        "the unit of the file's times (default: as the column's name says, or s)")
    sample_rate: float | None = option(SPIKES, values.rate, "HZ",
        "the file's times count samples, this many a second (default: as params.py says)")
    variable: str | None = option(SPIKES, values.text, "NAME",
        "the variable of a .mat or .npz file that holds the spikes")
    start: Duration | None = option(SPIKES, values.duration, "TIME", "when each trial starts")
    stop: Duration | None = option(SPIKES, values.duration, "TIME", "when each trial ends")
    trials: int | None = option(SPIKES, values.count, "N",
        "how many trials there were, counting those with no spike")
    silence: str | None = option(SPIKES, values.choice("cut", "keep"), "cut|keep",
        "whether a very long silence of all the units is a pause in the recording, or real")
    input_file: Path | None = option(SPIKES, values.path, "FILE",
        "a table of times and the inputs' values, or of the times of events")

    groups: Path | None = option(GROUPS, values.path, "FILE",
        "a table with each unit's name and group")
    group_column: str | None = option(GROUPS, values.text, "COLUMN",
        "the column of that table that holds the group")
    group: tuple[str, ...] | None = option(GROUPS, values.pairs, "NAME=PATTERN,...",
        "groups by the units' names, as in 'left=L*,right=R*' or 'A=x,y,B=z'")
    sizes: tuple[int, ...] | None = option(GROUPS, values.sizes, "N,...",
        "the columns are magnetizations of groups of these sizes")

    sheet: str | None = option(_FILE, values.text, "NAME", "of a workbook, or a table of an R file")
    sep: str | None = option(_FILE, values.separator, "CHARACTER", "what separates the cells")
    decimal: str | None = option(_FILE, values.choice("point", "comma"), "point|comma",
        "the decimal mark; the other one then separates thousands")
    header: bool | None = option(_FILE, values.switch, "yes|no", "whether names come first")
    skip_rows: int | None = option(_FILE, values.count, "N", "ignore the first N lines")
    encoding: str | None = option(_FILE, values.encoding, "NAME", "of text (default: UTF-8)")
    # fmt: on

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        return {each.name: each.metadata["flag"] for each in fields(cls) if each.metadata}

    @classmethod
    def of_spikes(cls, file: str | Path, given: Mapping[str, Any]) -> Self:
        """From the keyword arguments of `read_spikes`."""
        parsed = {}
        for name, value in given.items():
            if name not in FOR_TRAINS:
                raise ValueError(f"there is no option {name!r}; there are {', '.join(FOR_TRAINS)}")
            try:
                parsed[name] = cls.flags()[name].parse(value)
            except ValueError as expected:
                raise ValueError(f"{name} takes {expected}, not {value!r}") from None
        return cls(file=values.path(file), unbinned=True, **parsed)

    def files(self) -> list[Path]:
        """Every file that these options read."""
        others = filter(None, (self.groups, self.input_file))
        return [*(self.phy_files() or [self.file]), *self.catalogues(), *others]

    def catalogues(self) -> list[Path]:
        """SAS keeps value labels beside the data, under its default name or under the data's."""
        if self.file.suffix.lower() not in (".sas7bdat", ".xpt"):
            return []
        paths = (self.file.with_name("formats.sas7bcat"), self.file.with_suffix(".sas7bcat"))
        return [path for path in paths if path.is_file()]

    def phy_files(self) -> list[Path]:
        """The files that are read from a sorter's folder."""
        folder = self.phy_folder
        return [path for name in _PHY_FILES for path in sorted(folder.glob(name))] if folder else []

    @property
    def phy_folder(self) -> Path | None:
        """Phy itself opens a folder by its params.py."""
        if self.file.name == "params.py":
            return self.file.parent
        return self.file if self.file.is_dir() else None

    @property
    def conditions(self) -> list[tuple[str, str, str]]:
        """Each column, comparison and value of `where`."""
        return list(map(values.condition, self.where or ()))

    @property
    def holds_spikes(self) -> bool:
        return bool(self.bin or self.unbinned)

    @property
    def absent(self) -> bool:
        """Whether incomplete rows are kept."""
        return self.missing in ("absent", "unknown")

    @property
    def continuous(self) -> bool:
        """Whether the cells are measurements, not codes."""
        return bool(self.change or self.sizes) or (self.threshold, self.quantile) != (None, None)

    @property
    def blank_is_down(self) -> bool:
        return "" in (self.down or ())
