# Load and check the configuration, and plan the jobs that the rules describe.

import sys
from functools import partial
from pathlib import Path

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).resolve().parents[1]
if (ROOT / "src" / "spinfer").is_dir():  # a checkout runs its own code, whatever is installed
    sys.path.insert(0, str(ROOT / "src"))

from spinfer.replication.pipeline import console, settings
from spinfer.replication.pipeline.closing import closing_words
from spinfer.replication.pipeline.directives import Directives
from spinfer.replication.pipeline.environment import hold_folder, share_interpreter
from spinfer.replication.pipeline.plan import Plan

try:
    plan = Plan(settings.load(ROOT, config))
except ValueError as error:
    sys.exit(f"Invalid configuration: {error}")
planned = partial(Directives, plan, workflow.modifier.path_modifier.replace_prefix)
share_interpreter()
config.update(plan.config)  # for the captions of `snakemake --report`

wants_detail = workflow.output_settings.dryrun or workflow.output_settings.verbose
if workflow.modifier.is_main_snakefile() and workflow.is_main_process and not wants_detail:
    console.simplify(logger)

ENVIRONMENT = str(ROOT / "envs" / "conda.yaml")
# Snakemake clears PYTHONPATH for a conda environment, so each command sets it.
PYTHON = 'PYTHONPATH="$SPINFER_PATH${{PYTHONPATH:+:$PYTHONPATH}}" python -P'
# The settings go in by standard input, as a wide sweep's are too long for an argument.
STAGE = (
    f"{PYTHON} -m"
    " spinfer.replication.stages.{params.stage}"
    " --input {input.data:q} --output {output:q} --log {log:q} <<< {params.spec:q}"
)
DOCS = (
    f"{PYTHON} -m spinfer.replication.stages.write_docs"
    " --input {input:q} --output docs/replication.md --log {log:q} <<< {params.spec:q}"
)


wildcard_constraints:
    name=r"[\w-]+",
    method=r"[\w-]+",
    batch=r"\d+",
