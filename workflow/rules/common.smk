# The checked configuration, and what every rule uses.

import json
import math
import os
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
if (ROOT / "src" / "spinfer").is_dir():  # a checkout runs its own code, whatever is installed
    sys.path.insert(0, str(ROOT / "src"))

from spinfer import methods
from spinfer.core import sources
from spinfer.replication.pipeline import (
    costs,
    environment,
    estimators,
    experiments,
    orphans,
    protocol,
    provenance,
    settings,
)
from spinfer.replication.pipeline.closing import closing_words
from spinfer.replication.pipeline.costs import Cost
from spinfer.replication.pipeline.kinds import tables_of

try:
    CONFIG = settings.load(ROOT, config)
except ValueError as error:
    sys.exit(f"Invalid configuration: {error}")
environment.name_interpreter(
    in_conda=DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
)

EXPERIMENTS, FIGURES, DATASETS = CONFIG["experiments"], CONFIG["figures"], CONFIG["datasets"]
# Each table's figure, and the experiments that it is made from.
TABLES = {
    table: (figure, names)
    for name, figure in FIGURES.items()
    for table, names in tables_of(name, figure).items()
}
DRAWN = {name for _, names in TABLES.values() for name in names}
UNDRAWN = [name for name in EXPERIMENTS if name not in DRAWN and name not in protocol.load()]
PLOTS = CONFIG["plots"]
OTHER_FORMATS = [each for each in PLOTS.get("formats", ["pdf"]) if each != "png"]
STYLE_FILES = [local(PLOTS["style"])] if Path(PLOTS.get("style", "")).is_file() else []
OVERLAY = json.loads(json.dumps(config, default=str))  # the user's own settings

ENVIRONMENT = str(ROOT / "envs" / "conda.yaml")
HAS_SHARED_CACHE = "SNAKEMAKE_OUTPUT_CACHE" in os.environ
NUMERICAL = ("numpy", "scipy", "numba")
version = cache(metadata.version)


wildcard_constraints:
    name=r"[\w-]+",
    method=r"[\w.:-]+",
    batch=r"\d+",


def stage(name, inputs="{input:q}", outputs="{output:q}"):
    """The command that runs a module of spinfer.replication.stages.

    Snakemake clears PYTHONPATH for a conda environment, so the command sets it. The settings go
    in by standard input, as a wide sweep's are too long for an argument. Progress goes to the
    terminal, as descriptor 3, and all else to the log.
    """
    return (
        'PYTHONPATH="$SPINFER_PATH${{PYTHONPATH:+:$PYTHONPATH}}"'
        f' "$SPINFER_PYTHON" -P -u -m spinfer.replication.stages {name}'
        f" --input {inputs} --output {outputs} --code {{params.code:q}} --key {{params.key}}"
        " --terminal 3 <<< {params.settings:q} 3>&2 > {log:q} 2>&1"
    )


def code_of(name, *loaded, libraries=NUMERICAL):
    """A digest of a stage, of all that it imports and of the modules that it loads by name.

    Snakemake cannot see behind `python -m`, so this is what makes an edit rerun a job.
    """

    def code(wildcards):
        modules = flatten([evaluated(each, wildcards) for each in loaded])
        return {
            "code": sources.digest(f"spinfer.replication.stages.{name}", *modules),
            "libraries": {library: version(library) for library in libraries},
        }

    return code


def needs(cost=Cost()):
    """Memory and time for a queued job, twice as much at each new attempt."""
    return {
        "mem_mb": lambda wildcards, attempt: evaluated(cost, wildcards).mem_mb(attempt),
        "runtime": lambda wildcards, attempt: evaluated(cost, wildcards).minutes(attempt),
    }


def evaluated(value, wildcards):
    return value(wildcards) if callable(value) else value


def chosen(entry, *keys):
    return {key: entry[key] for key in keys if key in entry}


def without(entry, key):
    return {other: entry[other] for other in entry if other != key}
