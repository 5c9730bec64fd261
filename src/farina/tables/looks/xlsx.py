"""The looks and the extent of an xlsx sheet. Its XML is searched, since parsing it would double the time to read it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree
from zipfile import ZipFile

from farina.tables.grid import CellRange, column_letters, column_number
from farina.tables.looks.archives import read_part, related_parts
from farina.tables.looks.findings import Look, SheetLooks, looks_of_styles

WORKBOOK = "xl/workbook.xml"
_PREFIX = re.compile(rb"<(\w+:)worksheet\b")
_ROW_OR_CELL_TAG = re.compile(rb"<(row|c)(?=[\s>/])([^<>]*)>")
_REFERENCE = re.compile(rb'\sr="([A-Z]{0,3})(\d{1,9})"')
_CELL_START = rb'<c r="([A-Z]{1,3})(\d{1,9})"'
_FILLED_COLUMN = re.compile(rb'<c r="([A-Z]{1,3})\d{1,9}"[^<>/]*>')
_FILLED_ROW = re.compile(rb'<c r="[A-Z]{1,3}(\d{1,9})"[^<>/]*>')
_FILLED_CELL = re.compile(_CELL_START + rb"[^<>/]*>[^<]*(?:<(?!/?c[ >])[^<]*)*+</c>")
_HIDDEN_ROW = re.compile(rb'<row r="(\d{1,9})"[^<>]*\shidden="(?:1|true)"')
_FORMULA = re.compile(_CELL_START + rb"([^<>/]*)>\s*<f\b[^<>]*(?:/>|>[^<]*</f>)\s*(?:<v>([^<]*))?")


@dataclass(frozen=True)
class XlsxSheet:
    part: str
    """Its name in the archive."""
    xml: bytes
    """Without a namespace's prefix, and with each row's and cell's place as its first attribute."""

    def extent(self) -> tuple[int, int]:
        """The last row and column that hold something, from 1."""
        height = max(map(int, set(_FILLED_ROW.findall(self.xml))), default=0)
        width = max((column_number(letters.decode()) for letters in set(_FILLED_COLUMN.findall(self.xml))), default=0)
        return height, width

    def within(self, cell_range: CellRange) -> "XlsxSheet":
        """Without the cells below the range and to its right."""

        def kept(cell: re.Match[bytes]) -> bytes:
            return cell[0] if cell_range.reaches(*_place(cell[1], cell[2])) else b""

        return XlsxSheet(self.part, _FILLED_CELL.sub(kept, self.xml))

    def looks(self, archive: ZipFile) -> SheetLooks:
        cells = [*self._formatted_cells(_styles(archive)), *self._formulas_without_values(_awaits_calculation(archive))]
        return SheetLooks(cells, [int(row) - 1 for row in _HIDDEN_ROW.findall(self.xml)])

    def _formatted_cells(self, styles: dict[int, Look]) -> Iterator[tuple[int, int, Look]]:
        if not styles:
            return
        has_style = rb'[^<>]*?\ss="(%b)"' % b"|".join(b"%d" % style for style in styles)
        if 0 in styles:  # which is also that of a cell that names none
            has_style = rb'(?:%b|(?![^<>]*\ss="))' % has_style
        for letters, row, style in re.findall(_CELL_START + has_style, self.xml):
            yield *_place(letters, row), styles[int(style or 0)]

    def _formulas_without_values(self, awaits_calculation: bool) -> Iterator[tuple[int, int, Look]]:
        """Programs that cannot calculate store no value; or they store 0, and ask for the sheet to be calculated."""
        if b"</f>" not in self.xml:
            return
        zeros = defaultdict(list)
        calculated_columns = set()
        for letters, row, attributes, value in _FORMULA.findall(self.xml):
            if value == b"0":
                zeros[letters].append(row)
            elif value:
                calculated_columns.add(letters)
            elif awaits_calculation or b't="str"' not in attributes:  # a formula's value may be an empty text
                yield *_place(letters, row), Look.NO_RESULT
        for letters, rows in zeros.items():
            if awaits_calculation and letters not in calculated_columns:
                yield from ((*_place(letters, row), Look.NO_RESULT) for row in rows)


def xlsx_sheets(archive: ZipFile) -> dict[str, XlsxSheet]:
    """Each sheet under its name."""
    parts = related_parts(archive, WORKBOOK)
    sheets = {}
    for sheet in ElementTree.fromstring(read_part(archive, WORKBOOK)).iterfind("{*}sheets/{*}sheet"):
        for attribute, value in sheet.items():
            if attribute.endswith("}id") and value in parts:
                sheets[sheet.attrib["name"]] = XlsxSheet(parts[value], _regular(read_part(archive, parts[value])))
    return sheets


def _place(letters: bytes, row: bytes) -> tuple[int, int]:
    return int(row) - 1, column_number(letters.decode()) - 1


def _regular(xml: bytes) -> bytes:
    """A sheet as Excel spells it. Other programs use a prefix, or leave out places that follow from the order."""
    if prefix := _PREFIX.search(xml, 0, 1000):
        xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
    if re.search(rb'<(?:c|row)(?! r=")[\s>/]', xml) is None:
        return xml
    row = 0
    column = 0

    def with_place(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        attributes = tag[2].replace(b"'", b'"')
        stated = _REFERENCE.search(attributes)
        others = _REFERENCE.sub(b"", attributes)
        if tag[1] == b"row":
            row = int(stated[2]) if stated else row + 1
            column = 0
            return b'<row r="%d"%b>' % (row, others)
        column = column_number(stated[1].decode()) if stated else column + 1
        return b'<c r="%b%d"%b>' % (column_letters(column).encode(), int(stated[2]) if stated else row, others)

    return _ROW_OR_CELL_TAG.sub(with_place, xml)


def _styles(archive: ZipFile) -> dict[int, Look]:
    styles = ElementTree.fromstring(read_part(archive, "xl/styles.xml") or b"<none/>")
    own = {int(item.attrib["numFmtId"]): item.get("formatCode", "") for item in styles.iterfind("{*}numFmts/{*}numFmt")}
    return looks_of_styles([int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf")], own)


def _awaits_calculation(archive: ZipFile) -> bool:
    settings = ElementTree.fromstring(read_part(archive, WORKBOOK)).find("{*}calcPr")
    return settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
