"""Cancel the Slurm jobs that a killed run left behind, before their like are queued again."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from spinfer.replication.pipeline.environment import STATE


def cancel() -> None:
    """The caller holds the folder, so no live run has jobs in it."""
    if not ((STATE / "slurm_logs").is_dir() and shutil.which("squeue")):
        return
    if jobs := _queued():
        print(f"Cancelling {len(jobs)} jobs that an earlier run left queued.", file=sys.stderr)
    while jobs:  # one that is still ending could remove what its successor writes
        subprocess.run(["scancel", "--quiet", *jobs], check=False)
        time.sleep(2)
        jobs = _queued()


def _queued() -> list[str]:
    command = ["squeue", "--me", "--noheader", "--format", "%i|%j|%Z"]
    for _ in range(3):
        listing = subprocess.run(command, capture_output=True, text=True, check=False)
        if not listing.returncode:
            jobs = (
                line.split("|", 2) for line in listing.stdout.splitlines() if "|spinfer" in line
            )
            return [job for job, _, folder in jobs if Path(folder).resolve() == Path.cwd()]
        time.sleep(1)
    sys.exit(
        f"Cannot ask Slurm whether an earlier run left jobs queued: {listing.stderr.strip()}\n"
        f"Run again later or, if there are none, delete {STATE / 'slurm_logs'}."
    )
