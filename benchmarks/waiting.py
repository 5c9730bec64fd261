"""How long a user waits, in import times: one is what importing pandas and scikit-learn's networks takes here."""

import compileall
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from common import print_header, print_row, run_measured, simulated_table
from trials import Kind, simulated_trial

import farina

REPEATS = 5
IMPORT = [sys.executable, "-c", "import pandas, sklearn.neural_network"]
TABLES = {"30 × 4 × 1": (30, 4, 1), "100 × 7 × 5": (100, 7, 5)}


def in_import_times(command, folder, before=lambda: None):
    """The medians of seconds and of import times. Each run has an import beside it, since a machine's speed drifts."""
    pairs = []
    for _ in range(REPEATS):
        before()
        pairs.append((run_measured(command, folder)[0], run_measured(IMPORT, folder)[0]))
    return statistics.median(took for took, _ in pairs), statistics.median(took / unit for took, unit in pairs)


def measure(name, shape, folder):
    table = simulated_table(*shape)
    table.to_csv(folder / "table.csv", index=False)
    run = ["farina", "run", "table.csv", *(f"-y{output}" for output in table.columns[shape[1] :])]
    run_measured(run, folder)  # compiles the kernels
    print_row(f"{name}, table to report", *in_import_times(run, folder, lambda: shutil.rmtree(folder / "results")))
    print_row(f"{name}, nothing to do", *in_import_times(["farina", "run", "studies/table.yaml"], folder))


def measure_compare(folder):
    table = simulated_trial(Kind.FACTORIAL, seed=0, levels=(4, 6), effects=2.0)
    table.to_csv(folder / "trial.csv", index=False)
    compare = ["farina", "compare", "trial.csv", "-y", "y", "-x", "a", "-x", "b"]
    for test in ("lsd", "tukey"):
        command = [*compare, "--test", test]
        run_measured(command, folder)
        waited = in_import_times(command, folder, lambda: shutil.rmtree(folder / "results"))
        print_row(f"compare, {len(table)} rows, {test}", *waited)


if __name__ == "__main__":
    compileall.compile_dir(Path(farina.__file__).parent, quiet=1)  # as an installation does
    print_header("rows × inputs × outputs", "seconds", "import times")
    with tempfile.TemporaryDirectory() as scratch:
        measure_compare(Path(scratch))
    for name, shape in TABLES.items():
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, shape, Path(scratch))
