"""Write the repository's copy of the verdicts, with its tables and small copies of the figures."""

from spinfer.replication.report import manual
from spinfer.replication.report.content import gather
from spinfer.replication.stages.support.task import Task, replacing


def main(task: Task) -> None:
    for name, content in manual.files(gather(task.inputs, task.spec)):
        path = task.outputs[0].parent / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content)
