"""How kernels are compiled and cached."""

import hashlib
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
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


@cache
def cache_folder() -> Path:
    """Numba misses edits to a callee in another file, so the whole source names the folder."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    name = f"{hashlib.sha256(source).hexdigest()[:16]}-{numba.__version__}-{LANES}"
    return user_cache_path("farina", ensure_exists=True) / name


def run_kernel(function: Callable[..., None], *arguments: Any) -> None:
    """Call `function` as machine code, without the GIL. Its argument types never vary."""
    with _compiling:
        if function not in _kernels:
            folder, config = cache_folder(), vars(numba.config)
            # Processes that compile at the same moment can corrupt Numba's cache index.
            with FileLock(f"{folder}.lock"):
                usual, config["CACHE_DIR"] = config["CACHE_DIR"], str(folder)
                try:
                    signature = numba.void(*map(numba.typeof, arguments))
                    _kernels[function] = numba.njit(signature, nogil=True, cache=True, **_OPTIONS)(function)
                finally:
                    config["CACHE_DIR"] = usual
    _kernels[function](*arguments)
