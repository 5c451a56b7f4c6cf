"""How much more memory this process may take: the machine's, its own limits, and its job's."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_MEMBERSHIPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By controller, for cgroup v2 and v1: the file with the limit, and the line of memory.stat that
# counts what is held. Cached files are not, since the kernel gives them up.
_CGROUP_FILES = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}
_LIBRARIES = 3e8  # bytes of address space that Numba and SciPy map, once a fit loads them


class Room(NamedTuple):
    free: float  # bytes
    where: str
    cure: str


def tightest() -> Room:
    import psutil

    machine = Room(psutil.virtual_memory().available, "on this machine", "use a larger one")
    return min([machine, *_under_ulimits(), *_under_cgroups()], key=lambda room: room.free)


def ulimits() -> dict[str, int]:
    """The limits in bytes on this process's address space and data, by their flags, if any."""
    if sys.platform != "linux":
        return {}
    import resource

    kinds = {"-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}
    limits = {flag: resource.getrlimit(kind)[0] for flag, kind in kinds.items()}
    return {flag: limit for flag, limit in limits.items() if limit != resource.RLIM_INFINITY}


def _under_ulimits() -> Iterator[Room]:
    import psutil

    used, to_load = psutil.Process().memory_info(), 0 if "numba" in sys.modules else _LIBRARIES
    for flag, limit in ulimits().items():
        taken = used.vms + to_load if flag == "-v" else used.data
        yield Room(limit - taken, f"under this process's limit (ulimit {flag})", "raise that limit")


def _under_cgroups() -> Iterator[Room]:
    """Slurm limits a job's group, which is an ancestor of the process's own."""
    memberships = _MEMBERSHIPS.read_text().splitlines() if _MEMBERSHIPS.exists() else []
    for _, controller, path in (line.split(":", 2) for line in memberships):
        if controller not in _CGROUP_FILES:
            continue
        limit_file, held = _CGROUP_FILES[controller]
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            folder = _CGROUPS / controller / group
            with suppress(OSError, ValueError):  # it is hidden from a container, or says "max"
                limit = int((folder / limit_file).read_text())
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                free = limit - int(counts.get(held, 0))
                yield Room(free, "under the limit of this job or container", "ask for more")
