"""Write a fit's files into a folder that may hold the user's own, or those of an earlier fit."""

import platform
import tempfile
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import yaml

from spinfer.app.options import Options

SETTINGS = "settings.yaml"
_LIBRARIES = ("spinfer", "numpy", "scipy", "numba", "pandas", "pyarrow", "matplotlib")


def check(out: Path, options: Options, names: tuple[str, ...] = ()) -> None:
    """Refuse a folder in which a file that no fit wrote, or an input, would be replaced."""
    existing = next(path for path in (out, *out.parents) if path.exists())
    if not existing.is_dir():
        raise ValueError(f"{existing} is a file; --out takes a folder")
    earlier = _earlier_files(out)
    inputs = {path.resolve() for path in options.files()}
    for name in sorted({*names, *earlier, SETTINGS, "summary.txt", "parameters.csv"}):
        path = out / name
        if path.exists() and (name not in earlier or path.resolve() in inputs):
            raise ValueError(f"the fit would replace {path}; move it, or give --out another folder")


def write(out: Path, options: Options, summary: str, tables: dict[str, pd.DataFrame]) -> None:
    """Make every file aside, and only then move them all in."""
    nearest = next(path for path in (out, *out.parents) if path.exists())
    try:
        with tempfile.TemporaryDirectory(prefix=".spinfer-", dir=nearest) as temporary:
            draft = Path(temporary)
            names = _fill(draft, options, summary, tables)
            check(out, options, names)
            out.mkdir(parents=True, exist_ok=True)
            for stale in _earlier_files(out) - set(names):
                (out / stale).unlink()
            for name in names:
                (draft / name).replace(out / name)
    except OSError as error:
        raise OSError(f"cannot write to {out}: {error.strerror or error}") from error


def _fill(
    draft: Path, options: Options, summary: str, tables: dict[str, pd.DataFrame]
) -> tuple[str, ...]:
    from spinfer.app import pictures

    tables["parameters"].to_parquet(draft / "parameters.parquet", index=False)
    for name, table in tables.items():
        _as_text(table).to_csv(draft / f"{name}.csv", index=False)
    (draft / "summary.txt").write_text(summary + "\n", encoding="utf-8")
    pictures.save(options.model, tables, draft)
    names = (SETTINGS, *sorted(path.name for path in draft.iterdir()))
    settings = {
        "options": options.to_mapping(),
        "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        "written": list(names),
    }
    text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
    (draft / SETTINGS).write_text(text, encoding="utf-8")
    return names


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    """A quote before each name that a spreadsheet would run as a formula."""
    names = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    texts = {name: table[name].astype("string") for name in names}
    return table.assign(
        **{name: t.mask(t.str.match("[-=+@]", na=False), "'" + t) for name, t in texts.items()}
    )


def _earlier_files(out: Path) -> set[str]:
    """The files that an earlier fit says it wrote here."""
    try:
        settings = yaml.safe_load((out / SETTINGS).read_bytes())
        written = settings["written"] if "spinfer" in settings["versions"] else []
        return {path.name for path in out.iterdir() if path.name in written and path.is_file()}
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return set()
