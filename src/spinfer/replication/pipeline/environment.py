"""Prepare the process that starts the jobs."""

import fcntl
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from spinfer.replication.pipeline.sources import PACKAGE

STATE = Path(".snakemake")
_refused = False


def share_interpreter() -> None:
    """Make a job's `python` this one, and its spinfer the one whose code was digested."""
    parent = PACKAGE.parent
    if parent.name != "src":
        # A conda environment must see spinfer, but not the packages installed beside it.
        parent = (STATE / "spinfer-path").absolute()
        link = parent / "spinfer"
        if link.resolve() != PACKAGE.resolve():
            parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(PACKAGE)
    os.environ["SPINFER_PATH"] = str(parent)
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])


def hold_folder() -> None:
    """Keep a second run out. Unlike Snakemake's own lock, this one ends with a killed process."""
    if not take_lock():
        sys.exit("Another run is working in this folder. Wait for it to end, then run again.")


def take_lock() -> bool:
    """Whether the folder is ours. Once refused, it stays so: the start-up check was skipped."""
    global _refused
    try:
        if not _refused:
            fcntl.flock(_lock_file(), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        _refused = True
    except OSError:
        print("This file system has no locks: start only one run in this folder.", file=sys.stderr)
    return not _refused


def release_lock() -> None:
    with suppress(OSError):
        fcntl.flock(_lock_file(), fcntl.LOCK_UN)


@cache
def _lock_file() -> int:
    STATE.mkdir(exist_ok=True)
    return os.open(STATE / "spinfer.lock", os.O_CREAT | os.O_WRONLY, 0o666)
