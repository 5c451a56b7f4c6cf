"""The estimators that an experiment may name: the library's, or a user's `module:function`."""

import ast
import os
import re
import sys
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from spinfer import methods
from spinfer.replication.pipeline import sources

# The library's methods for each model of experiment, with the one used if none is named.
TABLES = methods.METHODS | {
    "scenarios": methods.METHODS["kinetic"],
    "groups": {
        "find-groups": methods.Method(
            "spinfer.equilibrium.grouping", "find_groups", most_units=5000
        )
    },
}
DEFAULT = methods.DEFAULT | {
    "kinetic": "likelihood",  # a simulated KIM has nothing to adjust for
    "scenarios": "adjusted",
    "groups": "find-groups",
}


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
    path = _file(_folder(module), module)
    if not (path and re.search(rf"\b{function}\b|import \*", ast.unparse(_parsed(path)))):
        raise ValueError(f"{path} has no function {function}")
    return methods.Method(module, function)


def options(model: str) -> dict[str, methods.Option]:
    return {option.name: option for method in TABLES[model].values() for option in method.options}


def modules(model: str, name: str) -> list[str]:
    """Our modules that a method loads by name. A user's function may call any of them."""
    if ":" not in name:
        return [find(model, name).module]
    return [method.module for method in TABLES[model].values()] + _reached(name.split(":")[0])[1]


def users_code(names: list[str]) -> dict[str, dict[str, object]]:
    """For each user's module, its folder and the digest of each file there that it imports."""
    return {
        module: {
            "folder": os.path.relpath(_folder(module)),
            "files": [sources.file_digest(path) for path in _reached(module)[0]],
        }
        for module in (name.split(":")[0] for name in names if ":" in name)
    }


@cache
def _reached(module: str) -> tuple[list[Path], list[str]]:
    """The user's files that a module imports, itself among them, and the modules of ours."""
    folder, found, ours, waiting = _folder(module), set(), set(), [module]
    # An installed package lies beside all the others, which are not the user's.
    family = module.split(".")[0] if folder.name.endswith("-packages") else ""
    while waiting:
        name = waiting.pop()
        if name.split(".")[0] == "spinfer":
            ours.add(name)
        elif name.startswith(family) and (path := _file(folder, name)) and path not in found:
            found.add(path)
            waiting += [*_imports(path, name), name.rpartition(".")[0]]
    return sorted(found), sorted(ours)


def _imports(path: Path, module: str) -> list[str]:
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    names = []
    for node in ast.walk(_parsed(path)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(re.findall(r"\w+", package)):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return names


def _parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise ValueError(f"{path}, line {error.lineno}: {error.msg}") from None


def _folder(module: str) -> Path:
    for folder in (".", *sys.path):
        if _file(Path(folder), module):
            return Path(folder)
    raise ValueError(f"there is no module {module}; put it in this folder, or on PYTHONPATH")


def _file(folder: Path, module: str) -> Path | None:
    stem = folder.joinpath(*module.split("."))
    candidates = (stem / "__init__.py", Path(f"{stem}.py"))
    return next((path for path in candidates if module and path.is_file()), None)
