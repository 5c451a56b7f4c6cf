"""The key in every output: a hash of its job's settings and code, and of its inputs' keys."""

import hashlib
import json
import mmap
from collections.abc import Iterable
from pathlib import Path

_MARK, _DIGITS = "spinfer-key-", 32
_ENDINGS = {
    ".parquet": b"PAR1",
    ".png": b"IEND",
    ".pdf": b"%%EOF",
    ".svg": b"</svg>",
    ".eps": b"showpage",
    ".html": b"</html>",
}


def of_job(settings: object, code: object, inputs: Iterable[str | None]) -> str:
    text = json.dumps([settings, code, sorted(set(map(str, inputs)))], sort_keys=True)
    return _MARK + hashlib.sha256(text.encode()).hexdigest()[:_DIGITS]


def read(path: Path) -> str | None:
    """The key that an output holds: empty if it has none, and None if it is not whole."""
    if path.is_dir():  # a user's fit, whose key is in the table beside it
        return read(path.with_suffix(".parquet")) if _is_complete(path) else None
    if not path.is_file() or not path.stat().st_size:
        return None
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if _ENDINGS.get(path.suffix, b"") not in content[-12:]:
            return None
        start = content.rfind(_MARK.encode())
        return content[start : start + len(_MARK) + _DIGITS].decode("latin-1") if start >= 0 else ""


def _is_complete(fit: Path) -> bool:
    import yaml

    try:
        written = yaml.safe_load((fit / "settings.yaml").read_bytes())["written"]
        return all((fit / name).stat().st_size for name in written)
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return False
