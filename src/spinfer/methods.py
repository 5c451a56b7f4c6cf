"""The one table of methods, for the library, the command line and the configuration.

Methods are named here, not imported, so that listing them costs nothing and so that the
workflow can tell which results an edit to one of them outdates.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from spinfer.core import limits

_YES_NO = ("yes", "no")


class Option(NamedTuple):
    """An option of a method: a number from `low` to `high`, or one of `choices`.

    With `switch`, true and false are allowed as well as numbers.
    """

    name: str
    help: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    switch: bool = False

    def parse(self, value: Any) -> str | float | bool:
        """The checked value, given as itself or as the text of a command line or of YAML."""
        if self.choices == _YES_NO and isinstance(value, bool):  # as YAML and Python spell them
            return "yes" if value else "no"
        if isinstance(value, str) and value in self.choices:
            return value
        if self.choices:
            raise ValueError(f"{self.name} must be {' or '.join(self.choices)}, not {value!r}")
        is_truth = str(value).lower() in ("true", "false")
        if is_truth and self.switch:
            return str(value).lower() == "true"
        with suppress(TypeError, ValueError):
            if not is_truth and self.low <= float(value) <= self.high:
                return float(value)
        numbers = f"one number from {self.low:g} to {self.high:g}"
        expected = f"true, false or {numbers}" if self.switch else numbers
        raise ValueError(f"{self.name} must be {expected}, not {value!r}")


WIDTH = Option("width", "the width of the density kernel", 1e-12, 1e3)
FLIP = Option(
    "flip",
    "turn the minority of the samples over (the default), or turn all to positive, as FV do",
    choices=("minority", "positive"),
)
CLIP = Option(
    "clip", "keep probabilities this far from 0 and 1; true is 1/2T", 1e-15, 0.4999, switch=True
)
DRIVES = Option("drives", "whether to adjust for shared activity (default: yes)", choices=_YES_NO)
PENALTY = Option("penalty", "the penalty (default: chosen by the extended BIC)", 1e-12, 1e3)


class Method(NamedTuple):
    module: str
    function: str = "estimate"
    options: tuple[Option, ...] = ()
    allows_absent: bool = False
    allows_lags: bool = False
    allows_inputs: bool = False
    most_units: float = math.inf
    fewest_rows: int = 0

    def load(self) -> Callable[..., Any]:
        return getattr(import_module(self.module), self.function)

    def checked(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Those of its own options that are given, each checked."""
        given = [option for option in self.options if options.get(option.name) is not None]
        return {option.name: option.parse(options[option.name]) for option in given}

    def check_size(self, name: str, units: int = 1, lags: int = 1, rows: float = math.inf) -> None:
        """Refuse, before any data are drawn or read, a size that the method's fit would refuse."""
        if units > self.most_units:
            raise ValueError(
                f"method {name} takes at most {self.most_units:,} units, not {units:,};"
                " use fewer, or another method"
            )
        if rows < self.fewest_rows:
            raise ValueError(f"method {name} takes at least {self.fewest_rows} samples; use more")
        if lags > 1 and not self.allows_lags:
            raise ValueError(f"method {name} takes no lags; leave them out, or use another method")
        if lags > limits.LAGS:
            raise ValueError(f"{lags:,} lags are past the limit of {limits.LAGS}; use fewer")


_regression = partial(Method, allows_absent=True, allows_lags=True, allows_inputs=True)
_pairwise = partial(Method, allows_absent=True, most_units=5000)
_by_unit = partial(_pairwise, allows_inputs=True)
METHODS = {
    "equilibrium": {
        "pseudo-likelihood": Method("spinfer.equilibrium.likelihoods.pseudo", allows_absent=True),
        "likelihood": Method("spinfer.equilibrium.likelihoods.exact", allows_absent=True),
        "standard": Method("spinfer.equilibrium.inversion.standard"),
        "sign-flip": Method("spinfer.equilibrium.inversion.sign_flip", options=(FLIP,)),
        "clustering": Method("spinfer.equilibrium.inversion.clustering", options=(WIDTH,)),
        "critical": Method("spinfer.equilibrium.inversion.critical"),
    },
    "kinetic": {
        "adjusted": _regression("spinfer.kinetic.adjusted.fitting", options=(DRIVES,)),
        "likelihood": _regression("spinfer.kinetic.likelihood"),
        "mean-field": Method("spinfer.kinetic.closed_form.mean_field"),
        "yule-walker": Method("spinfer.kinetic.closed_form.yule_walker", options=(CLIP,)),
        "naive": Method("spinfer.kinetic.closed_form.weak_coupling", "naive"),
        "tap": Method("spinfer.kinetic.closed_form.weak_coupling", "tap"),
        "debiased": Method("spinfer.kinetic.closed_form.denoised", "debiased"),
        "shrinkage": Method("spinfer.kinetic.closed_form.denoised", "shrinkage"),
        "lasso": _regression("spinfer.kinetic.sparse", "by_lasso", (PENALTY,)),
        "decimation": _regression("spinfer.kinetic.sparse", "by_decimation"),
    },
    "pairwise": {
        "pseudo-likelihood": _by_unit("spinfer.pairwise.pseudo_likelihood"),
        "lasso": _by_unit("spinfer.pairwise.sparse", "by_lasso", (PENALTY,)),
        "decimation": _by_unit("spinfer.pairwise.sparse", "by_decimation"),
        "likelihood": _pairwise("spinfer.pairwise.likelihood", most_units=24),
        "mean-field": _pairwise("spinfer.pairwise.mean_field"),
    },
    "spikes": {"correlogram": Method("spinfer.spikes.fitting", "fit")},
}
FIND_GROUPS = Method(
    "spinfer.equilibrium.grouping.finding", "find_groups", most_units=5000, fewest_rows=20
)
DEFAULT = {
    "equilibrium": "pseudo-likelihood",
    "kinetic": "adjusted",
    "pairwise": "pseudo-likelihood",
    "spikes": "correlogram",
}


def options_of(model: str) -> dict[str, Option]:
    """The options of all a model's methods, by name."""
    return {option.name: option for method in METHODS[model].values() for option in method.options}


def find(
    model: str,
    name: str,
    options: Mapping[str, object] | None = None,
    *,
    absent: bool = False,
    inputs: bool = False,
) -> Method:
    """Look a method up, checking that it takes these options and, if asked, gaps or inputs."""
    table = METHODS[model]
    if not isinstance(name, str) or name not in table:
        raise ValueError(f"unknown {model} method {name!r}; choose from {', '.join(table)}")
    method = table[name]
    for key, value in (options or {}).items():
        option = options_of(model).get(key)
        if value is not None and option not in method.options:
            owners = [other for other in table if option in table[other].options]
            cure = f"it belongs to {', '.join(owners)}" if owners else "leave it out"
            raise ValueError(f"method {name} has no option {key!r}; {cure}")
    method.checked(options or {})
    if absent and not method.allows_absent:
        able = ", ".join(other for other in table if table[other].allows_absent)
        raise ValueError(f"method {name} cannot treat missing units as absent; use one of {able}")
    if inputs and not method.allows_inputs:
        able = ", ".join(other for other in table if table[other].allows_inputs)
        raise ValueError(f"method {name} takes no inputs; use one of {able}")
    return method
