"""The report's tables and figures as a Word file, for pasting into a paper."""

import copy
import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from datetime import datetime

import docx
from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Cm, Inches, Length, Pt
from docx.table import Table
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from farina.report.document import Block, Document, Figure, Text, TextTable
from farina.report.figures.pictures import Picture

MAX_COLUMNS = 16  # a wider table is left out
WIDEST_CELL = 26  # characters; longer texts wrap
FONT_POINTS = 8.5

# Lengths are in cm.
PAGE_WIDTH = 21
PAGE_HEIGHT = 29.7
SIDE_MARGIN = 1.45
TEXT_WIDTH = 18
TALLEST_PICTURE = 22
CELL_MARGINS = 0.4
CHARACTER_WIDTH = 0.2

_FIXED_DATE = (2000, 1, 1, 0, 0, 0)  # a real date would change the bytes
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # characters that XML cannot hold


def word_file(document: Document, pictures: Mapping[Block, Picture]) -> bytes:
    """The content of tables.docx.

    Parameters
    ----------
    document
        The report. Its tables and figures keep their numbers.
    pictures
        The picture of each of its figures.
    """
    title = document.title
    if document.simulated:
        title += " (simulated data)"
    labels = document.labels()
    file = _blank_file()
    file.add_heading(_clean(title), level=1)
    for section in document.sections:
        for block in section.flat():
            if isinstance(block, TextTable) and 0 < len(block.header) <= MAX_COLUMNS:
                _add_table(file, block, caption=f"{labels[block]}. {block.caption}")
            elif isinstance(block, Figure):
                _add_picture(file, pictures[block], caption=f"{labels[block]}. {block.caption}")
            elif isinstance(block, Text) and section.has_text_for_paper:
                file.add_heading(_clean(section.title), level=2)
                file.add_paragraph(_clean(block.text))
    return _saved_without_dates(file)


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def _blank_file() -> WordFile:
    file = docx.Document()
    properties = file.core_properties
    properties.created = datetime(*_FIXED_DATE)
    properties.modified = datetime(*_FIXED_DATE)
    properties.author = "Farina"
    properties.comments = ""
    page = file.sections[0]
    page.page_width = Cm(PAGE_WIDTH)
    page.page_height = Cm(PAGE_HEIGHT)
    page.left_margin = Cm(SIDE_MARGIN)
    page.right_margin = Cm(SIDE_MARGIN)
    file.styles["Normal"].font.size = Pt(FONT_POINTS)
    return file


def _add_picture(file: WordFile, picture: Picture, caption: str) -> None:
    """At its own size, unless the page is too short for that."""
    paragraph = file.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    shape = paragraph.add_run().add_picture(io.BytesIO(picture.png), width=Inches(picture.inches))
    shrink = Cm(TALLEST_PICTURE) / shape.height
    if shrink < 1:
        shape.width = Length(int(shape.width * shrink))
        shape.height = Cm(TALLEST_PICTURE)
    _add_caption(file, caption)


def _add_caption(file: WordFile, caption: str) -> Paragraph:
    paragraph = file.add_paragraph(_clean(caption))
    paragraph._p.style = "Caption"  # by its id, since setting a style by its name searches all styles each time
    return paragraph


def _add_table(file: WordFile, table: TextTable, caption: str) -> None:
    _add_caption(file, caption).paragraph_format.keep_with_next = True
    grid = file.add_table(rows=0, cols=len(table.header))
    grid._tbl.tblStyle_val = "TableGrid"  # by its id, as for captions
    grid.autofit = False
    lengths = _column_lengths(table)
    # A table too wide for the page gets smaller type, because a number broken over two lines is misread.
    room = TEXT_WIDTH - CELL_MARGINS * len(lengths)
    shrink = min(1, room / (CHARACTER_WIDTH * sum(lengths)))
    for column, length in zip(grid.columns, lengths, strict=True):
        column.width = Cm(CELL_MARGINS + CHARACTER_WIDTH * shrink * length)
    _add_rows(grid, [table.header], table.numeric, shrink, bold=True)
    _add_rows(grid, table.rows, table.numeric, shrink, bold=False)
    file.add_paragraph()


def _column_lengths(table: TextTable) -> list[int]:
    """In characters, with one to spare. A heading may wrap between its words."""
    lengths = []
    for heading, *cells in zip(table.header, *table.rows, strict=True):
        longest = max(len(text) for text in [" ", *heading.split(), *cells])
        lengths.append(min(longest, WIDEST_CELL) + 1)
    return lengths


def _add_rows(grid: Table, rows: Sequence[Sequence[str]], numeric: Sequence[bool], shrink: float, bold: bool) -> None:
    """Format one empty row and fill copies of it, which is several times faster than formatting every cell."""
    pattern = grid.add_row()  # type: ignore[no-untyped-call]
    for cell, is_number in zip(pattern.cells, numeric, strict=True):
        paragraph = cell.paragraphs[0]
        if is_number:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        run = paragraph.add_run()
        if bold:
            run.bold = True
        if shrink < 1:
            run.font.size = Pt(FONT_POINTS * shrink)
    # python-docx has no call that copies a row, so this works on its elements: _tbl is the table, and _tr a row.
    grid._tbl.remove(pattern._tr)
    for texts in rows:
        row = copy.deepcopy(pattern._tr)
        for element, text in zip(row.iter(qn("w:r")), texts, strict=True):
            _fill(Run(element, grid), _clean(text))
        grid._tbl.append(row)


def _fill(run: Run, text: str) -> None:
    if text.isprintable():
        run.add_text(text)
    else:
        run.text = text  # slower, but it translates tabs and line breaks


def _saved_without_dates(file: WordFile) -> bytes:
    """A Word file is a zip archive, whose entries python-docx stamps with the time."""
    dated = io.BytesIO()
    file.save(dated)
    undated = io.BytesIO()
    with zipfile.ZipFile(dated) as source, zipfile.ZipFile(undated, "w") as target:
        for name in source.namelist():
            packing = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
            target.writestr(zipfile.ZipInfo(name, _FIXED_DATE), source.read(name), packing)
    return undated.getvalue()
