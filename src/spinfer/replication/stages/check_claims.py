"""Judge every claim on the experiments' tables."""

from spinfer.replication import claims
from spinfer.replication.stages.support.task import Task


def main(task: Task) -> None:
    tables = {f"{path.parent.name}/{path.stem}": task.read(path) for path in task.inputs}
    task.write(claims.judge(tables, task.spec["changes"]))
