"""Threads that cannot change a result."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Watcher = Callable[[float], None]
"""Told which share of the work is done. It can end the work by raising an exception."""


def unwatched(share: float) -> None:
    """The watcher of work that nobody waits for."""


def step_of(watcher: Watcher, step: int, steps: int) -> Watcher:
    """The watcher of one of several equal steps, counted from 0."""
    return lambda share: watcher((step + share) / steps)


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _BlasLimit:
    """The limit holds for the whole process, so it is lifted only when the last of its users leaves."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._restore = ExitStack()

    def __enter__(self) -> None:
        import scipy.linalg  # noqa: F401  # loads SciPy's own BLAS, so that the limit reaches it
        from threadpoolctl import threadpool_limits

        with self._lock:
            if self._users == 0:
                self._restore.enter_context(threadpool_limits(1))
            self._users += 1

    def __exit__(self, *failure: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._restore.close()


_BLAS_LIMIT = _BlasLimit()


def one_blas_thread() -> AbstractContextManager[None]:
    """BLAS orders its sums by its number of threads, so results are computed with one."""
    return _BLAS_LIMIT


def in_parallel(
    function: Callable[[Item], Outcome], items: Sequence[Item], threads: int, watcher: Watcher = unwatched
) -> list[Outcome]:
    """`function` of each item, in order. `watcher` is called in the caller's own thread."""
    pool = ThreadPoolExecutor(threads)
    outcomes = []
    try:
        for outcome in pool.map(function, items) if threads > 1 else map(function, items):
            outcomes.append(outcome)
            watcher(len(outcomes) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes
