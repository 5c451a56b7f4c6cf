"""A copy of the project in which a test may run the workflow, and edit whatever it likes."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import yaml

from tests.workflow.forking import run_snakemake

ROOT = Path(__file__).parents[2]
QUICK = ("--configfile", "config/quick.yaml")
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    "PIP_COMPILE": "0",  # most of an install would go on modules that nothing imports
}
_PARTS = ("config", "envs", "profiles", "src", "workflow")
_FILES = (".python-version", "LICENSE", "README.md", "Snakefile", "pyproject.toml")
_UNFINISHED = shutil.ignore_patterns("*.pyc.*")  # bytecode that another process is writing


def only(**sections):
    """An overlay that leaves nothing but these experiments and figures."""
    defaults = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    return sections | {
        section: dict.fromkeys(defaults[section]) | sections.get(section, {})
        for section in ("experiments", "figures")
    }


TINY = only(
    samples=100,
    repeats=4,
    experiments={"symmetric": {"N": [20, 40], "methods": ["sign-flip"]}},
    figures={"fig05": {}},
)


def example(page, words):
    """The block of code in a page of the docs that holds these words."""
    blocks = re.findall(r"^```\w*\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    [block] = [block for block in blocks if words in block]
    return block


def shell(script, folder, *, check=True, env=(), **options):
    """Run commands as a user would, with all that they print in `stdout`."""
    done = subprocess.run(
        ["bash", "-ec", script] if isinstance(script, str) else script,
        cwd=folder,
        env=ENVIRONMENT | dict(env),
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **options,
    )
    assert not (check and done.returncode), done.stdout
    return done


def snakemake(folder, *arguments, check=True):
    """As `shell` would run it, but sooner."""
    done = run_snakemake(arguments, folder, ENVIRONMENT)
    assert not (check and done.returncode), done.stdout
    return done


def assert_same_tables(results, expected):
    """Timings aside."""
    ours, theirs = (
        {path.name: path for path in folder.glob("tables/*") if not path.stem.endswith("_time")}
        for folder in (results, expected)
    )
    assert theirs
    assert ours.keys() == theirs.keys()
    for name, path in ours.items():
        pd.testing.assert_frame_equal(
            pd.read_parquet(path), pd.read_parquet(theirs[name]), check_exact=True, obj=name
        )


class Checkout:
    def __init__(self, folder, arguments):
        self.folder, self.arguments, self.results = folder, arguments, folder / "results"

    @classmethod
    def fresh(cls, folder, overlay=None):
        """Without an overlay, it makes the quick run."""
        for part in _PARTS:
            shutil.copytree(ROOT / part, folder / part, ignore=_UNFINISHED)
        for name in _FILES:
            shutil.copy2(ROOT / name, folder)
        checkout = cls(folder, QUICK)
        return checkout.configure(overlay) if overlay else checkout

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True, dirs_exist_ok=True)
        return Checkout(folder, self.arguments)

    @contextmanager
    def sharing_kernels(self):
        """Run the project's own source, so that no kernel is compiled both here and by a test."""
        source = self.folder / "src"
        shutil.rmtree(source)
        source.symlink_to(ROOT / "src")
        try:
            yield
        finally:
            source.unlink()
            shutil.copytree(ROOT / "src", source, ignore=_UNFINISHED)

    def configure(self, overlay):
        (self.folder / "overlay.yaml").write_text(yaml.safe_dump(overlay, sort_keys=False))
        self.arguments = ("--configfile", "overlay.yaml")
        return self

    def edit(self, module):
        with (self.folder / "src/spinfer" / module).open("a") as file:
            file.write("\nEDITED = True\n")

    def completed(self, arguments):
        cores = () if {"--cores", "--profile"} & set(arguments) else ("--cores", "2")
        return [*arguments, *cores, *self.arguments]

    def command(self, *arguments):
        return [sys.executable, "-m", "snakemake", *self.completed(arguments)]

    def run(self, *arguments, check=True):
        return snakemake(self.folder, *self.completed(arguments), check=check)

    def run_in_new_python(self, **options):
        """Forked runs share one seed for hashes, which would hide a key that depends on it."""
        return shell(self.command(), self.folder, **options)

    def start(self, *arguments, env=()):
        return subprocess.Popen(
            self.command(*arguments),
            cwd=self.folder,
            env=ENVIRONMENT | dict(env),
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            # Tests that run in a shell's background would pass on that Ctrl-C is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def planned(self, *arguments):
        """The first output of each job that a run would start, under results/, less its suffix."""
        said = self.run(*arguments, "--dry-run").stdout
        return set(re.findall(r"^ +output: results/([^.]+)\.", said, re.M))

    def made(self):
        """When each output was written."""
        return {
            str(path.relative_to(self.results)): path.stat().st_mtime_ns
            for path in self.results.rglob("*")
            if path.is_file() and path.suffix != ".log"
        }
