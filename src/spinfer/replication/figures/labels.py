"""The names, colours and symbols that stand for the same thing in every figure."""

import re
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from pandas import DataFrame

from spinfer.replication.pipeline.experiments import models, swept
from spinfer.style import BLACK, BLUE, COLOURS, GREEN, GREY, ORANGE, PURPLE, RED, SKY

EQUILIBRIUM = {
    "standard": "Standard inversion",
    "sign-flip": "Sign flip",
    "clustering": "Clustering",
    "critical": "Critical inversion",
    "pseudo-likelihood": "Pseudo-likelihood",
    "likelihood": "Exact likelihood",
}
# Each method's name, colour and marker.
_MARKS = {
    "mean-field": ("Mean field", BLUE, "o"),
    "yule-walker": ("Yule–Walker", RED, "s"),
    "yule-walker-unclipped": ("Yule–Walker, unclipped spins", GREEN, "D"),
    "yule-walker-psi": (r"Yule–Walker, $\Psi$ taken as $J$", PURPLE, "^"),
    "likelihood": ("Likelihood", BLACK, "X"),
    "adjusted": ("Adjusted", SKY, "<"),
    "pseudo-likelihood": ("Pseudo-likelihood", BLUE, "o"),
    "find-groups": ("Find groups", GREEN, "D"),
    "naive": ("Naive mean field", GREY, "v"),
    "tap": ("TAP", GREY, "^"),
    "debiased": ("Debiased", SKY, "P"),
    "shrinkage": ("Shrinkage", GREEN, "D"),
    "lasso": ("Lasso", ORANGE, "*"),
    "decimation": ("Decimation", PURPLE, "h"),
}
UNIFORM = r"$J_{ij} \sim U(1/2N,\ 1/N)$"
BIAS, RMSE = r"bias of $\hat J$ / mean coupling", r"RMSE of $\hat J$ / mean coupling"


def method_name(method: str) -> str:
    """As plain text, for a table."""
    name = _MARKS[method][0] if method in _MARKS else EQUILIBRIUM.get(method, method)
    return name.replace(r"\Psi", "Ψ").replace("$", "")


def as_math(parameter: str) -> str:
    """J12 as mathematics, without the dollars."""
    return f"{parameter[0]}_{{{parameter[1:]}}}" if parameter[1:] else parameter


def model_parameters(experiment: dict[str, Any]) -> list[str]:
    """The settings of an equilibrium experiment that stay fixed, as mathematics."""
    points, varying = models(experiment), swept(experiment)
    J, h, fixed = points[0]["J"], points[0]["h"], []
    if len(J) == 2:
        fixed += [f"$J_{{{a + 1}{b + 1}}} = {J[a][b]:g}$" for a, b in ((0, 0), (0, 1), (1, 1))]
    if len(J) == 1 and "J" not in varying:
        fixed.append(f"$J = {J[0][0]:g}$")
    if "h" not in varying:
        fixed.append(fields(h))
    if "N" not in varying:
        fixed.append(f"$N = {points[0]['N']}$")
    return fixed


def fields(h: Iterable[float]) -> str:
    values = [f"{{{value:g}}}" for value in h]
    return f"$h = ({', '.join(values)})$" if len(values) > 1 else f"$h = {values[0]}$"


def field_columns(table: Iterable[str]) -> list[str]:
    """h1, h2 and so on, which a table has if the fields of several groups are swept."""
    return [column for column in table if re.fullmatch(r"h\d+", column)]


def sampling(experiment: dict[str, Any]) -> str:
    where = " from the minor peak" if "peak" in experiment else ""
    size = "" if "samples" in swept(experiment) else f" of $M = {experiment['samples']}$"
    return f"{experiment['repeats']} repeats{size}{where}"


def marks(methods: Iterable[str]) -> dict[str, tuple[str, str, str]]:
    """Each method's name, colour and marker. A user's take colours that the others leave free."""
    known = {method: _MARKS.get(method) for method in methods}
    if "yule-walker-unclipped" in known:
        name, colour, marker = _MARKS["yule-walker"]
        known["yule-walker"] = (f"{name}, clipped", colour, marker)
    taken = [mark[1] for mark in known.values() if mark]
    least_used_first = sorted(COLOURS, key=taken.count)
    free = zip(cycle(least_used_first), cycle(">dp8"))
    return {method: mark or (method, *next(free)) for method, mark in known.items()}


def by_method(table: DataFrame) -> Iterator[tuple[tuple[str, str, str], DataFrame]]:
    """Each method's name, colour and marker, with its rows."""
    for method, mark in marks(table["method"].unique()).items():
        yield mark, table[table["method"] == method]


def legend_above(figure: Any, axes: Axes, title: str, **layout: float) -> Any:
    """The keys of these axes, under a title that serves the whole figure."""
    keys = axes.get_legend_handles_labels()
    return figure.legend(*keys, loc="outside upper center", title=title, **layout)


def with_share(name: str, scores: DataFrame) -> str:
    """A method's name, and the share of the couplings that it estimated if that is not all."""
    share = scores["estimated"].mean()
    return f"{name} ({share:.0%})" if share < 1 else name
