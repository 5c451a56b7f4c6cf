"""A figure's numbers and settings, in the symbols that the figure itself uses."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from spinfer import methods
from spinfer.replication.claims.wording import number, symbol
from spinfer.replication.figures.labels import method_name

_MOST_ROWS = 1000
_SYMBOLS = {
    "nu": "ν",
    "chi": "χ",
    "samples": "M",
    "steps_per_spin": "T / N",
    "shares": "α",
    "state1": "m₁*",
    "state2": "m₂*",
    "flip": "flip to",
    "clip": "clipped",
    "true": "true value",
    "std": "standard deviation",
    "exact": "exact (M → ∞)",
    "se": "standard error",
    "rmse": "RMSE",
    "bias_std": "standard deviation of bias",
    "rmse_std": "standard deviation of RMSE",
    "true_k": "true number of groups",
    "k": "groups found",
    "placed": "share of units placed right",
    "links": "true links",
    "found": "true links found",
    "false": "false links",
    "significant": "share of unlinked pairs with p < 0.05",
    "coverage": "share of intervals that hold the truth",
    "mean": "mean estimate",
    "weight": "weight of the peak",
    "seconds": "seconds a fit",
    "calls": "fits timed",
    "study": "quantity",
    "past": "past (X₁, X₂)",
    "expected": "exact probability",
    "width": "width, in units of m",
}
_NOT_SETTINGS = ("assumed", "model", "timed")


class ShownTable(NamedTuple):
    name: str
    title: str
    shown: pd.DataFrame
    whole: pd.DataFrame  # what a reader saves

    @property
    def length(self) -> str:
        shown, whole = len(self.shown), len(self.whole)
        rows = "1 row" if shown == 1 else f"{shown:,} rows"
        return rows if shown == whole else f"{rows}, from the {whole:,} of the CSV"

    @property
    def cells(self) -> list[list[str]]:
        return [[_cell(value) for value in row] for row in self.shown.itertuples(index=False)]


def of_figure(path: Path) -> ShownTable:
    whole = pd.read_parquet(path)
    shown = _summed_up(whole).drop(columns=["experiment", "m_mean", "m_std"], errors="ignore")
    shown = shown.dropna(axis=1, how="all").head(_MOST_ROWS)
    for column, name_of in (("method", method_name), ("parameter", symbol)):
        if column in shown:
            shown[column] = shown[column].map(name_of)
    heads = {column: _symbol(column) for column in shown}
    if "estimated" in shown:
        counted = "repeats" in shown
        heads["estimated"] = "repeats with an estimate" if counted else "share of J estimated"
    if "study" in shown:
        heads["exact"] = "every past tried"
    if "state1" in shown and "state2" not in shown:
        heads["state1"] = "m*"
    return ShownTable(path.stem, "The numbers drawn", shown.rename(columns=heads), whole)


def _summed_up(table: pd.DataFrame) -> pd.DataFrame:
    """A distribution as the weights of its peaks, and simulations as their means."""
    if {"m1", "probability"} <= {*table}:
        by = [name for name in table if name not in ("m1", "m2", "probability")]
        return table.groupby(by, dropna=False).agg(weight=("probability", "sum")).reset_index()
    if "simulation" in table:  # the columns before it name a point, and those after it are scores
        place = table.columns.get_loc("simulation")
        simulations = table.groupby(list(table)[:place], sort=False, dropna=False)
        summary = {"simulations": simulations.size()}
        for score in list(table)[place + 1 :]:
            summary[score] = simulations[score].mean()
            if score in ("bias", "rmse"):
                summary[f"{score}_std"] = simulations[score].std()
        return pd.DataFrame(summary).reset_index()
    return table


def settings_of(
    figure: dict[str, Any], experiments: dict[str, Any], protocol: dict[str, Any]
) -> list[tuple[str, str, str]]:
    """Each setting, its value, and where the value comes from. A row with no value is a heading."""
    rows = []
    own = {key: figure[key] for key in ("N", "methods") if key in figure}
    for name, experiment in experiments.items():
        fixed = protocol.get(name)
        assumed = figure.get("assumed", experiment.get("assumed", []))
        hidden = {*_NOT_SETTINGS, *_unused_options(experiment | own)}
        keys = [key for key in experiment if key not in hidden]
        if figure["kind"] == "distribution":
            keys = ["J", "h", "N"]
        elif figure["kind"] == "scaling":  # it has sizes and methods of its own
            keys = []
        elif experiment.get("timed"):
            keys.remove("repeats")
        if len(experiments) > 1:
            rows.append((_part(name, experiment, figure), "", ""))
        for key in keys:
            if fixed is None or experiment["model"] == "map":
                source = ""
            elif key not in own and experiment[key] != fixed.get(key):
                source = "changed"
            elif key == "N" and key not in own and "grid" in assumed:
                source = "range stated"
            else:
                source = "assumed" if key in assumed else "stated"
            value = (experiment | own)[key]
            if key == "methods":
                value = [method_name(method) for method in value]
            rows.append((_symbol(key), _setting(value), source))
    return rows


def _unused_options(experiment: dict[str, Any]) -> set[str]:
    """Those that belong only to methods which the figure leaves out."""
    used, unused = set[str](), set[str]()
    for name, method in methods.METHODS.get(experiment["model"], {}).items():
        options = used if name in experiment.get("methods", []) else unused
        options.update(option.name for option in method.options)
    return unused - used


def _part(name: str, experiment: dict[str, Any], figure: dict[str, Any]) -> str:
    """What tells apart the experiments of one figure."""
    if "timing" in figure:
        return "Times" if experiment.get("timed") else "Histograms"
    return name.replace("_", " ").capitalize()


def _symbol(key: str) -> str:
    return _SYMBOLS.get(key, symbol(key) if len(key) == 2 else key.replace("_", " "))


def _setting(value: Any) -> str:
    """In full, and without the commas of thousands, which would read as those of a list."""
    if isinstance(value, list):
        return ", ".join(f"({_setting(v)})" if isinstance(v, list) else _setting(v) for v in value)
    if isinstance(value, bool | str):
        return _cell(value)
    return str(value).replace("-", "−")


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return "" if pd.isna(value) else number(round(value, 12) + 0, 4)  # the rest is rounding
    return "" if value is None else str(value)
