"""The tables of units and of trials in a Neurodata Without Borders file, of version 2."""

from typing import Any

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.data.options import Reading
from spinfer.data.spikes.sorting import ALWAYS, Sorting, common
from spinfer.data.wording import Account

_ENDS = ["start_time", "stop_time"]


def read(options: Reading, account: Account) -> Sorting:
    import h5py

    with h5py.File(options.file, "r") as file:
        if not all(f"units/{name}" in file for name in ("id", "spike_times", "spike_times_index")):
            raise ValueError("it has no table of units with spike times; sort the spikes first")
        units = file["units"]
        table = _frame(units).set_index("id")
        if not table.index.is_unique:
            raise ValueError("two units have the same id; number them anew")
        sorting = Sorting.of_trains(_ragged(units, "spike_times"), table)
        observed = None
        if "obs_intervals_index" in units:
            observed = [_merged(each) for each in _ragged(units, "obs_intervals")]
        if len(invalid := _intervals(file, "invalid_times")):
            edges = np.r_[-np.inf, _merged(invalid[_ENDS].to_numpy(float)).ravel(), np.inf]
            observed = [
                common(each, edges.reshape(-1, 2)) for each in observed or [ALWAYS] * len(table)
            ]
        trials = _intervals(file, "trials")
    if len(trials):  # one that runs into the next ends there
        trials["stop_time"] = np.fmin(trials["stop_time"], trials["start_time"].shift(-1))
        trials = trials if "trial" in trials else trials.rename(columns={"id": "trial"})
    return sorting._replace(
        timed_by="the NWB format", trials=trials if len(trials) else None, observed=observed
    )


def _frame(table: Any) -> pd.DataFrame:
    """The columns that hold one number or one text in each row."""
    import h5py

    columns = {}
    for name, column in table.items():
        ragged = f"{name}_index" in table or (name.endswith("_index") and name[:-6] in table)
        if getattr(column, "shape", None) == table["id"].shape and not ragged:
            if h5py.check_string_dtype(column.dtype):
                columns[name] = column.asstr(errors="replace")[:]
            elif column.dtype.kind in "biuf":
                columns[name] = column[:]
    return pd.DataFrame(columns)


def _ragged(table: Any, name: str) -> list[Array]:
    """Such a column is stored end to end, with an index of where each row's values end."""
    return np.split(table[name][:], table[f"{name}_index"][:].astype(np.int64))[:-1]


def _intervals(file: Any, name: str) -> pd.DataFrame:
    if f"intervals/{name}/start_time" not in file:
        return pd.DataFrame()
    frame = _frame(file["intervals"][name])
    return frame[frame["start_time"] < frame["stop_time"]].sort_values("start_time")


def _merged(intervals: Array) -> Array:
    """The same time, as intervals that are in order and do not overlap."""
    starts, stops = np.sort(intervals.reshape(-1, 2), axis=0).T
    apart = np.flatnonzero(starts[1:] > stops[:-1])
    return np.c_[np.r_[starts[:1], starts[apart + 1]], np.r_[stops[apart], stops[-1:]]]
