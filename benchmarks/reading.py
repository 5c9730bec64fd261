"""Reading and validating a long table beside plain pandas.read_csv, and how both grow with the rows."""

import tempfile
import tracemalloc
from pathlib import Path

import pandas as pd
from common import print_header, print_row, seconds, simulated_table

from farina.study import Study
from farina.tables.reading import read_sheet
from farina.tables.validation import validate


def measure(path, rows):
    table = simulated_table(rows, 19)
    table.to_csv(path, index=False)
    study = Study(table=str(path), inputs=list(table.columns[:-1]), outputs="y", columns={"x0": {"min": -1, "max": 1}})

    def read():
        return validate(study, read_sheet(path, study))

    ours, theirs = seconds(read), seconds(lambda: pd.read_csv(path))
    tracemalloc.start()
    read()
    megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    print_row(f"{rows:,}", ours, theirs, ours / theirs, megabytes)
    return ours, megabytes


if __name__ == "__main__":
    print_header("rows, of 20 columns", "Farina, s", "pandas, s", "ratio (target 3)", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(Path(folder, "table.csv"), rows) for rows in (100_000, 1_000_000))
    print(
        f"\nTen times the rows: {large[0] / small[0]:.1f} times the time, {large[1] / small[1]:.1f} the memory"
        " (target 12)"
    )
