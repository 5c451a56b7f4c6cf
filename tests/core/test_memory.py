"""A job that will not fit is refused by the tightest limit on the process."""

import subprocess
import sys

import pytest

from spinfer.core import limits, memory

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="these limits are Linux's")


def test_a_job_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match=r"this needs about 1000000\.0 GB of memory"):
        limits.check_memory(1e15, "this")


@on_linux
@pytest.mark.parametrize(("kind", "flag"), [("RLIMIT_AS", "-v"), ("RLIMIT_DATA", "-d")])
def test_a_fit_past_the_process_limit_names_that_limit(kind, flag):
    script = f"""
import resource, numpy
from spinfer import pairwise
resource.setrlimit(resource.{kind}, (1_500_000_000, 1_500_000_000))
pairwise.fit(numpy.eye(40, 2500, dtype=bool))
"""
    errors = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "ValueError: a pairwise fit to this table needs about 1.9 GB of memory" in errors
    assert f"(ulimit {flag}); fit fewer units or rows, or raise that limit" in errors


@on_linux
def test_a_small_fit_is_refused_where_its_libraries_would_fail_to_load():
    script = """
import resource, numpy, psutil
from spinfer import pairwise
limit = psutil.Process().memory_info().vms + 100_000_000
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
pairwise.fit(numpy.eye(40, 5, dtype=bool))
"""
    errors = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "needs more memory than is free under this process's limit (ulimit -v); raise" in errors


@on_linux
@pytest.mark.parametrize(
    ("membership", "limited", "limit_file", "unlimited", "held"),
    [
        ("0::/job/step", "job", "memory.max", "max", "anon"),
        ("4:memory:/job/step", "memory/job", "memory.limit_in_bytes", 2**63 - 4096, "total_rss"),
        ("4:memory:/hidden/from/us", "memory", "memory.limit_in_bytes", 2**63 - 4096, "total_rss"),
    ],
)
def test_a_job_has_what_its_cgroup_does_not_hold(
    tmp_path, monkeypatch, membership, limited, limit_file, unlimited, held
):
    for folder, limit in ((limited, 500_000_000), (f"{limited}/step", unlimited)):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / limit_file).write_text(f"{limit}\n")
        (tmp_path / folder / "memory.stat").write_text(f"file 150000000\n{held} 300000000\n")
    (tmp_path / "cgroup").write_text(f"1:cpu,cpuacct:/\n{membership}\n")
    monkeypatch.setattr(memory, "_MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    limits.check_memory(1.9e8, "this")
    with pytest.raises(ValueError, match=r"0\.2 GB are free under the limit of this job"):
        limits.check_memory(2.1e8, "this")
