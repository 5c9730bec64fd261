"""How long a user waits, in import times: one is what importing pandas and scikit-learn's networks takes here."""

import compileall
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from common import print_header, print_row, run_measured, simulated_table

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


if __name__ == "__main__":
    compileall.compile_dir(Path(farina.__file__).parent, quiet=1)  # as an installation does
    print_header("rows × inputs × outputs", "seconds", "import times")
    for name, shape in TABLES.items():
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, shape, Path(scratch))
