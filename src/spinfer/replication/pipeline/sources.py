"""A digest of the code that a job runs. Snakemake itself cannot see behind `python -m`."""

import hashlib
import re
from functools import cache
from importlib import metadata
from pathlib import Path

import spinfer

PACKAGE = Path(spinfer.__file__).parent
# Parsing every module in full would take a fifth of a run that has nothing to do.
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+(\.[\w.]*|spinfer[\w.]*)[ \t]+import[ \t]+(\([^)]*\)|.+)"
    r"|import[ \t]+(spinfer[\w.]*))",
    re.MULTILINE,
)

version = cache(metadata.version)


@cache
def digest(*modules: str) -> str:
    """Changes when any of these modules does, or anything of ours that they import."""
    total = hashlib.sha256()
    for module in sorted(reached(*modules)):
        total.update(f"{module}\0{_text(module)}\0".encode())
    return total.hexdigest()[:20]


def reached(*modules: str) -> set[str]:
    found, waiting = set(), list(modules)
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += _imports(module)
    return found


@cache
def _imports(module: str) -> list[str]:
    """Modules imported by name. A package counts only if something is taken from its __init__."""
    imported = []
    for origin, names, whole in _IMPORT.findall(_text(module)):
        if level := len(origin) - len(origin.lstrip(".")):
            is_package = str(_path(module)).endswith("__init__.py")
            parents = module.split(".")[: module.count(".") + 1 + is_package - level]
            origin = ".".join([*parents, origin[level:]]).rstrip(".")
        for name in re.findall(r"\w+", re.sub(r"#.*|\bas\s+\w+", "", names)):
            imported.append(f"{origin}.{name}" if _path(f"{origin}.{name}") else origin)
        imported += [whole] * bool(whole)
    return imported


@cache
def _text(module: str) -> str:
    path = _path(module)
    return path.read_text(encoding="utf-8") if path else ""


@cache
def _path(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split(".")[1:])
    candidates = (stem / "__init__.py", stem.with_suffix(".py"))
    return next((path for path in candidates if path.is_file()), None)


@cache
def file_digest(path: Path) -> str:
    """Of a file's content or, past 100 MB, of its size and time of change."""
    status = path.stat()
    if status.st_size > 100e6:
        return f"{status.st_size}-{status.st_mtime_ns}"
    return hashlib.sha256(path.read_bytes()).hexdigest()[:20]
