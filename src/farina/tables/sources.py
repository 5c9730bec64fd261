"""From any file to a grid of cells, or to the range of them that the user chose."""

import re
from pathlib import Path

import pandas as pd

from farina.errors import FarinaError
from farina.study import Reading
from farina.tables import limits
from farina.tables.grid import HEAD_ROWS, Grid, PlainColumns, Row, column_number, sheet_cell
from farina.tables.text_files import open_text
from farina.tables.workbooks import open_workbook

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_RANGE = re.compile(
    r"(?P<left>[A-Za-z]{1,3})(?P<top>[1-9]\d{0,6}):(?P<right>[A-Za-z]{1,3})(?P<bottom>[1-9]\d{0,6})?",
)


def open_grid(path: Path, options: Reading) -> Grid:
    """The cells of a workbook or a text file, within `options.range` if there is one."""
    limits.refuse_above(limits.MAX_FILE_BYTES, path.stat().st_size, "bytes")
    is_workbook = path.suffix.lower() in WORKBOOKS
    grid = open_workbook(path, options) if is_workbook else open_text(path, options)
    return _within(grid, options.range) if options.range else grid


def _within(grid: Grid, cell_range: str) -> Grid:
    """The part of a grid in a range such as B5:E40. The rows above it are blanked, so that row numbers stay."""
    corners = _RANGE.fullmatch(cell_range.replace("$", "").strip())
    if corners is None:
        raise FarinaError(f"'{cell_range}' is not a range. Write it as B5:E40.")
    cells = grid.body(0, PlainColumns()).fillna("")
    bottom = int(corners["bottom"] or len(cells))
    columns = slice(column_number(corners["left"]) - 1, column_number(corners["right"]))
    cells = cells.iloc[:bottom, columns]
    cells = cells.set_axis(range(cells.shape[1]), axis=1)
    top = min(int(corners["top"]) - 1, len(cells))
    head: list[Row] = [[]] * top
    head += [list(map(sheet_cell, row)) for row in cells.iloc[top : top + HEAD_ROWS].to_numpy()]

    def body(first_row: int, _: PlainColumns) -> pd.DataFrame:
        return cells.iloc[first_row:]

    return Grid(head, body, grid.separator, [*grid.notes, f"Range {cell_range}."])
