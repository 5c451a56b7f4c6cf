"""A fit leaves the caller's process as it found it, and stops when asked."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from spinfer import kinetic
from spinfer.core import limits, threads


def test_fits_from_several_threads_give_blas_its_threads_back():
    spins = np.random.default_rng(0).integers(2, size=(500, 30))
    kinetic.fit(spins, "likelihood")
    with threadpool_limits(2, "blas"):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: kinetic.fit(spins, "likelihood"), range(16)))
        counts = {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}
    assert counts == {2}


def test_an_interrupt_stops_the_workers(monkeypatch):
    monkeypatch.setattr(threads, "available_threads", lambda: 2)
    finished = []

    def work(item):
        for _ in range(3000):
            threads.stop_if_interrupted()
            time.sleep(0.01)
        finished.append(item)

    def interrupt():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.1, interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        threads.in_parallel(work, range(4), "waiting")
    signal.signal(signal.SIGINT, before)
    assert finished == []
    assert not [each for each in threading.enumerate() if each.name.startswith("spinfer")]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_fit_that_is_ended_as_it_writes_leaves_nothing(tmp_path, ending):
    script = f"""
import pathlib, signal
from spinfer.app import folder
signal.signal({ending}, signal.SIG_DFL)
folder._fill = lambda *_: signal.raise_signal({ending})
folder.write(pathlib.Path("fit"), None, "", [])
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 128 + ending
    assert not list(tmp_path.iterdir())


def test_a_job_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match=r"this needs about 1000000\.0 GB of memory"):
        limits.check_memory(1e15, "this")
