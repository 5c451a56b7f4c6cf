"""The Python that the jobs run, and the folder that they work in."""

import fcntl
import os
import sys
from pathlib import Path

from spinfer.core.sources import PACKAGE

STATE = Path(".snakemake")
# A conda environment must see an installed spinfer, but not the packages installed beside it.
_LINK = STATE / "spinfer-path" / "spinfer"
_IS_CHECKOUT = PACKAGE.parent.name == "src"


def name_interpreter(in_conda: bool) -> None:
    """Tell the commands where Python and spinfer are. As params, the paths would cause reruns."""
    os.environ["SPINFER_PYTHON"] = "python" if in_conda else sys.executable
    package = _LINK.absolute() if in_conda and not _IS_CHECKOUT else PACKAGE
    os.environ["SPINFER_PATH"] = str(package.parent)


def link_package() -> None:
    if not _IS_CHECKOUT:
        _LINK.parent.mkdir(exist_ok=True)
        _LINK.unlink(missing_ok=True)
        _LINK.symlink_to(PACKAGE)


def hold_folder() -> None:
    """Keep a second run out. Unlike Snakemake's own lock, this one ends with a killed process."""
    lock = os.open(STATE / "spinfer.lock", os.O_CREAT | os.O_WRONLY, 0o666)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit("Another run is working in this folder. Wait for it to end, then run again.")
    except OSError:
        print("This file system has no locks: start only one run in this folder.", file=sys.stderr)
