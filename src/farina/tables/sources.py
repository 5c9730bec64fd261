"""From any file to a grid of cells, or to the range of them that the user chose."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from farina.study import Reading
from farina.tables import limits
from farina.tables.grid import HEAD_ROWS, CellRange, Grid, PlainColumns, Row
from farina.tables.text_files import open_text
from farina.tables.workbooks import open_workbook

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def open_grid(path: Path, options: Reading) -> Grid:
    """The cells of a workbook or a text file, within `options.range` if there is one."""
    limits.refuse_above(limits.MAX_FILE_BYTES, path.stat().st_size, "bytes")
    cell_range = CellRange.parse(options.range) if options.range else None
    open_file = open_workbook if path.suffix.lower() in WORKBOOKS else open_text
    grid = open_file(path, options, cell_range)
    if cell_range is None:
        return grid
    return replace(_within(grid, cell_range), notes=[*grid.notes, f"Range {options.range}."])


def _within(grid: Grid, cell_range: CellRange) -> Grid:
    """The part of a grid in a range. The rows above it are blanked, so that row numbers stay."""
    cells = grid.body(0, PlainColumns()).iloc[: cell_range.bottom, cell_range.left : cell_range.right]
    cells = cells.set_axis(range(cells.shape[1]), axis=1)
    top = min(cell_range.top, len(cells))
    head: list[Row] = [[]] * top
    head += cells.iloc[top : top + HEAD_ROWS].to_numpy().tolist()

    def body(first_row: int, _: PlainColumns) -> pd.DataFrame:
        return cells.iloc[first_row:]

    return replace(grid, head=head, body=body)
