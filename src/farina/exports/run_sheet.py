"""The sheet that goes to the bench: a row for each run, with empty cells for its results."""

import csv
import io
from dataclasses import dataclass
from datetime import datetime

from xlsxwriter import Workbook

from farina.tables.grid import Row
from farina.tables.numerals import Mark, Percentage, as_text

_ENTRY_COLOR = "#FFF6CC"
_FIXED_DATE = datetime(2000, 1, 1)  # a real date would change the bytes
_NARROWEST = 10  # characters
_WIDEST = 40


@dataclass(frozen=True, kw_only=True)
class RunSheet:
    """Rows and columns count from 0."""

    rows: list[Row]
    """Of one length, and with the header."""
    first_data_row: int = 1
    result_columns: list[int]

    def workbook(self) -> bytes:
        """With a single worksheet, so that no setting has to name it."""
        file = io.BytesIO()
        with Workbook(file, {"in_memory": True}) as book:
            book.set_properties({"created": _FIXED_DATE})
            heading = book.add_format({"bold": True})
            entry = book.add_format({"bg_color": _ENTRY_COLOR, "border": 1, "border_color": "#BBBBBB"})
            percent = book.add_format({"num_format": "0.0##%"})
            sheet = book.add_worksheet("Runs")
            sheet.freeze_panes(self.first_data_row, 0)
            sheet.repeat_rows(0, self.first_data_row - 1)
            sheet.fit_to_pages(1, 0)
            sheet.hide_gridlines(0)  # 0 shows them on paper too
            for k, column in enumerate(zip(*self.rows[self.first_data_row - 1 :], strict=True)):
                longest = max(len(as_text(cell)) for cell in column)
                sheet.set_column(k, k, min(max(longest + 2, _NARROWEST), _WIDEST))
            for row, cells in enumerate(self.rows):
                for k, cell in enumerate(cells):
                    look = entry if k in self.result_columns else None
                    if row < self.first_data_row:
                        look = heading
                    if isinstance(cell, Percentage):
                        sheet.write_number(row, k, cell.shown / 100, percent)
                    elif isinstance(cell, float):
                        sheet.write_number(row, k, cell, look)
                    elif cell:
                        sheet.write_string(row, k, cell, look)  # `write` would take =1+1 for a formula
                    else:
                        sheet.write_blank(row, k, None, look)
        return file.getvalue()

    def text(self, *, separator: str, mark: Mark, encoding: str) -> bytes:
        """For continuing a text file, whose own cells are text and stay as they are."""
        file = io.StringIO()
        writer = csv.writer(file, delimiter=separator, lineterminator="\n")
        for cells in self.rows:
            writer.writerow(_with_mark(cell, mark) for cell in cells)
        return file.getvalue().encode(encoding)


def _with_mark(cell: float | str, mark: Mark) -> str:
    is_number = isinstance(cell, float | Percentage)
    return as_text(cell).replace(".", ",") if is_number and mark == "comma" else as_text(cell)
