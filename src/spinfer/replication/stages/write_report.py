"""Write the report: one page that needs no other file and no network."""

import subprocess
from datetime import UTC, datetime
from pathlib import Path

import yaml
from PIL import Image

from spinfer.replication.report.content import gather
from spinfer.replication.report.render import render
from spinfer.replication.stages.support.task import Task, reading, replacing
from spinfer.replication.stages.support.timing import hardware


def main(task: Task) -> None:
    _verify(task)
    seconds = task.earlier_seconds()
    versions = task.record()["versions"]
    page = render(
        "index.html",
        **gather(task.inputs, task.spec),
        key=task.spec["key"],
        settings=yaml.safe_dump(task.spec["config"], default_flow_style=None, sort_keys=False),
        run={
            "Written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
            "Commit": _commit(),
            "Hardware": hardware(),
            "Run time": f"{sum(seconds.values()):.0f} s of computing, in the {len(seconds)} jobs"
            " behind the tables (starting up and drawing aside)",
            "Versions": ", ".join(f"{name} {number}" for name, number in versions.items()),
        },
    )
    with replacing(task.outputs[0]) as draft:
        draft.write_text(page, encoding="utf-8")


def _verify(task: Task) -> None:
    """Name a damaged input before the page takes it in."""
    for path in task.inputs:
        if path.suffix == ".parquet":
            task.read(path)
        with reading(path):
            if path.suffix == ".png":
                Image.open(path).verify()
            if path.is_dir():  # a user's fit
                for name in yaml.safe_load((path / "settings.yaml").read_bytes())["written"]:
                    (path / name).stat()


def _commit() -> str:
    root = Path(__file__).resolve().parents[4]
    if not (root / ".git").exists():
        return "none: not run from a git checkout"
    command = "git describe --always --dirty --long --abbrev=12"
    found = subprocess.run(command, shell=True, cwd=root, capture_output=True, text=True)
    return found.stdout.strip() or "unknown"
