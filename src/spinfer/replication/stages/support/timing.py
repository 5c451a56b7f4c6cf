"""Time real calls, and name the hardware that ran them."""

import os
import platform
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from spinfer import progress
from spinfer.core.threads import available_threads


def measure(calls: Mapping[str, Callable[[], object]], budget: float) -> list[dict[str, Any]]:
    """Each call's median time, with its standard error, taking turns until the budget is spent.

    A call that outlasts the budget is made once, and has no error.
    """
    deadline = time.perf_counter() + budget
    times = {name: [_seconds(calls[name])] for name in progress.track(list(calls), "timing")}
    while time.perf_counter() <= deadline:
        for name, call in calls.items():
            times[name].append(_seconds(call))
    machine = {"threads": available_threads(), "hardware": hardware()}
    return [{"method": name} | _median(seconds) | machine for name, seconds in times.items()]


def _seconds(call: Callable[[], object]) -> float:
    with progress.shown(False):
        start = time.perf_counter()
        call()
        return time.perf_counter() - start


def _median(seconds: list[float]) -> dict[str, float]:
    """The error is that of a normal law with the same quartiles, which resist interruptions."""
    low, median, high = np.quantile(seconds, [0.25, 0.5, 0.75])
    deviation = (high - low) / 1.349
    error = 1.253 * deviation / len(seconds) ** 0.5 if len(seconds) > 2 else np.nan
    return {"seconds": median, "se": error, "calls": len(seconds)}


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    model = re.search(r"model name\s*: (.+)", text)
    vectors = [name for flag, name in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in text]
    parts = [model[1] if model else platform.machine(), *vectors[:1], f"{os.cpu_count()} cores"]
    return ", ".join([*parts, platform.system()])
