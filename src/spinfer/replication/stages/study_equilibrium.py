"""Run one of the studies behind FV's claims: `sweeps`, `criticality` or `limits`."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from spinfer.progress import track
from spinfer.replication.stages.support import seeds
from spinfer.replication.stages.support.task import Task
from spinfer.replication.studies import limits, sweeps


def main(task: Task) -> None:
    task.write(pd.DataFrame(_rows(task.spec)))


def _rows(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if spec["experiment"] == "limits":
        yield from limits.approach_to_limits()
    elif spec["experiment"] == "criticality":
        yield from limits.power_of_critical_test(seeds.generator(spec, "power"))
    else:
        for name in track(list(sweeps.SWEEPS), "sweeping the assumed values"):
            rows = sweeps.run(sweeps.SWEEPS[name], seeds.generator(spec, name))
            yield from ({"sweep": name} | row for row in rows)
