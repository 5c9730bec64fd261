"""Showing a sheet to its owner."""

from typing import Any

import numpy as np
import pandas as pd

from farina.errors import listing
from farina.tables.reading import Sheet
from farina.tables.roles import choose_inputs
from farina.tables.writing import write_csv


def print_frame(frame: pd.DataFrame, file: Any) -> None:
    def cells(column: pd.Series) -> list[Any]:
        if column.dtype.kind == "M":
            return ["" if pd.isna(moment) else moment.isoformat().removesuffix("T00:00:00") for moment in column]
        values: list[Any] = column.tolist()
        return values

    blocks = (frame.iloc[start : start + 10_000] for start in range(0, len(frame), 10_000))
    rows = (row for block in blocks for row in zip(*(cells(column) for _, column in block.items()), strict=True))
    write_csv(file, list(frame.columns), rows)


def describe_sheet(sheet: Sheet, labelled: list[str], outputs: list[str], inputs: list[str]) -> list[str]:
    lines = [f"{sheet.source}: {len(sheet.file_rows):,} rows and {len(sheet.columns):,} columns.", *sheet.notes]
    for name, cells in sheet.columns.items():
        if cells.kind == "category" or name in labelled:
            labels, remarks = cells.labels()
            levels, blank = sorted(set(labels) - {""}), labels.count("")
            kind = f"{len(levels):,} categories ({listing(levels, 6)})"
        else:
            values = cells.values
            remarks, blank = list(values.notes), int(np.isnan(values.numbers).sum()) - len(values.faults)
            kind = "dates" if cells.kind == "date" else "numbers" + f" in {values.unit}" * bool(values.unit)
            if values.faults:
                remarks.append(
                    f"{len(values.faults):,} cell(s) must be resolved before it is used: {values.faults[0][1]}"
                )
        lines.append(f"  {name}: " + "; ".join([kind, *[f"{blank:,} missing"] * bool(blank), *remarks]))
    if outputs and not inputs:
        lines += [
            f"'{name}' would not be an input: it is {reason}."
            for name, reason in choose_inputs(sheet, outputs, [], labelled)[1].items()
        ]
    return lines
