"""Kernels' machine code on disk. The cache only saves time, so no fault of it is an error.

Numba's own cache fails on a damaged index, runs damaged machine code, cannot be read from a read-only folder, and
misses edits to a callee in another file. Here a kernel is one file, which begins with the hash of the rest.
"""

import hashlib
import inspect
import os
import pickle
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from filelock import FileLock, Timeout
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from farina.parallel import HEARTBEAT, check_stop

_HASH_BYTES = 32
_NAME_LENGTH = 16  # short, since Windows limits a path to 260 characters
_LONGEST_WAIT = 60  # seconds; the process that holds a lock may be suspended


@cache
def _engine_hash() -> str:
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(source).hexdigest()


def cache_file(kernel: Any, signature: Any) -> Path | None:
    """Named by all that the machine code depends on. None for a user without a home folder."""
    try:
        folder = user_cache_path("farina", appauthor=False)
    except RuntimeError:
        return None
    function = kernel.py_func
    source = Path(inspect.getfile(function)).read_bytes()
    processor = kernel.targetctx.codegen().magic_tuple()
    versions = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__)
    key = repr((source, function.__qualname__, str(signature), processor, versions))
    name = hashlib.sha256(key.encode()).hexdigest()[:_NAME_LENGTH]
    return folder / _engine_hash()[:_NAME_LENGTH] / f"{name}.nbc"


def _seal(file: Path, payload: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + payload).digest()


def load(kernel: Any, file: Path) -> bool:
    """Give `kernel` its cached machine code, if that is there and whole.

    Numba's own way first imports and registers all that it can compile, and builds its memory allocator.
    That takes a quarter of a second, and finished code that never allocates needs none of it.
    """
    try:
        content = file.read_bytes()
    except OSError:
        return False
    stored_hash, payload = content[:_HASH_BYTES], content[_HASH_BYTES:]
    if _seal(file, payload) != stored_hash:
        return False
    with global_compiler_lock:
        kernel.add_overload(CompileResult._rebuild(kernel.targetctx, *pickle.loads(payload)))
    return True


def save(kernel: Any, file: Path) -> None:
    """Keep a compiled kernel for later runs, unless the folder is protected or the disk is full."""
    (compiled,) = kernel.overloads.values()
    with global_compiler_lock:
        payload = dumps(compiled._reduce())
    partial = file.with_suffix(f".{os.urandom(4).hex()}.partial")
    with suppress(OSError):
        try:
            partial.write_bytes(_seal(file, payload) + payload)
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def turn_to_compile(file: Path) -> Iterator[None]:
    """Wait for another process that is compiling the same kernel. Where no lock can be had, both compile."""
    lock_file = file.with_suffix(".lock")
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # the latter where a file system has no locks
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock_file.open("ab").close()  # on Windows, FileLock would take a protected file for a busy one
            _acquire(FileLock(lock_file), held)
        yield


def _acquire(lock: Any, held: ExitStack) -> None:
    deadline = time.monotonic() + _LONGEST_WAIT
    while time.monotonic() < deadline:
        check_stop()
        with suppress(Timeout):
            held.enter_context(lock.acquire(timeout=HEARTBEAT))
            return
