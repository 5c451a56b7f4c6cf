"""The walker of imports, and the way that imports point."""

import ast
from importlib.util import resolve_name

import pytest

from spinfer.core import sources

MODULES = {
    ".".join(path.relative_to(sources.PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path
    for path in sources.PACKAGE.rglob("*.py")
}
PACKAGES = {name.split(".")[1] for name, path in MODULES.items() if name.count(".") > 1}
# The packages of ours that each may import, beside the single modules at the top.
ALLOWED = {
    "core": set(),
    "logistic": {"core"},
    "equilibrium": {"core", "logistic"},
    "pairwise": {"core", "logistic", "equilibrium"},
    "kinetic": {"core", "logistic"},
    "spikes": {"core"},
    "data": {"core", "spikes"},
    "plot": {"core"},
    "app": PACKAGES,
    "replication": PACKAGES,
}


def imports(module):
    path = MODULES[module]
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            for name in (f"{origin}.{alias.name}" for alias in node.names):
                yield name if name in MODULES else origin


def test_a_users_module_reaches_its_neighbours_and_ours_but_no_library(tmp_path, monkeypatch):
    files = {
        "mine/__init__.py": "",
        "mine/fit.py": "import numpy, helper\ndef fit():\n    from . import late, NAME",
        "mine/late.py": "try: 1\nexcept: from spinfer.core import runs",
        "mine/unused.py": "",
        "helper.py": "from .nowhere import nothing",
        "numpy.py": "",
    }
    own = {"mine", "mine.fit", "mine.late", *sources.reached("spinfer.core.runs")}
    for folder, beside in (("study", {"helper", "numpy"}), ("site-packages", set())):
        (tmp_path / folder / "mine").mkdir(parents=True)
        for name, text in files.items():
            (tmp_path / folder / name).write_text(text)
        monkeypatch.syspath_prepend(tmp_path / folder)
        assert sources.reached("mine.fit").keys() == own | beside


def test_the_walker_finds_every_import_of_ours():
    for module in MODULES:
        assert set(imports(module)) & MODULES.keys() <= sources.reached(module).keys(), module


@pytest.mark.parametrize("package", sorted(PACKAGES))
def test_imports_point_one_way(package):
    own = [name for name in MODULES if name.split(".")[1:2] == [package]]
    reached = {name.split(".")[1] for name in sources.reached(*own) if "." in name}
    assert reached & PACKAGES <= {package} | ALLOWED[package]


@pytest.mark.parametrize("package", ["equilibrium", "kinetic"])
def test_the_library_knows_nothing_of_files_plots_or_snakemake(package):
    own = [name for name in MODULES if name.startswith(f"spinfer.{package}")]
    of_the_machine = {"spinfer.core.kernels", "spinfer.core.memory", "spinfer.core.sources"}
    reached = sources.reached(*own).keys() - of_the_machine
    used = {name.split(".")[0] for module in reached for name in imports(module)}
    assert not used & {"matplotlib", "pathlib", "pyarrow", "snakemake", "yaml"}
