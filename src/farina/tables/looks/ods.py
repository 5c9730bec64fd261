"""The looks of an ods sheet."""

import io
import re
from collections.abc import Iterator
from itertools import product
from xml.etree import ElementTree

from farina.tables.durations import parse_duration
from farina.tables.grid import CellRange
from farina.tables.looks.findings import Look, SheetLooks

CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_SIGNS_OF_LOOKS = (b"%</", b'"percentage"', b'value-type="time"', b":visibility=", b":formula=")
_MERGED_ROWS = re.compile(rb'rows-spanned="(?!1")')
_REPEATS = re.compile(rb'number-(rows|columns)-repeated="(\d{1,12})"')


def merges_rows(xml: bytes) -> bool:
    return _MERGED_ROWS.search(xml) is not None


def with_short_gaps(xml: bytes, cell_range: CellRange) -> bytes:
    """What lies far beyond the range moves close to it. Nothing in the range moves."""

    def shortened(repeats: re.Match[bytes]) -> bytes:
        longest = cell_range.bottom if repeats[1] == b"rows" else cell_range.right
        count = int(repeats[2])
        return b'number-%b-repeated="%d"' % (repeats[1], min(count, longest or count))

    return _REPEATS.sub(shortened, xml)


def ods_looks(xml: bytes, sheet_index: int, height: int, width: int) -> SheetLooks:
    """Within the `height` and `width` that hold values, since empty rows and cells are repeated to the sheet's end."""
    looks = SheetLooks()
    if not any(sign in xml for sign in _SIGNS_OF_LOOKS):
        return looks
    top = 0
    for row in _rows(xml, sheet_index):
        bottom = top + int(row.get(_TABLE + "number-rows-repeated", 1))
        rows = range(top, min(bottom, height))
        if row.get(_TABLE + "visibility", "visible") != "visible":
            looks.hidden_rows += rows
        left = 0
        for cell in row:
            right = left + int(cell.get(_TABLE + "number-columns-repeated", 1))
            if look := _look_of(cell):
                looks.cells += product(rows, range(left, min(right, width)), [look])
            left = right
        top = bottom
    return looks


def _rows(xml: bytes, sheet_index: int) -> Iterator[ElementTree.Element]:
    sheets_passed = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == _TABLE + "table-row":
            if sheets_passed == sheet_index:
                yield element
            element.clear()
        elif element.tag == _TABLE + "table" and element.get(_TABLE + "name"):  # a chart's own table has none
            sheets_passed += 1


def _look_of(cell: ElementTree.Element) -> Look | None:
    stored_as = cell.get(_OFFICE + "value-type")
    if stored_as == "percentage":
        return Look.PERCENT
    shown = cell.findtext("{*}p")
    if shown is None:
        return Look.NO_RESULT if stored_as is None and cell.get(_TABLE + "formula") else None
    if stored_as == "float" and shown.endswith("%"):
        return Look.PERCENT_SIGN
    if stored_as == "time" and shown.count(":") == 1:
        is_hours = parse_duration(shown) == parse_duration(cell.get(_OFFICE + "time-value", ""))
        return Look.HOURS_AND_MINUTES if is_hours else None
    return None
