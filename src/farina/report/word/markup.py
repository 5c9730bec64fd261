"""Paragraphs, tables and styles in Word's XML. python-docx has no calls for rules or repeated headers, and is slow."""

import re
from collections.abc import Sequence
from enum import StrEnum
from xml.sax.saxutils import escape

from farina.report.document import TextTable
from farina.report.word.fitting import CELL_MARGIN, TYPE_SIZE, Part

FONT = "Arial"
MOST_UNBROKEN_ROWS = 25  # a longer table may run over onto the next page

_TWIPS = 20  # in a point
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # characters that XML cannot hold
_TEXT = '<w:t xml:space="preserve">'
_KEEP = "<w:keepNext/>"
_RULE = 'w:val="single" w:space="0" w:color="000000"'


class Style(StrEnum):
    """The values are the styles' ids."""

    NORMAL = "Normal"
    TITLE = "Heading1"
    CHAPTER = "Heading2"
    HEADING = "Heading3"
    CAPTION = "Caption"
    POINT = "ListBullet"
    EQUATION = "Equation"
    CELL = "TableText"


def styles() -> str:
    """The definition of each `Style`."""
    font = f'<w:rFonts w:ascii="{FONT}" w:hAnsi="{FONT}" w:cs="{FONT}"/>'
    bullet = '<w:numPr><w:numId w:val="1"/></w:numPr>'  # of python-docx's template
    definitions = [
        f"<w:docDefaults><w:rPrDefault><w:rPr>{font}</w:rPr></w:rPrDefault></w:docDefaults>",
        _style(Style.NORMAL, "Normal", 10, "<w:widowControl/>" + _spacing(6, 6)),
        _heading_style(Style.TITLE, level=1, size=14),
        _heading_style(Style.CHAPTER, level=2, size=12),
        _heading_style(Style.HEADING, level=3, size=10),
        _style(Style.CAPTION, "caption", 9, "<w:keepLines/>" + _spacing(12, 5)),
        _style(Style.POINT, "List Bullet", 10, bullet + _spacing(3, 3)),
        _style(
            Style.EQUATION, "Equation", 9, "<w:keepLines/>" + _spacing(6, 3) + '<w:ind w:left="720" w:hanging="360"/>'
        ),
        _style(Style.CELL, "Table Text", TYPE_SIZE, _spacing(1.5, 1.5)),
    ]
    return "".join(definitions)


def _spacing(before: float, after: float) -> str:
    return f'<w:spacing w:before="{before * _TWIPS:.0f}" w:after="{after * _TWIPS:.0f}"/>'


def _heading_style(style: Style, level: int, size: int) -> str:
    layout = f'{_KEEP}{_spacing(size + 4, 4)}<w:outlineLvl w:val="{level - 1}"/>'
    return _style(style, f"heading {level}", size, layout, weight="<w:b/>")


def _style(style: Style, name: str, size: int, layout: str, weight: str = "") -> str:
    default = ' w:default="1"' if style is Style.NORMAL else ""
    return (
        f'<w:style w:type="paragraph"{default} w:styleId="{style}"><w:name w:val="{name}"/><w:qFormat/>'
        f'<w:pPr>{layout}</w:pPr><w:rPr>{weight}<w:sz w:val="{2 * size}"/></w:rPr></w:style>'
    )


def paragraph(text: str, style: Style, *, lead: str = "", keep_with_next: bool = False) -> str:
    """`lead` comes before the text, in bold."""
    bold = _run(lead, "<w:rPr><w:b/></w:rPr>") if lead else ""
    keep = _KEEP if keep_with_next else ""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{keep}</w:pPr>{bold}{_run(text)}</w:p>'


def page_number() -> str:
    field = f'<w:fldSimple w:instr="PAGE">{_run("1")}</w:fldSimple>'
    return f'<w:p><w:pPr><w:pStyle w:val="{Style.CELL}"/><w:jc w:val="center"/></w:pPr>{field}</w:p>'


def _run(text: str, properties: str = "") -> str:
    content = escape(text)
    if not text.isprintable():
        content = _NOT_XML.sub(" ", content)
        content = content.replace("\t", f"</w:t><w:tab/>{_TEXT}").replace("\n", f"</w:t><w:br/>{_TEXT}")
    return f"<w:r>{properties}{_TEXT}{content}</w:t></w:r>"


def three_line_table(table: TextTable, part: Part) -> str:
    """With rules above, below and under the header. They are the table's own, so they survive pasting."""
    widths = [width * _TWIPS for width in part.widths]
    margin = f'w:w="{CELL_MARGIN * _TWIPS}" w:type="dxa"'
    properties = (
        f'<w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'<w:tblBorders><w:top {_RULE} w:sz="8"/><w:bottom {_RULE} w:sz="8"/></w:tblBorders>'
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left {margin}/><w:right {margin}/></w:tblCellMar></w:tblPr>'
    )
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    under_header = f'<w:tcBorders><w:bottom {_RULE} w:sz="4"/></w:tcBorders><w:vAlign w:val="bottom"/>'
    rows = [_row(table.header, part, _cell_starts(table, part, _KEEP, under_header), "<w:tblHeader/>")]
    kept = _cell_starts(table, part, _KEEP)
    free = _cell_starts(table, part, "")
    is_short = len(table.rows) <= MOST_UNBROKEN_ROWS
    for count, texts in enumerate(table.rows, 1):
        rows.append(_row(texts, part, kept if is_short and count < len(table.rows) else free))
    return f"<w:tbl>{properties}<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"


def _cell_starts(table: TextTable, part: Part, keep: str, properties: str = "") -> list[str]:
    """What precedes the text in each cell of a row."""
    starts = []
    for column, width in zip(part.columns, part.widths, strict=True):
        alignment = '<w:jc w:val="right"/>' if table.numeric[column] else ""
        starts.append(
            f'<w:tc><w:tcPr><w:tcW w:w="{width * _TWIPS}" w:type="dxa"/>{properties}</w:tcPr>'
            f'<w:p><w:pPr><w:pStyle w:val="{Style.CELL}"/>{keep}{alignment}</w:pPr>'
        )
    return starts


def _row(texts: Sequence[str], part: Part, starts: list[str], properties: str = "") -> str:
    cells = [f"{start}{_run(texts[k])}</w:p></w:tc>" for k, start in zip(part.columns, starts, strict=True)]
    return f"<w:tr><w:trPr><w:cantSplit/>{properties}</w:trPr>{''.join(cells)}</w:tr>"
