"""A fit leaves the caller's process as it found it, and stops when asked."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from spinfer.core import threads


def test_blas_gets_its_threads_back_when_the_first_to_enter_is_not_the_last_to_leave():
    # A process of its own, since threadpoolctl obeys only the thread that first sets a limit.
    script = """
import threading, numpy
from spinfer.core.threads import available_threads, one_thread

def second():
    with one_thread():
        entered.set()
        left.wait()

entered, left, before = threading.Event(), threading.Event(), available_threads()
with one_thread():
    (thread := threading.Thread(target=second)).start()
    entered.wait()
    assert available_threads() == 1
left.set()
thread.join()
assert available_threads() == before
"""
    two = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", script], env=two, check=True)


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
folder.write(pathlib.Path("fit"), None, "")
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 128 + ending
    assert not list(tmp_path.iterdir())
