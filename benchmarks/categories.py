"""What many classes, many levels and many inputs cost: processor time in import times, and peak memory.

All tables are simulated.
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_header, print_row, run_measured, simulated_table
from waiting import IMPORT

NUMERIC_INPUTS = 4
BANDS = 8
EXPORT = """
import farina
from farina.exports import export_model

model, network = farina.load("results/table/model.json"), farina.load("results/table/export/network.json")
export_model(model, network, model.domain.high[None])
"""


def many_classes(classes, rows_each):
    """Each class is a cloud around a center of its own."""
    generator = np.random.default_rng(0)
    codes = generator.permutation(np.repeat(np.arange(classes), rows_each))
    centers = generator.normal(size=(classes, NUMERIC_INPUTS))
    x = centers[codes] + generator.normal(0, 0.2, (len(codes), NUMERIC_INPUTS))
    table = pd.DataFrame(x.round(5)).add_prefix("x")
    return table.assign(y=[f"class {code}" for code in codes])


def many_levels(levels, rows):
    """Each level shifts a smooth response to the numeric inputs."""
    generator = np.random.default_rng(0)
    codes = generator.permutation(np.arange(rows) % levels)
    table = simulated_table(rows, NUMERIC_INPUTS)
    shifted = table.pop("y") + generator.normal(0, 0.3, levels)[codes]
    return table.assign(variety=[f"variety {code}" for code in codes], y=shifted.round(5))


def spectra(channels, rows):
    """Overlapping bands, and a response that is curved in the heights of three."""
    generator = np.random.default_rng(0)
    heights = generator.uniform(0, 1, (rows, BANDS))
    gaps = np.linspace(0, 1, channels) - np.linspace(0.1, 0.9, BANDS)[:, None]
    x = heights @ np.exp(-np.square(gaps / 0.08)) + generator.normal(0, 0.002, (rows, channels))
    y = np.sin(3 * heights[:, 0]) + heights[:, 1] * heights[:, 2] + generator.normal(0, 0.05, rows)
    return pd.DataFrame(np.column_stack([x, y]).round(5), columns=[*map(str, range(1000, 1000 + channels)), "y"])


TABLES = {
    "100 classes of 10 rows": lambda: many_classes(100, 10),
    "200 classes of 10 rows": lambda: many_classes(200, 10),
    "300 levels in 900 rows": lambda: many_levels(300, 900),
    "300 levels in 1,500 rows": lambda: many_levels(300, 1500),
    "300 levels in 3,000 rows": lambda: many_levels(300, 3000),
}


def cost(command, folder):
    """Seconds of processor time, and peak megabytes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _, megabytes = run_measured(command, folder)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, megabytes


def run_study(table, folder):
    table.to_csv(folder / "table.csv", index=False)
    return cost(["farina", "run", "table.csv", "-yy"], folder)


def report(name, seconds, megabytes):
    """An import is timed beside each case, since a machine's speed drifts."""
    import_time = min(cost(IMPORT, ".")[0] for _ in range(2))
    print_row(name, seconds, seconds / import_time, megabytes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_study(many_levels(5, 400), Path(scratch))  # compiles the kernels
    print_header("case", "processor seconds", "import times", "peak MB")
    for name, table in TABLES.items():
        with tempfile.TemporaryDirectory() as scratch:
            report(f"{name}, table to report", *run_study(table(), Path(scratch)))
    with tempfile.TemporaryDirectory() as scratch:
        report("3,000 inputs in 100 rows, table to report", *run_study(spectra(3000, 100), Path(scratch)))
        report("3,000 inputs, loading and exports alone", *cost([sys.executable, "-c", EXPORT], scratch))
