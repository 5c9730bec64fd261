"""Showing a sheet to its owner."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from farina.errors import listing
from farina.tables.columns import Cells
from farina.tables.reading import Sheet
from farina.tables.writing import write_csv

_BLOCK_ROWS = 10_000
_LEVELS_SHOWN = 6


def print_frame(frame: pd.DataFrame, file: Any) -> None:
    """Write `frame` as CSV to the open text `file`."""
    write_csv(file, list(frame.columns), _rows(frame))


def _rows(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    """Converted a block at a time, which bounds memory."""
    for start in range(0, len(frame), _BLOCK_ROWS):
        block = frame.iloc[start : start + _BLOCK_ROWS]
        columns = [printable(column) for _, column in block.items()]
        yield from zip(*columns, strict=True)


def printable(column: pd.Series) -> list[Any]:
    values: list[Any] = column.tolist()
    if column.dtype.kind == "M":
        return ["" if pd.isna(moment) else moment.isoformat().removesuffix("T00:00:00") for moment in values]
    return values


def describe_sheet(sheet: Sheet, labelled: list[str]) -> list[str]:
    """The lines that `farina check` prints.

    Parameters
    ----------
    sheet
        The table as read.
    labelled
        Columns to take as categories, whatever they hold.
    """
    lines = [f"{sheet.source}: {len(sheet.file_rows):,} rows and {len(sheet.columns):,} columns.", *sheet.notes]
    for name, cells in sheet.columns.items():
        is_category = cells.kind == "category" or name in labelled
        facts = _category_facts(cells) if is_category else _value_facts(cells)
        lines.append(f"  {name}: {'; '.join(facts)}")
    return lines


def _category_facts(cells: Cells) -> list[str]:
    labels = cells.labels()
    levels = sorted(set(labels.texts) - {""})
    facts = [f"{len(levels):,} categories ({listing(levels, _LEVELS_SHOWN)})"]
    missing = labels.texts.count("")
    if missing:
        facts.append(f"{missing:,} missing")
    return facts + labels.notes


def _value_facts(cells: Cells) -> list[str]:
    values = cells.values
    if cells.kind == "date":
        facts = ["dates"]
    elif values.unit:
        facts = [f"numbers in {values.unit}"]
    else:
        facts = ["numbers"]
    missing = int(np.isnan(values.numbers).sum()) - len(values.faults)
    if missing:
        facts.append(f"{missing:,} missing")
    facts += values.notes
    if values.faults:
        facts.append(f"{len(values.faults):,} cell(s) must be resolved before it is used: {values.faults[0].message}")
    return facts
