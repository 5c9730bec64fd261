"""From a workbook to a grid of cells, through calamine."""

import re
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd

from farina.errors import FarinaError, listing
from farina.study import Reading
from farina.tables import limits
from farina.tables.grid import HEAD_ROWS, Grid, PlainColumns, Row, column_number, sheet_cell
from farina.tables.names import resolve
from farina.tables.numerals import is_number_like

_XLSX_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_XLSX_FILLED_CELL = re.compile(rb'<c r="(?P<column>[A-Z]{1,3})(?P<row>\d{1,9})"[^>/]*>')
_ODS_MERGED_ROWS = re.compile(rb'rows-spanned="(?!1")')
_SAMPLED_ROWS = 50
_LEAST_TABLE_ROWS = 3


def open_workbook(path: Path, options: Reading) -> Grid:
    """The cells of the sheet that `options` name, or else of the only sheet that holds a table."""
    import python_calamine

    reads_merges = path.suffix.lower() != ".ods"  # calamine cannot read them there
    try:
        if zipfile.is_zipfile(path):
            _check_archive(path)
        with path.open("rb") as file:  # by content, whatever the case of the extension
            book = python_calamine.CalamineWorkbook.from_filelike(file)
        name = _choose_sheet(book, options.sheet)
        sheet = book.get_sheet_by_name(name, load_merged_cells=reads_merges)
        limits.check_shape(sheet.total_height, sheet.total_width, limits.MAX_WORKBOOK_CELLS)
        rows = [list(map(sheet_cell, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    except (FarinaError, KeyboardInterrupt):
        raise
    except BaseException as error:  # calamine's panics do not derive from Exception
        raise FarinaError(f"it is damaged, locked or not a workbook ({error}). Open it and save it again.") from None
    if reads_merges:
        _fill_merged_cells_downwards(rows, sheet)

    def body(first_row: int, _: PlainColumns) -> pd.DataFrame:
        return pd.DataFrame(rows[first_row:], index=range(first_row, len(rows)), dtype=object)

    return Grid(rows[:HEAD_ROWS], body, notes=[f"Sheet '{name}'."])


def _check_archive(path: Path) -> None:
    """Refuse what calamine would misread, or could not hold in memory."""
    with zipfile.ZipFile(path) as archive:
        size = sum(item.file_size for item in archive.infolist())
        limits.refuse_above(limits.MAX_UNPACKED_BYTES, size, "bytes when unpacked", "Save the one sheet as CSV.")
        for name in archive.namelist():
            if name == "content.xml" and _ODS_MERGED_ROWS.search(archive.read(name)):
                raise FarinaError("it has cells merged over several rows. Unmerge them, or save it as xlsx.")
            if _XLSX_SHEET.fullmatch(name):
                _check_extent(archive.read(name))


def _check_extent(sheet_xml: bytes) -> None:
    """Calamine allocates the whole rectangle around a sheet's filled cells, so that is measured first."""
    height = 0
    columns = set()
    for cell in _XLSX_FILLED_CELL.finditer(sheet_xml):
        letters, row = cell.groups()
        height = max(height, int(row))
        columns.add(letters)
    width = max((column_number(letters.decode()) for letters in columns), default=0)
    limits.check_shape(height, width, limits.MAX_WORKBOOK_CELLS)


def _choose_sheet(book: Any, wanted: str | None) -> str:
    if wanted is not None:
        return resolve(wanted, book.sheet_names, "sheet")
    names = [str(sheet.name) for sheet in book.sheets_metadata if _is_visible_worksheet(sheet)]
    if len(names) == 1:
        return names[0]
    with_tables = [name for name in names if _holds_table(book, name)]
    if len(with_tables) == 1:
        return with_tables[0]
    raise FarinaError(
        f"the table could be on any of the sheets {listing(with_tables or names)}. Name one with --sheet."
    )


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
