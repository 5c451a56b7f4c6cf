"""Cancel the Slurm jobs that a killed run left, which could overwrite this run's results."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from spinfer.replication.pipeline.environment import STATE

_MARK = STATE / "spinfer.queued"  # the last run in this folder submitted jobs
_PATIENCE = 120  # seconds


def cancel(will_submit: bool) -> None:
    """The caller holds the folder, so no live run has jobs in it."""
    if _MARK.exists() and shutil.which("squeue"):
        deadline = time.monotonic() + _PATIENCE
        while jobs := _queued():  # one that is still ending could remove what its successor writes
            if time.monotonic() > deadline:
                sys.exit(f"Jobs {' '.join(jobs)} of an earlier run will not end; run again later.")
            subprocess.run(["scancel", "--quiet", *jobs], check=False, timeout=_PATIENCE)
            time.sleep(2)
    _MARK.unlink(missing_ok=True)
    if will_submit:
        _MARK.touch()


def _queued() -> list[str]:
    command = ["squeue", "--me", "--noheader", "--format", "%i|%j|%Z"]
    try:
        listing = subprocess.check_output(command, text=True, timeout=_PATIENCE)
    except subprocess.SubprocessError:
        sys.exit(f"Cannot ask Slurm for an earlier run's jobs. If there are none, delete {_MARK}.")
    jobs = [line.split("|", 2) for line in listing.splitlines() if "|spinfer" in line]
    here = [job for job, _, folder in jobs if Path(folder).resolve() == Path.cwd()]
    return [job for job in here if job != os.environ.get("SLURM_JOB_ID")]  # this run may be one
