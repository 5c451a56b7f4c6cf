"""One budget of threads: BLAS's, which follows OMP_NUM_THREADS and so Snakemake's `threads`."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def available_threads() -> int:
    return min((library.num_threads for library in _blas().lib_controllers), default=1)


def one_thread(when: bool = True) -> AbstractContextManager[Any]:
    """Keep BLAS to one thread. On small matrices its threads mostly wait for each other."""
    return _blas().limit(limits=1) if when else nullcontext()
