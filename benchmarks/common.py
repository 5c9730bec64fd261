"""What the benchmarks share: timing, simulated rows and a Markdown table."""

import os
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"


def one_core():
    """Confine this process, and every library's thread pool, to one core."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def seconds(function, repeats=3):
    """The fastest of several calls, which is the one least disturbed by other work."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def simulated_rows(rows, inputs, outputs, seed=0):
    generator = np.random.default_rng(seed)
    x = generator.uniform(-1, 1, (rows, inputs))
    hidden = np.tanh(x @ generator.normal(size=(inputs, 5)) * 2 / np.sqrt(inputs))
    return x, 0.3 * hidden @ generator.normal(size=(5, outputs)) + generator.normal(0, 0.05, (rows, outputs))


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def print_header(*names):
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells):
    texts = [(f"{c:,.0f}" if abs(c) >= 100 else f"{c:.3g}") if isinstance(c, float) else str(c) for c in cells]
    print("| " + " | ".join(texts) + " |", flush=True)
