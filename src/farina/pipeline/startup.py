"""Setting up a process: the same bits on any core count and on any recent x86 processor, and plain failures."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from farina.errors import describe_failure
from farina.pipeline.interruption import stopping_at_ctrl_c

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def pin_vector_width() -> None:
    """NumPy and BLAS order their sums by it. Once NumPy is imported, its choice stands."""
    cpu = Path("/proc/cpuinfo")
    if "numpy" in sys.modules or not cpu.exists():
        return
    flags = set(cpu.read_text().split())
    if {"avx2", "fma"} <= flags:
        os.environ["OPENBLAS_CORETYPE"] = "Haswell"
    if "avx512f" in flags:
        os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V4 AVX512_ICL AVX512_SPR"


def print_in_utf8() -> None:
    """On Windows a redirected stream has a code page that lacks Δ and −."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@contextmanager
def own_process() -> Iterator[None]:
    """For a process that runs nothing but Farina."""
    gc.set_threshold(100_000)  # imports create many objects and no garbage
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    sys.modules.setdefault("hypothesis", None)  # type: ignore[arg-type]  # optional for pandera, and slow to import
    pin_vector_width()
    print_in_utf8()
    try:
        with stopping_at_ctrl_c():
            yield
    except Exception as error:
        message = describe_failure(error)
        if message is None:
            raise
        sys.exit(message)
    finally:
        gc.freeze()  # spares the collection at exit a walk through every imported library
