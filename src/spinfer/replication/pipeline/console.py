"""Keep the terminal to progress and failures. Snakemake's log file still gets everything."""

import logging
from pathlib import Path

from snakemake_interface_logger_plugins.common import LogEvent

_DETAIL = {
    LogEvent.WORKFLOW_STARTED,
    LogEvent.RESOURCES_INFO,
    LogEvent.RUN_INFO,
    LogEvent.GROUP_INFO,
    LogEvent.JOB_INFO,
    LogEvent.JOB_STARTED,
    LogEvent.JOB_FINISHED,
}
_CHATTER = (
    "Activating conda",
    "Assuming unrestricted",
    "Building DAG",
    "Conda environments: ignored",
    "Execute ",
    "host:",
    "Select jobs",
    "Using shell",
    "Workflow defines that rule",
)
_FAILED = {LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR}


def simplify(logger: logging.Logger) -> None:
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(_is_news)
            handler.setFormatter(_Brief(handler.formatter or logging.Formatter()))


def _is_news(record: logging.LogRecord) -> bool:
    event, text = getattr(record, "event", None), str(record.msg)
    # Snakemake would quote the failed command, and with it all of the job's settings.
    quotes_command = "CalledProcessError" in text and "spinfer.replication.stages" in text
    return not (event in _DETAIL or text.startswith(_CHATTER) or quotes_command)


class _Brief(logging.Formatter):
    def __init__(self, usual: logging.Formatter) -> None:
        super().__init__()
        self.usual = usual

    def format(self, record: logging.LogRecord) -> str:
        if getattr(record, "event", None) not in _FAILED:
            return self.usual.format(record)
        jobs = getattr(record, "job_error_info", [vars(record)])
        lines = [line for job in jobs for log in job["log"] if (line := _failure(Path(log)))]
        unexplained = (
            f"spinfer: {', '.join(jobs[0]['output'])}: the job was stopped, perhaps for want of"
            " memory, time or disk space; run again to resume"
        )
        return "\n".join(lines or [unexplained, str(record.msg)])


def _failure(log: Path) -> str:
    """A failed stage ends its log with one line that says why."""
    last = log.read_text(errors="replace").rstrip().rpartition("\n")[2] if log.is_file() else ""
    return f"{last} (log: {log})" if last.startswith("spinfer: ") else ""
