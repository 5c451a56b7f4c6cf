"""Time real calls, and name the hardware that ran them."""

import os
import platform
import re
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from spinfer import progress
from spinfer.core.threads import available_threads


def measure(calls: Mapping[str, Callable[[], object]], budget: float) -> list[dict[str, Any]]:
    """Each call's median time, with its standard error, taking turns until the budget is spent.

    A call that outlasts the budget is made once, and has no error.
    """
    times: dict[str, list[float]] = {name: [] for name in calls}
    deadline = time.perf_counter() + budget
    turns: Iterable[str] = progress.track(list(calls), "timing")  # the first round alone
    while True:
        for name in turns:
            with progress.shown(False):
                start = time.perf_counter()
                calls[name]()
                times[name].append(time.perf_counter() - start)
        if time.perf_counter() > deadline:
            break
        turns = calls
    rows = []
    for name, seconds in times.items():
        low, median, high = np.quantile(seconds, [0.25, 0.5, 0.75])
        deviation = (high - low) / 1.349  # of a normal law; quartiles resist interruptions
        error = 1.253 * deviation / len(seconds) ** 0.5 if len(seconds) > 2 else np.nan
        rows.append({"method": name, "seconds": median, "se": error, "calls": len(seconds)})
    return [row | {"threads": available_threads(), "hardware": hardware()} for row in rows]


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    model = re.search(r"model name\s*: (.+)", text)
    vectors = [name for flag, name in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in text]
    parts = [model[1] if model else platform.machine(), *vectors[:1], f"{os.cpu_count()} cores"]
    return ", ".join([*parts, platform.system()])
