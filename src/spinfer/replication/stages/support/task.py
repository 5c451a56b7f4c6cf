"""Run a stage: read its arguments, keep its log, and write its outputs whole or not at all."""

import argparse
import ast
import gc
import json
import os
import platform
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from spinfer import progress
from spinfer.replication.pipeline import keys

_RECORDED = ("numpy", "scipy", "numba", "pandas", "pyarrow", "matplotlib")


class Task:
    def __init__(self, spec: dict[str, Any], inputs: list[Path], outputs: list[Path]) -> None:
        self.spec, self.inputs, self.outputs = spec, inputs, outputs
        self.started = time.perf_counter()

    def inputs_in(self, folder: str) -> dict[str, Path]:
        """The inputs in one folder of results/, by file name."""
        return {path.name: path for path in self.inputs if path.parent.name == folder}

    def read(self, path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
        with _reading(path), _open(path) as file:
            return file.read(columns, use_threads=False).to_pandas(use_threads=False)

    def columns(self, path: Path) -> list[str]:
        with _reading(path):
            return list(pq.read_schema(path).names)

    def parts(self, path: Path) -> Iterator[pa.Table]:
        """A table in the parts that it was written in, to keep memory small."""
        with _reading(path), _open(path) as file:
            for part in range(file.num_row_groups):
                yield file.read_row_group(part, use_threads=False)

    def write(self, parts: pd.DataFrame | Iterable[pa.Table | pd.DataFrame]) -> None:
        """Write the output table, with the settings, seed and versions that made it."""
        tables = map(_arrow, [parts] if isinstance(parts, pd.DataFrame) else parts)
        first = next(tables)
        record = json.dumps(self.record())
        schema = first.schema.with_metadata({"spinfer": record})
        options = {
            "write_statistics": False,
            "write_page_checksum": True,
            # A dictionary of a matrix's entries would take thirty times the matrix's memory.
            "use_dictionary": [each.name for each in schema if not pa.types.is_nested(each.type)],
        }
        with (
            replacing(self.outputs[0]) as draft,
            pq.ParquetWriter(draft, schema, **options) as writer,
        ):
            for table in chain([first], tables):
                writer.write_table(table.cast(schema), row_group_size=max(len(table), 1))
            seconds = self.earlier_seconds()
            seconds[str(self.outputs[0])] = time.perf_counter() - self.started
            writer.add_key_value_metadata({"seconds": json.dumps(seconds)})

    def record(self) -> dict[str, Any]:
        loaded = {name: sys.modules[name].__version__ for name in _RECORDED if name in sys.modules}
        earlier = record_of(self._tables()[0]) if self._tables() else {}
        inherited = {"seed": earlier["seed"]} if "seed" in earlier else {}
        versions = {"python": platform.python_version()} | self.spec["libraries"] | loaded
        return inherited | self.spec | {"versions": versions}

    def earlier_seconds(self) -> dict[str, float]:
        """The run time of every job behind the inputs, by the job's output."""
        seconds: dict[str, float] = {}
        for path in self._tables():
            with _reading(path):
                seconds |= json.loads(pq.read_metadata(path).metadata[b"seconds"])
        return seconds

    def _tables(self) -> list[Path]:
        return [path for path in self.inputs if path.suffix == ".parquet"]


def record_of(path: Path) -> dict[str, Any]:
    """What made a table."""
    with _reading(path):
        return dict(json.loads(pq.read_metadata(path).metadata[b"spinfer"]))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write, which becomes `path` only once the writing has succeeded."""
    for abandoned in path.parent.glob(f".{path.name}.*.partial"):
        abandoned.unlink(missing_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise OSError(f"cannot write {path} ({error}); free some space and run again") from error
    finally:
        draft.unlink(missing_ok=True)


def run(stage: Callable[[Task], None]) -> None:
    """A failure ends the log with one line, which the workflow shows wherever the job ran."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C then also ends compiled code at once
    parser = argparse.ArgumentParser(
        description=sys.modules[stage.__module__].__doc__,
        epilog="The settings are read from standard input, as a Python dict.",
    )
    parser.add_argument("--input", type=Path, nargs="*", default=[])
    parser.add_argument("--output", type=Path, nargs="+", required=True)
    parser.add_argument("--code", type=ast.literal_eval, default={"libraries": {}})
    parser.add_argument("--terminal", type=int, default=2, help="the descriptor for progress")
    arguments = parser.parse_args()
    settings = ast.literal_eval(sys.stdin.read())
    key = keys.of_job(settings, arguments.code, map(keys.read, arguments.input))
    task = Task(settings | arguments.code | {"key": key}, arguments.input, arguments.output)
    with open(arguments.terminal, "w", closefd=False) as terminal:
        try:
            print(json.dumps(task.spec))
            with progress.shown(stream=terminal):
                stage(task)
        except Exception as error:
            failure = f"spinfer: {task.outputs[0]}: {_reason(error)}"
            try:
                print(traceback.format_exc() + failure)
            except OSError:  # a full disk must not hide the message
                print(failure, file=terminal)
            sys.exit(1)
    seconds = time.perf_counter() - task.started
    print(f"finished in {seconds:.2f} s; with starting up, {time.process_time():.2f} s of CPU")
    gc.freeze()  # which spares the last collection, at exit


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; lower N, samples or batch_size"
    text = " ".join(str(error).split())
    return text if isinstance(error, ValueError | OSError) else f"{type(error).__name__}: {text}"


def _open(path: Path) -> pq.ParquetFile:
    return pq.ParquetFile(path, page_checksum_verification=True)


def _arrow(table: pa.Table | pd.DataFrame) -> pa.Table:
    if isinstance(table, pd.DataFrame):
        return pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
    return table


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError) as error:
        file = path.resolve() if path.is_symlink() else path  # the shared cache's copy
        raise ValueError(f"cannot read {file} ({error}); delete it and run again") from error
