"""`snakemake --logger spinfer`: progress, warnings and one line for each failure.

Snakemake's log file still gets everything. A dry run and --verbose keep Snakemake's own logger.
"""

import logging
import signal
import sys
from pathlib import Path

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

_ASKED_FOR = (LogEvent.SHELLCMD, LogEvent.DEBUG_DAG)  # Snakemake's filter drops them otherwise


class LogHandler(LogHandlerBase):
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.running = self.interrupted = False
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._interrupt)

    @property
    def writes_to_stream(self) -> bool:
        return not (self.common_settings.dryrun or self.common_settings.verbose)

    def emit(self, record: logging.LogRecord) -> None:
        if self.writes_to_stream and not self.interrupted and (text := self._text(record)):
            print(text, file=sys.stdout if self.common_settings.stdout else sys.stderr, flush=True)

    def close(self) -> None:
        if self.interrupted:
            print("Interrupted. Run again to resume.", file=sys.stderr)
            self.interrupted = False
        super().close()

    def _text(self, record: logging.LogRecord) -> str:
        event = getattr(record, "event", None)
        if event == LogEvent.RUN_INFO:
            self.running = True
        if event in (LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR):
            return self.format(record) if self.common_settings.show_failed_logs else _why(record)
        if self.running and getattr(record, "exception", None) == "RuleException":
            return ""  # it quotes the command, with all of the settings; the job's error follows
        is_news = event in (LogEvent.PROGRESS, *_ASKED_FOR) or record.levelno >= logging.WARNING
        return self.format(record) if is_news or (event is None and not self.running) else ""

    def _interrupt(self, *_: object) -> None:
        """The jobs that Ctrl-C ends have not failed."""
        self.interrupted = True
        sys.exit(130)


def _why(record: logging.LogRecord) -> str:
    """A failed stage ends its log with one line that says why. A stopped one cannot."""
    jobs = getattr(record, "job_error_info", [vars(record)])
    logs = [Path(log) for job in jobs for log in job["log"] if Path(log).is_file()]
    texts = {log: log.read_text(errors="replace").rstrip() for log in logs}
    reasons = [
        f"{last} (log: {log})"
        for log, text in texts.items()
        if (last := text.rpartition("\n")[2]).startswith("spinfer: ") or "Traceback" in text
    ]
    stopped = (
        f"spinfer: {', '.join(jobs[0]['output'])}: the job was stopped, perhaps for want of"
        " memory, time or disk space; run again to resume"
    )
    return "\n".join(reasons or [stopped, record.getMessage()])
