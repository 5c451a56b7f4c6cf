"""Measure how far CLMT's mean field is from exact."""

import pandas as pd

from spinfer.replication.stages.support.task import Task
from spinfer.replication.studies.exactness import errors_of_mean_field


def main(task: Task) -> None:
    task.write(pd.DataFrame(errors_of_mean_field()))
