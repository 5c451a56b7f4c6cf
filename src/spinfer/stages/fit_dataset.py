"""Fit a user's file, as `spinfer fit` does."""

from spinfer import analysis
from spinfer.data.options import Options
from spinfer.stages.support.task import Task, run


def main(task: Task) -> None:
    folder = task.outputs[1]
    analysis.run(Options.from_mapping(task.spec["options"]), folder)
    task.write(task.read(folder / "parameters.parquet"))


if __name__ == "__main__":
    run(main)
