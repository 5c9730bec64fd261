"""Laying chapters out on the pages of one Word file."""

import io
import re
import zipfile
from collections.abc import Mapping
from datetime import datetime
from itertools import groupby
from typing import Any

import docx
from docx.document import Document as WordFile
from docx.enum.section import WD_ORIENTATION
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Inches, Length

from farina.report.document import Block, Figure, Points, Text, TextTable
from farina.report.figures.pictures import Picture
from farina.report.word import markup
from farina.report.word.contents import Chapter, Printed
from farina.report.word.fitting import FittedTable, fit
from farina.report.word.markup import Style

# Lengths are in cm.
SHORT_SIDE = 21
LONG_SIDE = 29.7
SIDE_MARGIN = 1.45
END_MARGIN = 2
TALLEST_PICTURE = 22

_FIXED_DATE = (2000, 1, 1, 0, 0, 0)  # a real date would change the bytes
_OLD_STYLES = "http://schemas.microsoft.com/office/2007/relationships/stylesWithEffects"
_HYPHEN_AS_MINUS = re.compile(r"(?:(?<=[( ])|(?<=\de))-(?=\d)")  # a line may break after a hyphen
_STYLES_OF_TEXT = {"paragraph": Style.NORMAL, "heading": Style.HEADING, "code": Style.EQUATION}


def word_file(
    title: str, chapters: list[Chapter], labels: Mapping[Block, str], pictures: Mapping[Block, Picture]
) -> bytes:
    """`labels` and `pictures` hold at least those of the chapters' blocks."""
    pages = _Pages()
    headings = [markup.paragraph(title, Style.TITLE)]  # they wait, to be on the page of what follows them
    for chapter in chapters:
        headings.append(markup.paragraph(chapter.title, Style.CHAPTER))
        fitted = {block: fit(block) for block in chapter.blocks if isinstance(block, TextTable)}
        turned = _in_landscape(chapter.blocks, fitted)
        for block in chapter.blocks:
            if isinstance(block, Text) and block.kind == "heading":
                headings.append(_prose(block))
                continue
            pages.turn(landscape=block in turned)
            pages.add("".join(headings))
            headings = []
            if isinstance(block, TextTable):
                pages.add(_table(block, fitted[block], labels[block]))
            elif isinstance(block, Figure):
                pages.add_picture(pictures[block])
                pages.add(markup.paragraph(block.caption, Style.CAPTION, lead=f"{labels[block]}. "))
            else:
                pages.add(_prose(block))
    pages.add("".join(headings))
    return _saved_without_dates(pages.file)


def _in_landscape(blocks: list[Printed], fitted: Mapping[TextTable, FittedTable]) -> set[Printed]:
    """Each turn starts a page, so what stands between two wide tables is turned with them, unless a figure does."""
    turned: set[Printed] = set()
    for _, between_figures in groupby(blocks, lambda block: isinstance(block, Figure)):
        run = list(between_figures)
        wide = [k for k, block in enumerate(run) if isinstance(block, TextTable) and fitted[block].needs_landscape]
        if wide:
            turned.update(run[wide[0] : wide[-1] + 1])
    return turned


def _prose(block: Text | Points) -> str:
    if isinstance(block, Points):
        return "".join(markup.paragraph(item, Style.POINT) for item in block.items)
    text = _HYPHEN_AS_MINUS.sub("−", block.text) if block.kind == "code" else block.text
    lines = filter(None, text.split("\n"))
    return "".join(markup.paragraph(line, _STYLES_OF_TEXT[block.kind]) for line in lines)


def _table(table: TextTable, fitted: FittedTable, label: str) -> str:
    if not table.header:
        return markup.paragraph(f"{table.caption} It is empty.", Style.CAPTION, lead=f"{label}. ")
    pieces = []
    for count, part in enumerate(fitted.parts, 1):
        lead = f"{label}. " if count == 1 else f"{label}, continued. "
        sentences = [table.caption] if count == 1 else []
        if len(fitted.parts) > 1:
            sentences.append(f"Part {count} of {len(fitted.parts)}.")
        pieces.append(markup.paragraph(" ".join(sentences), Style.CAPTION, lead=lead, keep_with_next=True))
        pieces.append(markup.three_line_table(table, part))
    return "".join(pieces)


def _elements(xml: str) -> list[Any]:
    return list(parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>"))


class _Pages:
    """A Word file that is filled from the top."""

    def __init__(self) -> None:
        self.file = _blank_file()
        self._is_landscape: bool | None = None
        self._set_size(landscape=False)

    def add(self, xml: str) -> None:
        end = self.file.element.body[-1]  # the last section's settings
        for element in _elements(xml):
            end.addprevious(element)

    def add_picture(self, picture: Picture) -> None:
        """At its own size, unless the page is too short for that."""
        paragraph = self.file.add_paragraph()
        paragraph.paragraph_format.keep_with_next = True
        shape = paragraph.add_run().add_picture(io.BytesIO(picture.png), width=Inches(picture.inches))
        shrink = Cm(TALLEST_PICTURE) / shape.height
        if shrink < 1:
            shape.width = Length(int(shape.width * shrink))
            shape.height = Cm(TALLEST_PICTURE)

    def turn(self, landscape: bool) -> None:
        """Start a new page if the present one lies the other way."""
        if landscape == self._is_landscape:
            return
        if self._is_landscape is not None:
            self.file.add_section()
        self._is_landscape = landscape
        self._set_size(landscape)

    def _set_size(self, landscape: bool) -> None:
        page = self.file.sections[-1]
        page.orientation = WD_ORIENTATION.LANDSCAPE if landscape else WD_ORIENTATION.PORTRAIT
        page.page_width = Cm(LONG_SIDE if landscape else SHORT_SIDE)
        page.page_height = Cm(SHORT_SIDE if landscape else LONG_SIDE)


def _blank_file() -> WordFile:
    file = docx.Document()
    properties = file.core_properties
    properties.created = datetime(*_FIXED_DATE)
    properties.modified = datetime(*_FIXED_DATE)
    properties.author = "Farina"
    properties.comments = ""
    file.styles.element[:] = _elements(markup.styles())
    # The template also holds a second copy of its styles, and a preview of another document.
    for relations in (file.part.rels, file.part.package.rels):
        for key, relation in list(relations.items()):
            if relation.reltype in (_OLD_STYLES, RELATIONSHIP_TYPE.THUMBNAIL):
                del relations[key]
    page = file.sections[0]
    page.left_margin = page.right_margin = Cm(SIDE_MARGIN)
    page.top_margin = page.bottom_margin = Cm(END_MARGIN)
    page.footer._element[:] = _elements(markup.page_number())
    return file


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
