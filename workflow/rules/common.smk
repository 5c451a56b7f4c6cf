"""Load and check the configuration, and plan the jobs that the rules describe."""

import os
import sys
from pathlib import Path

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).resolve().parents[1]
if (ROOT / "src" / "spinfer").is_dir():  # a checkout runs its own code, whatever is installed
    sys.path.insert(0, str(ROOT / "src"))

from spinfer.pipeline import freshness, settings
from spinfer.pipeline.environment import hold_folder, share_interpreter
from spinfer.pipeline.plan import Plan

try:
    plan = Plan(settings.load(ROOT, config), ROOT)
except ValueError as error:
    sys.exit(f"Invalid configuration: {error}")
share_interpreter()
config.update(plan.config)  # for the captions of `snakemake --report`

ENVIRONMENT = str(ROOT / "envs" / "conda.yaml")
STAGE = (
    "python -P -m spinfer.stages.{params.stage} --spec {params.spec:q}"
    " --input {input.data:q} --output {output:q} --log {log:q}"
)


wildcard_constraints:
    name=r"[\w-]+",
    method=r"[\w-]+",
    batch=r"\d+",


class planned:
    """What a rule asks of the plan, for the job with its wildcards."""

    def __init__(self, rule):
        self.job = lambda wildcards: plan.job(rule, wildcards)
        self.stage = lambda wildcards: self.job(wildcards).stage
        self.spec = lambda wildcards: self.job(wildcards).json
        self.mem_mb = lambda wildcards, attempt: self.job(wildcards).cost.mem_mb(attempt)
        self.runtime = lambda wildcards, attempt: self.job(wildcards).cost.minutes(attempt)

    def inputs(self, wildcards):
        job = self.job(wildcards)
        clock = local(freshness.CLOCK)
        return {"data": job.inputs, "clock": clock if freshness.outdated(job) else ancient(clock)}
