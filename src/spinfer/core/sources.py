"""A digest of a module and of all that it imports: neither Snakemake nor Numba follows imports."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


@cache
def digest(*modules: str) -> str:
    """Changes when any of these modules does, anything that they reach, or templates beside it."""
    total = hashlib.sha256()
    for module, path in sorted(reached(*modules).items()):
        total.update(f"{module}\0".encode() + _content(path) + _templates(path.parent))
    return total.hexdigest()[:20]


def reached(*modules: str) -> dict[str, Path]:
    """These modules, and those of spinfer or beside them that they import, with their files."""
    found, waiting = {}, [(module, folder_of(module)) for module in modules]
    while waiting:
        module, folder = waiting.pop()
        if module not in found and (path := file_of(module, folder)):
            found[module] = path
            waiting += [(name, folder) for name in _imports(module, path, folder)]
    return found


def folder_of(module: str) -> Path:
    """The folder from which a module is imported."""
    for folder in map(Path, (".", *sys.path)):
        if file_of(module, folder):
            return folder
    raise ValueError(f"there is no module {module}; put it in this folder, or on PYTHONPATH")


def file_of(module: str, folder: Path) -> Path | None:
    root = PACKAGE.parent if _top(module) == "spinfer" else folder
    stem = root.joinpath(*module.split("."))
    candidates = (stem / "__init__.py", Path(f"{stem}.py"))
    return next((path for path in candidates if module and path.is_file()), None)


def parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(_content(path))
    except SyntaxError as error:
        raise ValueError(f"{path}, line {error.lineno}: {error.msg}") from None


@cache
def _imports(module: str, path: Path, folder: Path) -> list[str]:
    parent = module.rpartition(".")[0]
    package = module if path.name == "__init__.py" else parent
    # Our own __init__ files only export names, so they count only where one is taken from them.
    names = [] if _top(module) == "spinfer" else [parent]
    for node in _statements(parsed(path)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # a relative import with no package to be relative to
                origin = resolve_name("." * node.level + (node.module or ""), package)
                members = [f"{origin}.{alias.name}" for alias in node.names]
                names += [member if file_of(member, folder) else origin for member in members]
    if _top(module) == "spinfer" or folder.name.endswith("-packages"):
        # What lies beside an installed package is other people's libraries.
        return [name for name in names if _top(name) in ("spinfer", _top(module))]
    return names


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """`ast.walk` without the expressions, which are most of a module and hold no import."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


@cache
def _templates(folder: Path) -> bytes:
    files = sorted(folder.glob("templates/*")) if folder.is_relative_to(PACKAGE) else []
    return b"".join(map(_content, files))


@cache
def _content(path: Path) -> bytes:
    return path.read_bytes()


def _top(module: str) -> str:
    return module.partition(".")[0]
