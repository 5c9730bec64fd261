"""From a workbook to a grid of cells, through calamine."""

import io
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from farina.errors import AmbiguityError, FarinaError, Question, listing
from farina.study import Reading
from farina.tables.durations import parse_duration
from farina.tables.grid import CellRange, Grid, Row, grid_of, sheet_cell
from farina.tables.looks.findings import Look, SheetLooks
from farina.tables.names import resolve
from farina.tables.numerals import NO_RESULT, Cell, Percentage, is_number_like
from farina.tables.workbook_files import check_extent, workbook_file

_SAMPLED_ROWS = 50
_LEAST_TABLE_ROWS = 3


def open_workbook(path: Path, options: Reading, cell_range: CellRange | None) -> Grid:
    """The cells, as they show, of the sheet that `options` name, or else of the only sheet that holds a table."""
    import python_calamine

    content = path.read_bytes()
    try:
        file = workbook_file(content, cell_range)
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        name = _choose_sheet(book, options.sheet)
        file.check_sheet(name)
        sheet = book.get_sheet_by_name(name, load_merged_cells=file.has_readable_merges)
        rows = _stored_rows(sheet, cell_range)
        looks = file.looks(book.sheet_names, name, len(rows), max(map(len, rows), default=0))
    except (FarinaError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # calamine's panics do not derive from Exception
        raise FarinaError(f"it is damaged, locked or not a workbook ({error}). Open it and save it again.") from None
    _show(rows, looks)
    if file.has_readable_merges:
        _fill_merged_cells_downwards(rows, sheet)
    return grid_of(rows, None, [f"Sheet '{name}'."], looks.hidden_rows)


def _stored_rows(sheet: Any, cell_range: CellRange | None) -> list[Row]:
    """From the sheet's first row and column, to its last or to those of `cell_range`."""
    last_row, last_column = sheet.end or (0, 0)
    height = last_row + 1
    width = last_column + 1
    if cell_range:
        height = min(height, cell_range.bottom or height)
        width = min(width, cell_range.right)
    check_extent(height, width)
    stored = sheet.to_python(skip_empty_area=False, nrows=height, preserve_errors=True)
    return [[value if type(value) is float else sheet_cell(value) for value in row[:width]] for row in stored]


def _as_percentage(cell: Cell) -> Cell:
    return Percentage.of_fraction(cell) if isinstance(cell, float) else cell


def _with_percent_sign(cell: Cell) -> Cell:
    return Percentage(cell, stored=cell) if isinstance(cell, float) else cell


def _without_seconds(cell: Cell) -> Cell:
    """As a CSV file would have it, so that a ratio such as 1:20, which a spreadsheet takes for a time, stays one."""
    seconds = parse_duration(cell) if isinstance(cell, str) else None
    if seconds is None or seconds < 0 or seconds % 60:
        return cell
    hours, minutes = divmod(int(seconds) // 60, 60)
    return f"{hours}:{minutes:02}"


def _show(rows: list[Row], looks: SheetLooks) -> None:
    """Replace what cells store by what they show."""
    shown: dict[Look, Callable[[Cell], Cell]] = {
        Look.PERCENT: cache(_as_percentage),
        Look.PERCENT_SIGN: cache(_with_percent_sign),
        Look.HOURS_AND_MINUTES: cache(_without_seconds),
        Look.NO_RESULT: lambda _: NO_RESULT,
    }
    # A column of nothing but formulas without values may lie beyond the others.
    width = max((column + 1 for _, column, look in looks.cells if look is Look.NO_RESULT), default=0)
    if rows and width > len(rows[0]):
        for cells in rows:
            cells += [""] * (width - len(cells))
    for row, column, look in looks.cells:
        if 0 <= row < len(rows) and column < len(rows[row]):
            rows[row][column] = shown[look](rows[row][column])


def _choose_sheet(book: Any, wanted: str | None) -> str:
    if wanted is not None:
        return resolve(wanted, book.sheet_names, "sheet")
    names = [str(sheet.name) for sheet in book.sheets_metadata if _is_visible_worksheet(sheet)]
    if len(names) == 1:
        return names[0]
    with_tables = [name for name in names if _holds_table(book, name)]
    if len(with_tables) == 1:
        return with_tables[0]
    choices = tuple(with_tables or names)
    message = f"the table could be on any of the sheets {listing(choices)}. Name one with --sheet."
    raise AmbiguityError(message, Question("sheet", choices))


def _is_visible_worksheet(metadata: Any) -> bool:
    return "WorkSheet" in str(metadata.typ) and str(metadata.visible).endswith(".Visible")


def _holds_table(book: Any, name: str) -> bool:
    """Whether a few of the sheet's first rows have several cells, one of them a number."""
    table_rows = 0
    for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=_SAMPLED_ROWS):
        cells = [sheet_cell(value) for value in row if value != ""]
        if len(cells) > 1 and any(map(is_number_like, cells)):
            table_rows += 1
    return table_rows >= _LEAST_TABLE_ROWS


def _fill_merged_cells_downwards(rows: list[Row], sheet: Any) -> None:
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        column = slice(left, left + 1)  # a slice, since a blank merged cell can lie beyond the rows' end
        for row in rows[top + 1 : bottom + 1]:
            row[column] = rows[top][column]
