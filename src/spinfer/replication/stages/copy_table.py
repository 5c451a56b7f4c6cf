"""Publish, as a figure's table, a result that needs no aggregating."""

from spinfer.replication.stages.support.task import Task


def main(task: Task) -> None:
    task.write(task.read(task.inputs[0]))
