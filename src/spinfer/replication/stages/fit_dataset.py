"""Fit a user's file, as `spinfer fit` does."""

from spinfer.app import job
from spinfer.app.options import Options
from spinfer.replication.stages.support.task import Task


def main(task: Task) -> None:
    folder = task.outputs[1]
    job.run(Options.from_mapping(task.spec["options"]), folder)
    task.write(task.read(folder / "parameters.parquet"))
