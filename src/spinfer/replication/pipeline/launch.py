"""`spinfer run`: the bundled workflow, into the current folder."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from spinfer.core.sources import PACKAGE


def run(arguments: list[str]) -> NoReturn:
    """Become Snakemake, on all cores unless the arguments or a profile say otherwise."""
    root = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
    arguments = [_bundled(argument, root) for argument in arguments]
    options = ["--snakefile", str(root / "Snakefile")]
    has_profile = os.environ.get("SNAKEMAKE_PROFILE", "none") not in ("", "none")
    if not has_profile and not any(
        word.startswith(("-c", "-j", "--cores", "--jobs", "--profile")) for word in arguments
    ):
        options.append("--cores=all")
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *options, *arguments])


def _bundled(argument: str, root: Path) -> str:
    """`config/quick.yaml` and `profiles/slurm` mean ours, unless the user has their own."""
    option, equals, path = argument.rpartition("=")
    ours = path.startswith(("config/", "profiles/")) and (root / path).exists()
    return f"{option}{equals}{root / path}" if ours and not Path(path).exists() else argument
