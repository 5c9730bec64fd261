"""The report's tables and figures as a Word file, for pasting into a paper."""

import io
import re
import zipfile
from datetime import datetime
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Cm, Inches, Pt

from farina.report.document import Block, Document, Figure, Text, TextTable
from farina.report.figures.pictures import Picture

_FIXED_DATE = (2000, 1, 1, 0, 0, 0)  # a real date would change the bytes
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
MAX_COLUMNS, FONT_POINTS = 16, 8.5
TEXT_WIDTH, CELL_MARGINS, CHARACTER_WIDTH = 18, 0.4, 0.2  # cm


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def _add_table(file: Any, table: TextTable) -> None:
    grid = file.add_table(rows=len(table.rows) + 1, cols=len(table.header))
    grid.style, grid.autofit = "Table Grid", False
    lengths = [
        min(max(map(len, [" ", *head.split(), *cells])), 26) + 1
        for head, *cells in zip(table.header, *table.rows, strict=True)
    ]
    # A table too wide for the page gets smaller type, because a number broken over two lines is misread.
    shrink = min(1, (TEXT_WIDTH - CELL_MARGINS * len(lengths)) / (CHARACTER_WIDTH * sum(lengths)))
    widths = [Cm(CELL_MARGINS + CHARACTER_WIDTH * shrink * length) for length in lengths]
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    for row, texts in zip(grid.rows, [table.header, *table.rows], strict=True):
        for cell, text, is_number, width in zip(row.cells, texts, table.numeric, widths, strict=True):
            paragraph, cell.width = cell.paragraphs[0], width
            run = paragraph.add_run(_clean(text))
            if texts is table.header:
                run.bold = True
            if shrink < 1:
                run.font.size = Pt(FONT_POINTS * shrink)
            if is_number:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    file.add_paragraph()


def _undated(content: io.BytesIO) -> bytes:
    result = io.BytesIO()
    with zipfile.ZipFile(content) as source, zipfile.ZipFile(result, "w") as target:
        for name in source.namelist():
            packing = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
            target.writestr(zipfile.ZipInfo(name, _FIXED_DATE), source.read(name), packing)
    return result.getvalue()


def word_file(document: Document, pictures: dict[Block, Picture]) -> bytes:
    file, labels, content = docx.Document(), document.labels(), io.BytesIO()
    properties, page = file.core_properties, file.sections[0]
    properties.created = properties.modified = datetime(*_FIXED_DATE)
    properties.author, properties.comments = "Farina", ""
    page.page_width, page.page_height, page.left_margin, page.right_margin = Cm(21), Cm(29.7), Cm(1.45), Cm(1.45)
    file.styles["Normal"].font.size = Pt(FONT_POINTS)
    file.add_heading(_clean(document.title) + " (simulated data)" * document.simulated, 1)
    for section in document.sections:
        for block in section.flat():
            if isinstance(block, TextTable) and 0 < len(block.header) <= MAX_COLUMNS:
                file.add_paragraph(
                    _clean(f"{labels[block]}. {block.caption}"), "Caption"
                ).paragraph_format.keep_with_next = True
                _add_table(file, block)
            elif isinstance(block, Figure):
                shape = file.add_picture(io.BytesIO(pictures[block].png), width=Inches(pictures[block].inches))
                if (shrink := Cm(22) / shape.height) < 1:
                    shape.width, shape.height = int(shape.width * shrink), Cm(22)
                file.paragraphs[-1].paragraph_format.keep_with_next = True
                file.add_paragraph(_clean(f"{labels[block]}. {block.caption}"), "Caption")
            elif isinstance(block, Text) and section.title == "Methods":
                file.add_heading("Methods", 2)
                file.add_paragraph(_clean(block.text))
    file.save(content)
    return _undated(content)
