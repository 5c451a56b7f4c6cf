"""Draw a figure from its tables, in each format asked for."""

import json
from importlib import import_module

import matplotlib.style

from spinfer.replication.stages.support.task import Task, replacing
from spinfer.style import GREY, style

# Where each format keeps a description, and how it is told to keep no date.
_DESCRIPTION = {"png": "Description", "pdf": "Subject", "svg": "Description", "eps": "Creator"}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def main(task: Task) -> None:
    draw = import_module(f"spinfer.replication.figures.{task.spec['kind']}").draw
    record = json.dumps(task.record())
    with style(), matplotlib.style.context(task.spec.get("style", [])):
        figure = draw(*map(task.read, task.inputs), experiments=task.spec["experiments"])
        if width := task.spec.get("width"):
            figure.set_size_inches(figure.get_size_inches() * width / figure.get_figwidth())
        if task.spec["reduced"]:
            note = "Reduced run: drawn below the papers’ scale"
            figure.supxlabel(note, x=0.99, ha="right", size=8, color=GREY, style="italic")
        for path in task.outputs:
            kind = path.suffix[1:]
            metadata = {_DESCRIPTION[kind]: record, **_UNDATED.get(kind, {})}
            with replacing(path) as draft:
                figure.savefig(draft, format=kind, metadata=metadata)
            figure.set_layout_engine("none")  # finding the layout is most of the time
