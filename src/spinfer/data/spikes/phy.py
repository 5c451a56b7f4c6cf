"""A folder that Kilosort wrote, and that a person may have curated in Phy."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.data import cells
from spinfer.data.files.frames import mapped
from spinfer.data.options import Reading
from spinfer.data.spikes.sorting import Sorting
from spinfer.data.table import matching
from spinfer.data.wording import Account, counted

_RATE = re.compile(rf"^sample_rate\s*=\s*({cells.NUMBER})\s*(?:#.*)?$", re.MULTILINE)


def read(options: Reading, account: Account) -> Sorting:
    files = {path.name: path for path in options.phy_files()}
    clusters = files.get("spike_clusters.npy") or files.get("spike_templates.npy")
    if "spike_times.npy" not in files or not clusters:
        raise ValueError(
            "a folder must hold spike_times.npy and spike_clusters.npy; name the one that "
            "Kilosort wrote, or a file"
        )
    samples, owners = _vector(files["spike_times.npy"]), _vector(clusters)
    if len(samples) != len(owners):
        raise ValueError(
            f"spike_times.npy has {len(samples):,} spikes and {clusters.name} has "
            f"{len(owners):,}; copy both from one sorting"
        )
    rate = options.sample_rate or _rate(files.get("params.py"))
    account.read.append(f"a sorter's folder, at {rate:.10g} Hz")
    table = _clusters([path for path in files.values() if path.name.startswith("cluster_")])
    table = table.reindex(np.unique(owners))
    labelled = "group" in table and not table["group"].dropna().isin(["unsorted"]).all()
    table["group"] = table["group"].fillna("unsorted") if labelled else "unsorted"
    overruled = any(matching(name, ["group"]) for name, _, _ in options.conditions)
    if labelled and not overruled:
        table = _good(table, account)
    elif not labelled and "KSLabel" in table and not options.where:
        account.hints.append(
            "no person has labelled the clusters, so all are fitted; --where KSLabel=good keeps "
            "those that Kilosort calls good"
        )
    if not (kept := np.isin(owners, table.index)).all():
        samples, owners = samples[kept], owners[kept]
    units = table.index.to_numpy().searchsorted(owners).astype(np.int32)
    return Sorting(np.divide(samples, rate, dtype=float), units, table, "the sampling rate")


def _vector(path: Path) -> Array:
    array = mapped(path)
    whole = array.dtype.kind in "iu" or (array.dtype.kind == "f" and not (array % 1).any())
    is_vector = array.size in array.shape
    if not (whole and is_vector):
        raise ValueError(f"{path.name} must hold one whole number a spike, as Kilosort writes it")
    return np.asarray(array.ravel(), np.int64 if array.dtype.kind == "f" else None)


def _rate(params: Path | None) -> float:
    """params.py is a program, so it is searched and never run."""
    found = _RATE.findall(params.read_text("utf-8-sig", "replace")) if params else []
    if not found or float(found[-1]) <= 0:
        raise ValueError(
            "no params.py gives sample_rate as a plain number; add it, as in --sample-rate 30000"
        )
    return float(found[-1])


def _clusters(paths: list[Path]) -> pd.DataFrame:
    """The columns of every cluster_*.tsv. cluster_info.tsv repeats the others, and gives way.

    Kilosort fills cluster_group.tsv with its own labels, under the name KSLabel. Only Phy writes a
    column named group.
    """
    columns: dict[str, pd.Series] = {}
    for path in sorted(paths, key=lambda path: (path.stem != "cluster_info", path.suffix)):
        try:
            frame = pd.read_csv(path, sep="\t").dropna(how="all")
            frame.index = pd.Index(frame.pop(frame.columns[0]).astype(int))
        except ValueError:
            raise ValueError(
                f"{path.name} is no table with a cluster's number on each line; save it from Phy"
            ) from None
        columns |= dict(frame[~frame.index.duplicated(keep="last")].items())
    return pd.DataFrame(columns)


def _good(table: pd.DataFrame, account: Account) -> pd.DataFrame:
    labels = table["group"].astype(str).str.strip().str.casefold()
    good = labels == "good"
    others = ", ".join(f"{n:,} {label}" for label, n in labels[~good].value_counts().items())
    if not good.any():
        raise ValueError(
            f"no cluster is labelled good ({others}); choose others, as in --where 'group!=noise'"
        )
    if others:
        share = f"{(~good).sum():,} of {counted(len(table), 'cluster')}"
        account.left_out.append(f"{share} (not labelled good: {others})")
    return table[good]
