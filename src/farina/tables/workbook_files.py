"""A workbook's file: checked before calamine opens it, and asked afterwards for what calamine does not tell."""

import io
import re
from zipfile import ZipFile, is_zipfile

from farina.errors import FarinaError
from farina.tables import limits
from farina.tables.grid import HEAD_ROWS, CellRange, column_letters
from farina.tables.looks import ods, xls, xlsb, xlsx
from farina.tables.looks.archives import read_part, with_parts
from farina.tables.looks.findings import SheetLooks

_SIGNATURES = (b"PK\x03\x04", xls.SIGNATURE)
_TEXT = re.compile(rb"\xff\xfe|\xfe\xff|[^\x00-\x08]*\Z")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*(<|MIME-Version)")
_SAMPLED_BYTES = 1000
_FIRST_CELLS = CellRange(top=0, left=0, bottom=HEAD_ROWS, right=limits.MAX_COLUMNS)


class WorkbookFile:
    """One of a kind whose looks are unknown."""

    has_readable_merges = True

    def __init__(self, content: bytes) -> None:
        self.content = content
        """What calamine is to open."""

    def check_sheet(self, name: str) -> None:
        """Refuse a sheet that calamine would not give whole."""

    def looks(self, names: list[str], name: str, height: int, width: int) -> SheetLooks:
        """Of the sheet `name` among all `names`, whose values fill so many rows and columns."""
        return SheetLooks()


class _Xls(WorkbookFile):
    def looks(self, names: list[str], name: str, height: int, width: int) -> SheetLooks:
        return xls.xls_looks(self.content, names.index(name))


class _Xlsb(WorkbookFile):
    def looks(self, names: list[str], name: str, height: int, width: int) -> SheetLooks:
        return xlsb.xlsb_looks(ZipFile(io.BytesIO(self.content)), names.index(name))


class _Ods(WorkbookFile):
    has_readable_merges = False

    def __init__(self, content: bytes, archive: ZipFile, cell_range: CellRange | None) -> None:
        self._xml = read_part(archive, ods.CONTENT)
        if ods.merges_rows(self._xml):
            raise FarinaError("it has cells merged over several rows. Unmerge them, or save it as xlsx.")
        if cell_range:
            content = with_parts(archive, {ods.CONTENT: ods.with_short_gaps(self._xml, cell_range)})
        super().__init__(content)

    def looks(self, names: list[str], name: str, height: int, width: int) -> SheetLooks:
        return ods.ods_looks(self._xml, names.index(name), height, width)


class _Xlsx(WorkbookFile):
    """Calamine allocates the whole rectangle around a sheet's filled cells, so one that is too large is cut first."""

    def __init__(self, content: bytes, archive: ZipFile, cell_range: CellRange | None) -> None:
        self._archive = archive
        self._sheets = xlsx.xlsx_sheets(archive)
        self._extents = {}
        cut_parts = {}
        for name, sheet in self._sheets.items():
            extent = sheet.extent()
            if not _fits(*extent):
                if cell_range:
                    sheet = sheet.within(cell_range)
                    extent = sheet.extent()
                if not _fits(*extent):
                    sheet = sheet.within(_FIRST_CELLS)  # enough to tell whether it holds the table
                self._sheets[name] = sheet
                cut_parts[sheet.part] = sheet.xml
            self._extents[name] = extent
        super().__init__(with_parts(archive, cut_parts) if cut_parts else content)

    def check_sheet(self, name: str) -> None:
        check_extent(*self._extents[name])

    def looks(self, names: list[str], name: str, height: int, width: int) -> SheetLooks:
        return self._sheets[name].looks(self._archive)


def _fits(height: int, width: int) -> bool:
    return height <= limits.MAX_ROWS and width <= limits.MAX_COLUMNS and height * width <= limits.MAX_WORKBOOK_CELLS


def check_extent(height: int, width: int) -> None:
    """Refuse a sheet that is too large, which is mostly the work of a stray cell."""
    advice = (
        f"Its cells reach row {height} and column {column_letters(width)}. Delete any stray ones, or give the table's "
        "place with --range (study setting 'range'), such as A1:E40."
    )
    limits.check_shape(height, width, limits.MAX_WORKBOOK_CELLS, advice)


def is_workbook(content: bytes) -> bool:
    return content.startswith(_SIGNATURES)


def workbook_file(content: bytes, cell_range: CellRange | None) -> WorkbookFile:
    """By its content, whatever its name says. Cells beyond `cell_range` may be lost."""
    if content.startswith(xls.SIGNATURE):
        return _Xls(content)
    if not is_zipfile(io.BytesIO(content)):
        _refuse_text(content[:_SAMPLED_BYTES])
        return WorkbookFile(content)
    archive = ZipFile(io.BytesIO(content))
    size = sum(item.file_size for item in archive.infolist())
    limits.refuse_above(limits.MAX_UNPACKED_BYTES, size, "bytes when unpacked", "Save the one sheet as CSV.")
    if ods.CONTENT in archive.namelist():
        return _Ods(content, archive, cell_range)
    if read_part(archive, xlsb.WORKBOOK):
        return _Xlsb(content)
    return _Xlsx(content, archive, cell_range)


def _refuse_text(start: bytes) -> None:
    """Instruments and web pages name their exports .xls, so that Excel opens them."""
    if not start:
        raise FarinaError("it is empty.")
    if _MARKUP.match(start):
        raise FarinaError("it is a web page or XML text that is only named like a workbook. Open it, and save as xlsx.")
    if _TEXT.match(start):
        raise FarinaError("it is a text file that is only named like a workbook. Rename it to end in .txt or .csv.")
