"""The estimators that an experiment may name: the library's, or a user's `module:function`."""

import ast
import os
import re
from functools import cache

from spinfer import methods
from spinfer.core import sources

# The library's model that fits each model of experiment.
_FITTED_AS = {
    "equilibrium": "equilibrium",
    "kinetic": "kinetic",
    "pairwise": "pairwise",
    "scenarios": "kinetic",
}
# For each model of experiment: its methods, the one used if none is named, and the module whose
# `fit` takes the data and a method's name.
TABLES = {model: methods.METHODS[fitted] for model, fitted in _FITTED_AS.items()}
TABLES["groups"] = {"find-groups": methods.FIND_GROUPS}
DEFAULT = {model: methods.DEFAULT[fitted] for model, fitted in _FITTED_AS.items()}
DEFAULT["kinetic"] = "likelihood"  # a simulated KIM has nothing to adjust for
DEFAULT["groups"] = "find-groups"
FITTING = {model: f"spinfer.{fitted}.fitting" for model, fitted in _FITTED_AS.items()}
READINGS = "spinfer.replication.stages.support.readings"  # of a clipped Yule-Walker


def options(model: str) -> dict[str, methods.Option]:
    return methods.options_of(_FITTED_AS[model]) if model in _FITTED_AS else {}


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
    loaded = [find(model, name).module]
    if model in FITTING:
        loaded.append(FITTING[model])
    if (model, name) == ("kinetic", "yule-walker"):
        loaded.append(READINGS)
    if ":" in name:
        loaded += [method.module for method in TABLES[model].values()]
    return loaded


def folder_of(name: str) -> str:
    """Where a user's function is imported from."""
    return os.path.relpath(sources.folder_of(name.split(":")[0]))
