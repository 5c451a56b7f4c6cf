"""A job's settings and files: read its inputs, and write its outputs whole or not at all."""

import errno
import json
import os
import platform
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

_RECORDED = ("numpy", "scipy", "numba", "pandas", "pyarrow", "matplotlib")


class Task:
    def __init__(self, spec: dict[str, Any], inputs: list[Path], outputs: list[Path]) -> None:
        self.spec, self.inputs, self.outputs = spec, inputs, outputs
        self.started = time.perf_counter()

    def read(self, path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
        with _opened(path) as file:
            return file.read(columns, use_threads=False).to_pandas(use_threads=False)

    def columns(self, path: Path) -> list[str]:
        with _opened(path) as file:
            return list(file.schema_arrow.names)

    def parts(self, path: Path) -> Iterator[pa.Table]:
        """A table in the parts that it was written in, to keep memory small."""
        with _opened(path) as file:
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
        earlier = next(self._of_inputs(b"spinfer"), {})
        inherited = {"seed": earlier["seed"]} if "seed" in earlier else {}
        versions = {"python": platform.python_version()} | self.spec["libraries"] | loaded
        return inherited | self.spec | {"versions": versions}

    def earlier_seconds(self) -> dict[str, float]:
        """The run time of every job behind the inputs, by the job's output."""
        return {job: time for each in self._of_inputs(b"seconds") for job, time in each.items()}

    def _of_inputs(self, field: bytes) -> Iterator[dict[str, Any]]:
        for path in self.inputs:
            if path.suffix == ".parquet":
                with _opened(path) as file:
                    yield json.loads((file.metadata.metadata or {}).get(field, "{}"))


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
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise  # such as a user's estimator's, which runs while its table is written
        raise OSError(f"cannot write {path} ({error}); free some space and run again") from error
    finally:
        draft.unlink(missing_ok=True)


def _arrow(table: pa.Table | pd.DataFrame) -> pa.Table:
    if isinstance(table, pd.DataFrame):
        return pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
    return table


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        yield file


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name an input that turns out to be damaged, and the cure."""
    try:
        yield
    except (ValueError, OSError, SyntaxError) as error:  # the last is Pillow's, for a broken PNG
        file = path.resolve() if path.is_symlink() else path  # the shared cache's copy
        raise ValueError(f"cannot read {file} ({error}); delete it and run again") from error
