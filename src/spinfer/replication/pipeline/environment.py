"""Prepare the process that starts the jobs."""

import fcntl
import os
import sys
from pathlib import Path

from spinfer.replication.pipeline.sources import PACKAGE

_STATE = Path(".snakemake")


def share_interpreter() -> None:
    """Make a job's `python` this one, and its spinfer the one whose code was digested."""
    parent = PACKAGE.parent
    if parent.name != "src":
        # A conda environment must see spinfer, but not the packages installed beside it.
        parent = (_STATE / "spinfer-path").absolute()
        link = parent / "spinfer"
        if link.resolve() != PACKAGE.resolve():
            parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(PACKAGE)
    os.environ["SPINFER_PATH"] = str(parent)
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])


def hold_folder() -> None:
    """Keep a second run out. Unlike Snakemake's own lock, this one ends with a killed process."""
    descriptor = os.open(_STATE / "spinfer.lock", os.O_CREAT | os.O_WRONLY, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit("Another run is working in this folder. Wait for it to end, then run again.")
    except OSError:
        print("This file system has no locks: start only one run in this folder.", file=sys.stderr)
