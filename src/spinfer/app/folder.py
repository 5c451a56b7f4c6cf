"""Write a fit's files into a folder that may hold the user's own, or those of an earlier fit."""

import platform
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import yaml

from spinfer.app.analysis import Findings
from spinfer.app.options import Options
from spinfer.progress import track

SETTINGS = "settings.yaml"
_LIBRARIES = ("spinfer", "numpy", "scipy", "numba", "pandas", "pyarrow", "matplotlib", "networkx")
_CHUNK = 100_000  # rows


def check(out: Path, options: Options, names: tuple[str, ...] = ()) -> None:
    """Refuse a folder in which a file that no fit wrote, or an input, would be replaced."""
    if not (existing := _nearest_existing(out)).is_dir():
        raise ValueError(f"{existing} is a file; --out takes a folder")
    earlier = _earlier_files(out)
    inputs = {path.resolve() for path in options.files()}
    for name in sorted({*names, *earlier, SETTINGS, "summary.txt", "parameters.csv", "index.html"}):
        path = out / name
        if path.exists() and (name not in earlier or path.resolve() in inputs):
            raise ValueError(f"the fit would replace {path}; move it, or give --out another folder")


def write(out: Path, findings: Findings, summary: str) -> None:
    """Make every file aside, and only then move them all in."""
    nearest = _nearest_existing(out)
    try:
        with _tidy_exit(), tempfile.TemporaryDirectory(prefix=".spinfer-", dir=nearest) as aside:
            draft = Path(aside)
            names = _fill(draft, findings, summary)
            check(out, findings.options, names)
            out.mkdir(parents=True, exist_ok=True)
            for stale in _earlier_files(out) - set(names):
                (out / stale).unlink()
            for name in names:
                (draft / name).replace(out / name)
    except OSError as error:
        raise OSError(f"cannot write to {out}: {error.strerror or error}") from error


def _nearest_existing(out: Path) -> Path:
    return next(path for path in (out, *out.parents) if path.exists())


@contextmanager
def _tidy_exit() -> Iterator[None]:
    """Turn the signals that would end the process at once into an exit that cleans up."""
    with ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for each in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
                if signal.getsignal(each) == signal.SIG_DFL:
                    signal.signal(each, lambda number, _: sys.exit(128 + number))
                    handlers.callback(signal.signal, each, signal.SIG_DFL)
        yield


def _fill(draft: Path, findings: Findings, summary: str) -> tuple[str, ...]:
    from spinfer.app import graphs, page, pictures

    tables = _stacked(findings) if findings.options.by else dict(findings.parts[""].tables)
    if findings.changes is not None:
        tables["contrast"] = findings.changes
    tables["parameters"].to_parquet(draft / "parameters.parquet", index=False)
    _write_csv(tables | graphs.write(findings, draft), draft)
    (draft / "summary.txt").write_text(summary + "\n", encoding="utf-8")
    pictures.save(findings, draft)
    page.write(findings, draft)
    names = (SETTINGS, *sorted(path.name for path in draft.iterdir()))
    settings = {
        "options": findings.options.to_mapping(),
        "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        "written": list(names),
    }
    text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
    (draft / SETTINGS).write_text(text, encoding="utf-8")
    return names


def _stacked(findings: Findings) -> dict[str, pd.DataFrame]:
    """The parts' tables of each name as one, with a first column `part`."""
    stacked, parts = {}, findings.parts
    for name in dict.fromkeys(name for part in parts.values() for name in part.tables):
        pieces = {key: part.tables[name] for key, part in parts.items() if name in part.tables}
        stacked[name] = pd.concat(pieces, names=["part"]).reset_index(0).reset_index(drop=True)
    return stacked


def _write_csv(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    chunks = [
        (name, i) for name, table in tables.items() for i in range(0, len(table) or 1, _CHUNK)
    ]
    for name, i in track(chunks, "Writing"):
        rows = _as_text(tables[name].iloc[i : i + _CHUNK])
        rows.to_csv(folder / f"{name}.csv", mode="a", header=i == 0, index=False)


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    """A quote before each name that a spreadsheet would run as a formula."""
    texts = table.select_dtypes(exclude=["number", "bool"]).astype("string")
    table = table.assign(**{name: _quoted(column) for name, column in texts.items()})
    return table.set_axis(_quoted(table.columns.to_series().astype("string")), axis=1)


def _quoted(texts: pd.Series) -> pd.Series:
    return texts.mask(texts.str.match("[-=+@]", na=False), "'" + texts)


def _earlier_files(out: Path) -> set[str]:
    """The files that an earlier fit says it wrote here."""
    try:
        settings = yaml.safe_load((out / SETTINGS).read_bytes())
        written = settings["written"] if "spinfer" in settings["versions"] else []
        return {path.name for path in out.iterdir() if path.name in written and path.is_file()}
    except OSError, yaml.YAMLError, KeyError, TypeError:
        return set()
