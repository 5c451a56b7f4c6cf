"""The estimators that an experiment may name: the library's, or a user's `module:function`."""

import ast
import os
import re
from functools import cache

from spinfer import methods
from spinfer.core import sources

_FIND_GROUPS = methods.Method("spinfer.equilibrium.grouping", "find_groups", most_units=5000)
# The library's model that fits each model of experiment.
_FITTED_AS = {
    "equilibrium": "equilibrium",
    "kinetic": "kinetic",
    "pairwise": "pairwise",
    "scenarios": "kinetic",
}
# The methods for each model of experiment, with the one used if none is named.
TABLES = {model: methods.METHODS[fitted] for model, fitted in _FITTED_AS.items()}
TABLES["groups"] = {"find-groups": _FIND_GROUPS}
DEFAULT = {model: methods.DEFAULT[fitted] for model, fitted in _FITTED_AS.items()}
DEFAULT["kinetic"] = "likelihood"  # a simulated KIM has nothing to adjust for
DEFAULT["groups"] = "find-groups"

# The module whose `fit` takes a model's data and the name of a method.
FITTING = {model: f"spinfer.{fitted}.fitting" for model, fitted in _FITTED_AS.items()}
READINGS = "spinfer.replication.stages.support.readings"  # of a clipped Yule-Walker


@cache
def find(model: str, name: str) -> methods.Method:
    if name in TABLES[model]:
        return TABLES[model][name]
    if not re.fullmatch(r"\w+(\.\w+)*:\w+", name):
        known = ", ".join(TABLES[model])
        raise ValueError(
            f"unknown {model} method {name!r}; choose from {known}, or module:function"
        )
    module, function = name.split(":")
    path = sources.reached(module)[module]
    if not re.search(rf"\b{function}\b|import \*", ast.unparse(sources.parsed(path))):
        raise ValueError(f"{path} has no function {function}")
    return methods.Method(module, function)


def modules(model: str, name: str) -> list[str]:
    """The modules that a method loads by name. A user's function may call any of our methods."""
    used = TABLES[model].values() if ":" in name else []
    fitting = [FITTING[model]] if model in FITTING else []
    if (model, name) == ("kinetic", "yule-walker"):
        fitting.append(READINGS)
    return fitting + [method.module for method in (find(model, name), *used)]


def folder_of(name: str) -> str:
    """Where a user's function is imported from."""
    return os.path.relpath(sources.folder_of(name.split(":")[0]))
