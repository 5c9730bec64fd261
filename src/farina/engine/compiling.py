"""How kernels are compiled and cached."""

import hashlib
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

from farina.engine.lanes import LANES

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


@cache
def cache_folder() -> Path:
    """Numba misses edits to a callee in another file, so the whole source names the folder."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    name = f"{hashlib.sha256(source).hexdigest()[:16]}-{numba.__version__}-{LANES}"
    return user_cache_path("farina", ensure_exists=True) / name


def _enable_caching(kernel: Any) -> None:
    """Numba takes the folder from a global setting, which it reads only here."""
    config = vars(numba.config)
    usual = config["CACHE_DIR"]
    config["CACHE_DIR"] = str(cache_folder())
    try:
        kernel.enable_caching()
    finally:
        config["CACHE_DIR"] = usual


def _load_cached(kernel: Any, signature: Any) -> bool:
    """Give `kernel` its cached machine code, if there is any.

    Numba's own way first imports and registers all that it can compile, and builds its memory allocator.
    That takes a quarter of a second, and finished code that never allocates needs none of it.
    """
    with global_compiler_lock:
        cached = kernel._cache._load_overload(signature, kernel.targetctx)
        if cached is None:
            return False
        kernel.add_overload(cached)
    return True


def _load_or_compile(function: Callable[..., None], arguments: tuple[Any, ...]) -> Any:
    signature = numba.void(*map(numba.typeof, arguments))
    kernel = numba.njit(nogil=True, **_OPTIONS)(function)
    _enable_caching(kernel)
    # Processes that compile at the same moment can corrupt Numba's cache index.
    with FileLock(f"{cache_folder()}.lock"):
        if not _load_cached(kernel, signature):
            kernel.compile(signature)
    kernel.disable_compile()
    return kernel


def run_kernel(function: Callable[..., None], *arguments: Any) -> None:
    """Call `function` as machine code, without the GIL. Its argument types never vary."""
    if function not in _kernels:
        with _compiling:
            if function not in _kernels:
                _kernels[function] = _load_or_compile(function, arguments)
    _kernels[function](*arguments)
