"""Run a stage. Its settings are read from standard input, as a Python dict."""

import argparse
import ast
import gc
import json
import signal
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

from spinfer import progress


def main() -> None:
    """A failure ends the log with one line, which the workflow shows wherever the job ran."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C then also ends compiled code at once
    gc.set_threshold(200_000)  # or a short job spends a fifth of its time collecting as it imports
    from spinfer.replication.stages.support.task import Task

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage")
    parser.add_argument("--input", type=Path, nargs="*", default=[])
    parser.add_argument("--output", type=Path, nargs="+", required=True)
    parser.add_argument("--code", type=ast.literal_eval, default={"libraries": {}})
    parser.add_argument("--key", default="")
    parser.add_argument("--terminal", type=int, default=2, help="the descriptor for progress")
    arguments = parser.parse_args()
    spec = ast.literal_eval(sys.stdin.read()) | arguments.code | {"key": arguments.key}
    with open(arguments.terminal, "w", closefd=False) as terminal:
        try:
            print(json.dumps(spec))
            stage = import_module(f"spinfer.replication.stages.{arguments.stage}")
            with progress.shown(stream=terminal):
                stage.main(Task(spec, arguments.input, arguments.output))
        except Exception as error:
            failure = f"spinfer: {arguments.output[0]}: {_reason(error)}"
            try:
                print(traceback.format_exc() + failure)
            except OSError:  # a full disk must not hide the message
                print(failure, file=terminal)
            sys.exit(1)
    print(f"finished in {time.process_time():.2f} s of CPU")
    gc.freeze()  # which spares the last collection, at exit


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; lower N, samples or batch_size"
    text = " ".join(str(error).split())
    return text if isinstance(error, ValueError | OSError) else f"{type(error).__name__}: {text}"


if __name__ == "__main__":
    main()
