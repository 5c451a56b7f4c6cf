"""The cache of compiled kernels is never stale, and never stops a fit."""

import importlib
import sys
from pathlib import Path

import pytest

from spinfer.core import sources

HEAD = "from spinfer.core.kernels import kernel\n"
CALLEE = HEAD + "@kernel()\ndef callee(x):\n    return x + {}\n"
CALLER = HEAD + "from callee import callee\n@kernel()\ndef caller(x):\n    return 2 * callee(x)\n"


@pytest.fixture
def call(tmp_path, monkeypatch):
    """What a kernel returns, as a new process would see it, and whether the cache had it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    (tmp_path / "caller.py").write_text(CALLER)

    def call(added):
        (tmp_path / "callee.py").write_text(CALLEE.format(added))
        sources.digest.cache_clear()
        sources._content.cache_clear()
        importlib.invalidate_caches()
        caller = importlib.import_module("caller").caller
        value = caller(0)
        del sys.modules["caller"], sys.modules["callee"]
        return value, bool(caller.stats.cache_hits)

    return call


def test_an_edit_to_a_kernel_in_another_file_reaches_its_callers(call):
    assert [call(added) for added in (1, 1, 5, 1)] == [
        (2, False),
        (2, True),
        (10, False),
        (2, False),
    ]


@pytest.mark.parametrize("damage", [lambda code: b"", lambda code: code.replace(b"ELF", b"???")])
def test_a_damaged_cache_costs_one_compilation(call, tmp_path, damage):
    call(1)
    for path in tmp_path.glob("__pycache__/*"):
        path.write_bytes(damage(path.read_bytes())[:-1])
    assert [call(1), call(1)] == [(2, False), (2, True)]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_costs_a_compilation(call, tmp_path, monkeypatch):
    call(1)
    write = Path.write_bytes
    monkeypatch.setattr(Path, "write_bytes", lambda _, content: write(Path("/dev/full"), content))
    assert [call(5), call(5)] == [(10, False), (10, False)]
