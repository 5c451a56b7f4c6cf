"""Tell Snakemake of outputs that are stale or damaged, from the key written in each.

Its own records cover most cases, but not results copied without `.snakemake`, nor a file cut
short. So every job has one more input, a clock. For a sound output it is marked ancient. For
any other it is set to the present, which makes Snakemake run the job again.
"""

import mmap
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import yaml

CLOCK = ".snakemake/spinfer.clock"
_ENDINGS = {".parquet": b"PAR1", ".png": b"IEND", ".pdf": b"%%EOF", ".html": b"</html>"}


def outdated(outputs: Iterable[str], key: str) -> bool:
    _create_clock()
    found = [Path(output) for output in outputs if Path(output).exists()]
    if all(_is_complete(path) if path.is_dir() else is_current(path, key) for path in found):
        return False
    _wind_clock()
    return True


def is_current(path: Path, key: str) -> bool:
    """Whether the file is whole, and was made by the job with this key."""
    if not path.is_file() or not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return _ENDINGS[path.suffix] in content[-9:] and content.rfind(key.encode()) >= 0


def _is_complete(fit: Path) -> bool:
    """Whether the folder of a user's fit has every file that it lists."""
    try:
        written = yaml.safe_load((fit / "settings.yaml").read_bytes())["written"]
        return all((fit / name).stat().st_size for name in written)
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return False


@cache
def _create_clock() -> None:
    clock = Path(CLOCK)
    if not clock.is_file() or not clock.stat().st_size:
        clock.parent.mkdir(exist_ok=True)
        clock.write_text("\n")  # not empty, or Snakemake would go by its checksum


@cache
def _wind_clock() -> None:
    Path(CLOCK).touch()
