"""A rule's inputs, resources and parameters, as the functions that Snakemake calls for a job."""

from collections.abc import Callable, Mapping
from typing import Any

from snakemake.io import ancient, local

from spinfer.replication.pipeline import freshness
from spinfer.replication.pipeline.job import Job
from spinfer.replication.pipeline.plan import Plan


class Directives:
    """`placed` gives a path the prefix, if any, of the workflow that imports ours."""

    def __init__(self, plan: Plan, placed: Callable[[str], str], rule: str) -> None:
        self.plan, self.placed, self.rule = plan, placed, rule
        self.resources = {
            "mem_mb": lambda wildcards, attempt: self._job(wildcards).cost.mem_mb(attempt),
            "runtime": lambda wildcards, attempt: self._job(wildcards).cost.minutes(attempt),
        }
        self.params = {
            "stage": lambda wildcards: self._job(wildcards).stage,
            "spec": lambda wildcards: self._job(wildcards).json,
        }

    def inputs(self, wildcards: Mapping[str, str]) -> dict[str, Any]:
        job, clock = self._job(wildcards), local(freshness.CLOCK)
        outdated = freshness.outdated(map(self.placed, job.outputs), job.key)
        return {"data": job.inputs, "clock": clock if outdated else ancient(clock)}

    def _job(self, wildcards: Mapping[str, str]) -> Job:
        return self.plan.job(self.rule, **dict(wildcards.items()))
