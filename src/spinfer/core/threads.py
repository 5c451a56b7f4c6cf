"""One budget of threads: BLAS's, which follows OMP_NUM_THREADS and so Snakemake's `threads`."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from spinfer.progress import track

# BLAS's setting belongs to the whole process, and threadpoolctl ignores a thread that would restore
# what another has limited. So one thread at a time holds the limit, and the others leave it alone.
_holder = threading.Lock()
_worker = threading.local()


def _blas() -> ThreadpoolController:
    return _loaded_blas("scipy.linalg" in sys.modules)  # SciPy brings a BLAS of its own


@cache
def _loaded_blas(with_scipy: bool) -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def available_threads() -> int:
    return min((library.num_threads for library in _blas().lib_controllers), default=1)


@contextmanager
def one_thread(when: bool = True) -> Iterator[None]:
    """Keep BLAS to one thread. On small matrices its threads mostly wait for each other."""
    if not (when and _holder.acquire(blocking=False)):
        yield
        return
    try:
        with _blas().limit(limits=1):
            yield
    finally:
        _holder.release()


def in_parallel[Item, Answer](
    work: Callable[[Item], Answer], items: Sequence[Item], label: str, worthwhile: bool = True
) -> list[Answer]:
    """Each item's answer, sharing the threads out between items instead of within BLAS."""
    threads = min(available_threads(), len(items)) if worthwhile and len(items) > 1 else 1
    with one_thread():
        if threads == 1:
            return [work(item) for item in track(items, label)]
        abandoned = threading.Event()
        with ThreadPoolExecutor(threads, "spinfer", setattr, (_worker, "stop", abandoned)) as pool:
            try:
                answers = pool.map(work, items)
                return [next(answers) for _ in track(items, label)]
            finally:
                abandoned.set()
                pool.shutdown(cancel_futures=True)


def stop_if_interrupted() -> None:
    """Ctrl-C reaches the main thread alone, so a worker's long loops call this."""
    if hasattr(_worker, "stop") and _worker.stop.is_set():
        raise KeyboardInterrupt
