"""Threads that cannot change a result, and that stop when their caller does."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Watcher = Callable[[float], None]
"""Told which share of the work is done. It can end the work by raising an exception."""
HEARTBEAT = 0.2  # seconds after which a waiting thread calls its watcher again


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


class Stopped(BaseException):
    """Unwinds a worker whose result nobody waits for any more. It never reaches the caller."""


class _Worker(threading.local):
    stop: bytearray | None = None
    """Shared by all threads below one caller of `in_parallel`; None in any other thread."""

    def join(self, stop: bytearray) -> None:
        self.stop = stop


_WORKER = _Worker()


def stop_flag() -> bytearray:
    """One byte, which becomes 1 when this thread's work is no longer wanted. Kernels can read it without the GIL."""
    return _WORKER.stop or bytearray(1)


def check_stop() -> None:
    """Work that may run long in a worker calls this now and then."""
    if stop_flag()[0]:
        raise Stopped


def in_parallel(
    function: Callable[[Item], Outcome], items: Sequence[Item], threads: int, watcher: Watcher = unwatched
) -> list[Outcome]:
    """`function` of each item, in order.

    The caller's thread only waits, so that it hears Ctrl-C, and calls `watcher` after each item and each heartbeat.
    Any exception there stops the workers, and is raised once they have ended.
    """
    is_outermost = _WORKER.stop is None
    stop = stop_flag()
    outcomes = []

    def attempt(item: Item) -> Outcome:
        check_stop()
        return function(item)

    if threads == 1 and not is_outermost:
        for item in items:
            outcomes.append(attempt(item))
            watcher(len(outcomes) / len(items))
        return outcomes
    pool = ThreadPoolExecutor(threads, initializer=_WORKER.join, initargs=(stop,))
    try:
        for future in [pool.submit(attempt, item) for item in items]:
            while not wait([future], HEARTBEAT).done:  # on Windows, a wait without a timeout is deaf to Ctrl-C
                watcher(len(outcomes) / len(items))
            outcomes.append(future.result())
            watcher(len(outcomes) / len(items))
    finally:
        # An inner call's error must first travel up, or another item's `Stopped` could be raised in its place.
        if is_outermost:
            stop[0] = 1
        pool.shutdown(cancel_futures=True)
    return outcomes
