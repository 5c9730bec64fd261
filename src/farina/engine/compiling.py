"""How kernels are compiled and called."""

import threading
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

from farina.engine import kernel_cache
from farina.parallel import HEARTBEAT, check_stop

# Kernels never allocate, so Numba's reference counting would be pure overhead.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_compiling = threading.Lock()
_kernels: dict[Callable[..., None], Callable[..., None]] = {}


def routine(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A routine that is merged into its caller, so that its vectors stay in registers."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


def pasted(function: Callable[..., Any]) -> Any:
    """A routine with one caller and many callees. Compiled on its own, it would have them all optimized once more."""
    return numba.njit(inline="always", **_OPTIONS)(function)


class _StopBetweenPasses(event.Listener):  # type: ignore[misc]
    """Compiling takes many seconds, in which a worker must still be able to stop."""

    def on_start(self, started: Any) -> None:
        check_stop()

    def on_end(self, ended: Any) -> None:
        pass


def _compile(kernel: Any, signature: Any) -> None:
    with event.install_listener("numba:run_pass", _StopBetweenPasses()):
        kernel.compile(signature)


def _load_or_compile(function: Callable[..., None], arguments: tuple[Any, ...]) -> Any:
    signature = numba.void(*map(numba.typeof, arguments))
    kernel = numba.njit(nogil=True, **_OPTIONS)(function)
    file = kernel_cache.cache_file(kernel, signature)
    if file is None:
        _compile(kernel, signature)
    elif not kernel_cache.load(kernel, file):
        with kernel_cache.turn_to_compile(file):
            if not kernel_cache.load(kernel, file):  # from a process whose turn came first
                _compile(kernel, signature)
                kernel_cache.save(kernel, file)
    kernel.disable_compile()
    return kernel


def _prepare(function: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    while not _compiling.acquire(timeout=HEARTBEAT):
        check_stop()
    try:
        if function not in _kernels:
            _kernels[function] = _load_or_compile(function, arguments)
    finally:
        _compiling.release()


def run_kernel(function: Callable[..., None], *arguments: Any) -> None:
    """Call `function` as machine code, without the GIL. Its argument types never vary."""
    if function not in _kernels:
        _prepare(function, arguments)
    _kernels[function](*arguments)
    check_stop()  # a kernel that saw the stop flag has left its work half done
