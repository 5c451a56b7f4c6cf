"""One budget of threads: BLAS's, which follows OMP_NUM_THREADS and so Snakemake's `threads`."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from spinfer.progress import track

Result = TypeVar("Result")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def available_threads() -> int:
    return min((library.num_threads for library in _blas().lib_controllers), default=1)


def one_thread(when: bool = True) -> AbstractContextManager[Any]:
    """Keep BLAS to one thread. On small matrices its threads mostly wait for each other."""
    return _blas().limit(limits=1) if when else nullcontext()


def in_parallel(
    work: Callable[[int], Result], items: range, label: str, worthwhile: bool = True
) -> list[Result]:
    """Each item's result, sharing the threads out between items instead of within BLAS."""
    threads = min(available_threads(), len(items)) if worthwhile and len(items) > 1 else 1
    with one_thread():
        if threads == 1:
            return [work(item) for item in track(items, label)]
        with ThreadPoolExecutor(threads) as pool:
            results = pool.map(work, items)
            try:
                return [next(results) for _ in track(items, label)]
            finally:
                pool.shutdown(cancel_futures=True)  # so that an interrupt ends it soon
