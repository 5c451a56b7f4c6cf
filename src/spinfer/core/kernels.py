"""Compile a kernel with Numba, and keep its machine code for the next process."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import serialize

from spinfer.core import sources


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, cached on disk unless nowhere is writable, as in a read-only container."""

    def compiled(function: Callable[..., Any]) -> Any:
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return function
        try:
            dispatcher: Any = numba.njit(cache=True, **options)(function)
        except RuntimeError:
            return numba.njit(**options)(function)
        dispatcher._cache._cache_file = _Store(function, Path(dispatcher.stats.cache_path))
        return dispatcher

    return compiled


class _Store:
    """A kernel's files in the cache, one for each signature and processor.

    Numba's own store checks only the kernel's file, though what it calls in other files is compiled
    into it, and it raises on a full disk or a damaged file. Here a file starts with a checksum of
    its content and of all that the kernel's module imports, so a stale or damaged one is a miss.
    """

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        self.folder, self.name = folder, f"{function.__module__}.{function.__qualname__}"
        self.made_from = f"{sources.digest(function.__module__)} {numba.__version__}".encode()

    def load(self, key: object) -> Any:
        with suppress(OSError):
            checksum, _, content = self._path(key).read_bytes().partition(b"\n")
            if checksum == self._checksum(content):
                return pickle.loads(content)
        return None

    def save(self, key: object, code: object) -> None:
        content = serialize.dumps(code)
        with suppress(OSError):
            self._path(key).write_bytes(self._checksum(content) + b"\n" + content)

    def _checksum(self, content: bytes) -> bytes:
        return hashlib.sha256(self.made_from + content).hexdigest().encode()

    def _path(self, key: object) -> Path:
        variant = hashlib.sha256(f"{key} {sys.version}".encode()).hexdigest()[:16]
        return self.folder / f"{self.name}.{variant}.nbc"
