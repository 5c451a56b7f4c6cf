"""Time spinfer beside its rivals, each at its best, and check that their answers agree."""

import time
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits


class Race(NamedTuple):
    """`build` returns our call and the rivals' calls by name. Each returns its answer."""

    job: str
    target: float
    build: Callable
    tolerance: float = 1e-5  # of the largest value in the answer


class Part(NamedTuple):
    """A rival too slow to run whole. It does the first `share` of the work, and answers that."""

    call: Callable
    share: float


def best_time(call, budget=0.6):
    """The least time of a call, and its answer. The first may spend seconds on compiling."""
    times, deadline = [], time.perf_counter() + budget
    while time.perf_counter() < deadline or (len(times) < 3 and sum(times) < 15):
        start = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - start)
    return min(times), answer


def run(race):
    ours, rivals = race.build()
    seconds, answer = best_time(ours)
    results = []
    for name, rival in rivals.items():
        call, share = rival if isinstance(rival, Part) else (rival, 1)
        for threads in (1, None):
            with threadpool_limits(threads), warnings.catch_warnings(action="ignore"):
                taken, expected = best_time(call)
            results.append((taken / share, name + f" ({share:.1%} timed)" * (share < 1), expected))
    taken, name, expected = min(results, key=lambda result: result[0])
    expected = np.asarray(expected, float)
    difference = np.abs(answer[: len(expected)] - expected).max() / np.abs(expected).max()
    return {
        "job": race.job,
        "against": name,
        "spinfer (s)": seconds,
        "rival (s)": taken,
        "ratio": taken / seconds,
        "target": race.target,
        "difference": difference,
        "same answer": bool(difference <= race.tolerance),
    }
