"""What the benchmarks share: timing, simulated rows and a Markdown table."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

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


def simulated_table(rows, inputs, outputs=1, seed=0):
    x, y = simulated_rows(rows, inputs, outputs, seed)
    names = [f"x{k}" for k in range(inputs)] + (["y"] if outputs == 1 else [f"y{k}" for k in range(outputs)])
    return pd.DataFrame(np.hstack([x, y]).round(5), columns=names)


def run_measured(command, folder, **environment):
    """Seconds, and the peak megabytes of the command and all its processes together."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    peak, finished, start = [0], threading.Event(), time.perf_counter()
    with tempfile.TemporaryFile() as output:
        variables = {**os.environ, "PATH": path, **environment}
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=variables, stdout=output, stderr=output)

        def watch():
            while not finished.wait(0.25):
                with contextlib.suppress(psutil.Error):
                    root = psutil.Process(process.pid)
                    peak.append(sum(p.memory_info().rss for p in [root, *root.children(recursive=True)]))

        threading.Thread(target=watch).start()
        failed, took = process.wait(), time.perf_counter() - start
        finished.set()
        if failed:
            output.seek(0)
            raise RuntimeError(output.read().decode()[-2000:])
    return took, max(peak) / 2**20
