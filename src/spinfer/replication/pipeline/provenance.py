"""Give each job a key of all that its result depends on, and refuse a result with another.

Snakemake decides what runs, by comparing params with its records. That misses two things. It looks
no further up than a missing file, such as a failed job leaves, so the key is a param that covers
the jobs upstream too. And it trusts a result that it has no record of, so each one holds its key.
"""

import hashlib
import json
import mmap
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any

from snakemake.iocontainers import Wildcards
from snakemake.settings.enums import RerunTrigger

_checked: set[tuple[Any, ...]] = set()


def track(workflow: Any) -> None:
    """Add the key and the check to each rule of this Snakefile that runs a stage."""
    for rule in filter(_runs_a_stage, workflow.modifier.rules):
        rule.set_params(key=partial(_key, rule))
        rule.set_input(partial(_check, rule))


def _runs_a_stage(rule: Any) -> bool:
    return {"settings", "code"} <= set(rule.params.keys())


def _key(rule: Any, wildcards: Wildcards) -> str:
    params = (rule.params.settings, rule.params.code)
    own = [param(wildcards) if callable(param) else param for param in params]
    inputs, *_ = rule.expand_input(dict(wildcards.items()))
    upstream = [_key_of_file(str(file), tuple(rule.workflow.rules)) for file in inputs]
    return hashlib.sha256(json.dumps([own, upstream], sort_keys=True).encode()).hexdigest()[:32]


@cache
def _key_of_file(file: str, rules: tuple[Any, ...]) -> str:
    for rule in rules:
        if rule.is_producer(file):
            wildcards = Wildcards(fromdict=rule.get_wildcards(file))
            return _key(rule, wildcards) if _runs_a_stage(rule) else file
    return _digest(Path(file))


def _digest(path: Path) -> str:
    """Of a file's content or, past 100 MB, of its size and time of change."""
    status = path.stat()
    if status.st_size > 100e6:
        return f"{status.st_size}-{status.st_mtime_ns}"
    return hashlib.sha256(path.read_bytes()).hexdigest()[:20]


def _check(rule: Any, wildcards: Wildcards) -> list[str]:
    """An input function that adds no input: Snakemake calls it for each job that a run needs."""
    workflow, job = rule.workflow, (rule, *wildcards)
    if job in _checked or not _goes_by_params(workflow):
        return []
    _checked.add(job)  # which also keeps the key, as it asks for the inputs, from coming back here
    outputs, _ = rule.expand_output(dict(wildcards.items()))
    for file in outputs:
        if Path(file).is_file() and not _is_accounted_for(file, workflow, _key(rule, wildcards)):
            sys.exit(
                f"{file} is damaged, or was made from other settings or code, and Snakemake has no"
                " record of that. Delete it and run again. If there are more, --forceall makes"
                " every result again, and --touch --forceall accepts them as they are."
            )
    return []


def _goes_by_params(workflow: Any) -> bool:
    """Whether this is a run, or a dry run, that is to keep only the results that are current."""
    if workflow.executor_plugin is None or not workflow.is_main_process:
        return False
    overruled = workflow.touch or workflow.dag_settings.forceall
    return RerunTrigger.PARAMS in workflow.rerun_triggers and not overruled


def _is_accounted_for(file: Any, workflow: Any, key: str) -> bool:
    """Whether a result is current, was accepted with --touch, or will be redone anyway."""
    path, record = Path(file), workflow.persistence.metadata(file)
    if record and record.endtime == path.lstat().st_mtime:
        return True  # Snakemake's record is of this very file
    if record and record.params and repr(key) not in record.params:
        return True  # or of another job, so that it will make the file again
    return _holds(path, key) or bool(workflow.persistence._filter_incomplete_keys([file]))


def _holds(path: Path, key: str) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.rfind(key.encode()) >= 0  # from the end, where Parquet keeps its metadata
