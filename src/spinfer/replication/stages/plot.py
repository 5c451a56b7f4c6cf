"""Draw a figure from its tables, as PNG and PDF."""

import json
from importlib import import_module

from spinfer.app.style import GREY, style
from spinfer.replication.stages.support.task import Task, replacing, run


def main(task: Task) -> None:
    draw = import_module(f"spinfer.replication.figures.{task.spec['kind']}").draw
    record = json.dumps(task.record())
    with style():
        figure = draw(*map(task.read, task.inputs), experiments=task.spec["experiments"])
        if task.spec["reduced"]:
            note = "Reduced run: drawn below the papers’ scale"
            figure.supxlabel(note, x=0.99, ha="right", size=8, color=GREY, style="italic")
        png, pdf = task.outputs
        with replacing(png) as draft:
            figure.savefig(draft, format="png", metadata={"Description": record})
        figure.set_layout_engine("none")  # the layout is found, and finding it is most of the time
        with replacing(pdf) as draft:
            figure.savefig(draft, format="pdf", metadata={"Subject": record, "CreationDate": None})


if __name__ == "__main__":
    run(main)
