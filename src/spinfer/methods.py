"""The one table of methods, for the library, the command line and the configuration.

Methods are named here, not imported, so that listing them costs nothing and so that the
workflow can tell which results an edit to one of them outdates.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple


class Method(NamedTuple):
    module: str
    function: str = "estimate"
    options: tuple[str, ...] = ()
    allows_absent: bool = False

    def load(self) -> Callable[..., Any]:
        return getattr(import_module(self.module), self.function)


METHODS = {
    "equilibrium": {
        "pseudo-likelihood": Method("spinfer.equilibrium.pseudo_likelihood", allows_absent=True),
        "likelihood": Method("spinfer.equilibrium.likelihood", allows_absent=True),
        "standard": Method("spinfer.equilibrium.standard"),
        "sign-flip": Method("spinfer.equilibrium.sign_flip"),
        "clustering": Method("spinfer.equilibrium.clustering", options=("width",)),
        "critical": Method("spinfer.equilibrium.critical"),
    },
    "kinetic": {
        "likelihood": Method("spinfer.kinetic.likelihood", allows_absent=True),
        "mean-field": Method("spinfer.kinetic.mean_field"),
        "yule-walker": Method("spinfer.kinetic.yule_walker", options=("clip",)),
        "naive": Method("spinfer.kinetic.weak_coupling", "naive"),
        "tap": Method("spinfer.kinetic.weak_coupling", "tap"),
        "debiased": Method("spinfer.kinetic.denoised", "debiased"),
        "shrinkage": Method("spinfer.kinetic.denoised", "shrinkage"),
        "lasso": Method("spinfer.kinetic.lasso", options=("penalty",), allows_absent=True),
        "decimation": Method("spinfer.kinetic.decimation", allows_absent=True),
    },
}
DEFAULT = {"equilibrium": "pseudo-likelihood", "kinetic": "likelihood"}


def find(
    model: str, name: str, options: Mapping[str, object] | None = None, *, absent: bool = False
) -> Method:
    """Look a method up, checking that it takes these options and, if asked, absent units."""
    table = METHODS[model]
    if not isinstance(name, str) or name not in table:
        raise ValueError(f"unknown {model} method {name!r}; choose from {', '.join(table)}")
    method = table[name]
    for option in options or ():
        if option not in method.options:
            owners = [other for other in table if option in table[other].options]
            cure = f"it belongs to {', '.join(owners)}" if owners else "leave it out"
            raise ValueError(f"method {name} has no option {option!r}; {cure}")
    if absent and not method.allows_absent:
        able = ", ".join(other for other in table if table[other].allows_absent)
        raise ValueError(f"method {name} cannot treat missing units as absent; use one of {able}")
    return method
