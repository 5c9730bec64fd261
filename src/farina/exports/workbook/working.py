"""The sheets of working, as shared formulas: a column's formula is stored once, however many rows repeat it.

XlsxWriter cannot write those, so it leaves these sheets empty and their rows are put into the saved file.
"""

import io
import math
import zipfile
from collections.abc import Mapping, Sequence
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_col_to_name

from farina.exports.workbook.formulas import ROW, FormulaColumn

_NO_ROWS = b"<sheetData/>"
_COMPRESSION = 1  # of 9; higher levels take much longer and save little


def with_working(book: bytes, sheets: Mapping[int, Sequence[FormulaColumn]], samples: int) -> bytes:
    """Fill empty sheets, given by their places in the `book`, with a header and a row for each of the `samples`."""
    by_file = {f"xl/worksheets/sheet{place + 1}.xml": columns for place, columns in sheets.items()}
    filled = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(filled, "w") as target:
        for entry in source.infolist():
            content = source.read(entry)
            if columns := by_file.get(entry.filename):
                start, end = content.split(_NO_ROWS)
                extent = f'<dimension ref="A1:{xl_col_to_name(len(columns) - 1)}{samples + 1}"/>'
                start = start.replace(b'<dimension ref="A1"/>', extent.encode())
                content = start + _rows(columns, samples).encode() + end
            target.writestr(entry, content, compresslevel=_COMPRESSION)
    return filled.getvalue()


def _rows(columns: Sequence[FormulaColumn], samples: int) -> str:
    cells = [_cells(column, place, samples + 1) for place, column in enumerate(columns)]
    rows = [f'<row r="{number}">{"".join(row)}</row>' for number, row in enumerate(zip(*cells, strict=True), 1)]
    return f"<sheetData>{''.join(rows)}</sheetData>"


def _cells(column: FormulaColumn, place: int, last_row: int) -> list[str]:
    """From the heading down. A cell without a stored number is calculated when the file is opened."""
    letters = xl_col_to_name(place)
    formula = escape(column.formula)
    if "!" in formula:  # one that names a sheet is written out, which every program reads
        contents = [f"<f>{formula.replace(ROW, str(row))}</f>" for row in range(2, last_row + 1)]
    else:
        first = f'<f t="shared" ref="{letters}2:{letters}{last_row}" si="{place}">{formula.replace(ROW, "2")}</f>'
        contents = [first] + [f'<f t="shared" si="{place}"/>'] * (last_row - 2)
    for k, value in enumerate(column.values):
        if isinstance(value, float) and math.isfinite(value):
            contents[k] += f"<v>{value!r}</v>"
    heading = f'<c r="{letters}1" t="inlineStr"><is><t>{column.heading}</t></is></c>'
    return [heading] + [f'<c r="{letters}{row}">{content}</c>' for row, content in enumerate(contents, 2)]
