"""Making NumPy and BLAS give the same bits on any core count and on any recent x86 processor."""

import os
from pathlib import Path

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def pin_numerics() -> None:
    """Call before NumPy is imported. Both libraries order their sums by thread count and vector width."""
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    cpu = Path("/proc/cpuinfo")
    flags = set(cpu.read_text().split()) if cpu.exists() else set()
    if {"avx2", "fma"} <= flags:
        os.environ["OPENBLAS_CORETYPE"] = "Haswell"
    if "avx512f" in flags:
        os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V4 AVX512_ICL AVX512_SPR"
