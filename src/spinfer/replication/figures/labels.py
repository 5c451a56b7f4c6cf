"""The names, colours and symbols that stand for the same thing in every figure."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

from spinfer.app.style import BLACK, BLUE, COLOURS, GREEN, GREY, ORANGE, PURPLE, RED, SKY

EQUILIBRIUM = {
    "standard": "Standard inversion",
    "sign-flip": "Sign flip",
    "clustering": "Clustering",
    "critical": "Critical inversion",
    "pseudo-likelihood": "Pseudo-likelihood",
    "likelihood": "Exact likelihood",
}
# Each method's name, colour and marker.
KINETIC = {
    "mean-field": ("Mean field", BLUE, "o"),
    "yule-walker": ("Yule–Walker", RED, "s"),
    "yule-walker-unclipped": ("Yule–Walker, unclipped spins", GREEN, "D"),
    "yule-walker-psi": (r"Yule–Walker, $\Psi$ taken as $J$", PURPLE, "^"),
    "likelihood": ("Likelihood", BLACK, "X"),
    "adjusted": ("Adjusted", SKY, "<"),
    "pseudo-likelihood": ("Pseudo-likelihood", BLUE, "o"),
    "find-groups": ("Greatest pseudo-likelihood", GREEN, "D"),
    "naive": ("Naive mean field", GREY, "v"),
    "tap": ("TAP", GREY, "^"),
    "debiased": ("Debiased", SKY, "P"),
    "shrinkage": ("Shrinkage", GREEN, "D"),
    "lasso": ("Lasso", ORANGE, "*"),
    "decimation": ("Decimation", PURPLE, "h"),
}
BIAS, RMSE = r"bias of $\hat J$ / mean coupling", r"RMSE of $\hat J$ / mean coupling"


def kinetic(method: str) -> tuple[str, str, str]:
    return KINETIC.get(method, (method, GREY, "o"))


def method_name(method: str) -> str:
    """As plain text, for a table."""
    name = KINETIC[method][0] if method in KINETIC else EQUILIBRIUM.get(method, method)
    return name.replace(r"\Psi", "Ψ").replace("$", "")


def symbol(parameter: str) -> str:
    """J12 as mathematics, without the dollars."""
    return f"{parameter[0]}_{{{parameter[1:]}}}" if parameter[1:] else parameter


def model_parameters(experiment: dict[str, Any]) -> list[str]:
    """The settings of an equilibrium experiment that stay fixed, as mathematics."""
    J, h, N = experiment["J"], experiment["h"], experiment["N"]
    if isinstance(J, list) and isinstance(J[0], list):
        pairs = [(a, b) for a in range(len(J)) for b in range(a, len(J))]
        fixed = [f"$J_{{{a + 1}{b + 1}}} = {J[a][b]:g}$" for a, b in pairs] if len(J) < 3 else []
        fields = h if isinstance(h, list) else [h]
        fixed.append(f"$h = ({', '.join(f'{{{value:g}}}' for value in fields)})$")
    else:
        values = {"J": J if isinstance(J, list) else [J], "h": h if isinstance(h, list) else [h]}
        fixed = [f"${name} = {each[0]:g}$" for name, each in values.items() if len(each) == 1]
    return fixed + [f"$N = {N[0]}$"] * (len(N) == 1)


def sampling(experiment: dict[str, Any]) -> str:
    where = " from the minor peak" if "peak" in experiment else ""
    return f"{experiment['repeats']} repeats of $M = {experiment['samples']}${where}"


def marks(methods: Iterable[str]) -> dict[str, tuple[str, str, str]]:
    """Each method's name, colour and marker. A user's take colours that the others leave free."""
    known = {method: KINETIC.get(method) for method in methods}
    taken = [mark[1] for mark in known.values() if mark]
    free = zip(cycle(sorted(COLOURS, key=taken.count)), cycle(">dp8"))
    return {method: mark or (method, *next(free)) for method, mark in known.items()}
