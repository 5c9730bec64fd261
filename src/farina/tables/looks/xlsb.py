"""The looks of an xlsb sheet, from the records that Microsoft's [MS-XLSB] describes."""

from collections.abc import Iterator
from struct import unpack_from
from zipfile import ZipFile

from farina.tables.looks.archives import read_part, related_parts
from farina.tables.looks.findings import Look, SheetLooks, looks_of_styles

WORKBOOK = "xl/workbook.bin"
_ROW = 0
_NUMBER_CELLS = {2, 5, 9}  # a short number, a long one, and a formula's
_FORMAT = 44
_STYLE = 47
_SHEET = 156
_START_OF_CELL_STYLES = 617
_HIDDEN = 0x10


def xlsb_looks(archive: ZipFile, sheet_index: int) -> SheetLooks:
    sheets = [data for kind, data in _records(read_part(archive, WORKBOOK)) if kind == _SHEET]
    part = related_parts(archive, WORKBOOK)[_text(sheets[sheet_index], 8)]
    styles = _styles(read_part(archive, "xl/styles.bin"))
    looks = SheetLooks()
    row = 0
    for kind, data in _records(read_part(archive, part)):
        if kind == _ROW:
            row, flags = unpack_from("<I7xB", data)
            if flags & _HIDDEN:
                looks.hidden_rows.append(row)
        elif kind in _NUMBER_CELLS:
            column, style = unpack_from("<IH", data)
            if style in styles:
                looks.cells.append((row, column, styles[style]))
    return looks


def _styles(content: bytes) -> dict[int, Look]:
    own_formats = {}
    format_numbers = []
    for kind, data in _records(content):
        if kind == _FORMAT:
            own_formats[unpack_from("<H", data)[0]] = _text(data, 2)
        elif kind == _STYLE:
            format_numbers.append(unpack_from("<2xH", data)[0])
        elif kind == _START_OF_CELL_STYLES:  # those before it were the named styles
            format_numbers.clear()
    return looks_of_styles(format_numbers, own_formats)


def _records(content: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(content):
        kind, at = _packed_number(content, at)
        size, at = _packed_number(content, at)
        yield kind, content[at : at + size]
        at += size


def _packed_number(content: bytes, at: int) -> tuple[int, int]:
    """Seven bits to a byte, whose eighth says that more follow; and the position after them."""
    byte = content[at]
    if byte < 0x80:
        return byte, at + 1
    rest, end = _packed_number(content, at + 1)
    return rest << 7 | byte & 0x7F, end


def _text(data: bytes, at: int) -> str:
    (length,) = unpack_from("<I", data, at)
    return data[at + 4 : at + 4 + 2 * length].decode("utf-16-le")
