"""Judge every claim on the experiments' tables."""

from spinfer.replication import claims
from spinfer.replication.stages.support.task import Task, run


def main(task: Task) -> None:
    tables = dict(zip(task.spec["tables"], map(task.read, task.inputs), strict=True))
    task.write(claims.judge(tables, task.spec["changes"], task.spec["assumed"]))


if __name__ == "__main__":
    run(main)
