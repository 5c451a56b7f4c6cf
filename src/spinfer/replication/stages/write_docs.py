"""Write the repository's copy of the verdicts, with small copies of the figures."""

from spinfer.replication.report.content import gather
from spinfer.replication.report.render import render, small_copy
from spinfer.replication.stages.support.task import Task, replacing


def main(task: Task) -> None:
    content, page = gather(task.inputs, task.spec), task.outputs[0]
    if content["counts"]["not checked"]:
        raise ValueError("some claims were not checked; refresh the docs from the default settings")
    (page.parent / "figures").mkdir(parents=True, exist_ok=True)
    for figure in content["figures"].values():
        with replacing(page.parent / "figures" / figure["picture"].name) as draft:
            draft.write_bytes(small_copy(figure["picture"], dpi=120))
    with replacing(page) as draft:
        draft.write_text(render("replication.md", **content), encoding="utf-8")
