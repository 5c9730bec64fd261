"""Which of a report's blocks go into the paper's file, which into the supplement, and in what order."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from farina.report.document import Block, Document, Figure, Folded, Points, Section, Text, TextTable
from farina.report.numbers import joined

PAPER = "tables.docx"
SUPPLEMENT = "supplement.docx"
MOST_PAPER_ROWS = 50  # about a page

Printed = Text | Points | TextTable | Figure
"""Other kinds of block are for the page alone."""


@dataclass(frozen=True)
class Chapter:
    title: str
    blocks: list[Printed]


def divide(document: Document) -> tuple[list[Chapter], list[Chapter]]:
    """The chapters of the paper's file, which starts with the methods, and those of the supplement."""
    labels = document.labels()
    paper = []
    supplement = []
    for section in sorted(document.sections, key=lambda section: not section.has_text_for_paper):
        kept, moved = _divided(section)
        if kept:
            paper.append(Chapter(section.title, kept))
        if moved:
            supplement.append(Chapter(section.title, moved))
    if contents := [line for chapter in supplement if (line := _numbered_in(chapter, labels))]:
        note = Text(f"Tables and figures are numbered as in the report. These are in {SUPPLEMENT}:")
        paper.append(Chapter("In the supplement", [note, Points(contents)]))
    return paper, supplement


def _divided(section: Section) -> tuple[list[Printed], list[Printed]]:
    """A heading is repeated in each file that holds something from below it.

    Prose stays on the page with its heading, apart from the methods and from what says where equations hold.
    """
    keeps_prose = section.has_text_for_paper or any(map(_is_code, section.flat()))
    paper: list[Printed] = []
    supplement: list[Printed] = []
    heading = None
    for block, is_supplementary in _placed(section):
        if _is_prose(block) and not keeps_prose:
            if heading not in paper + supplement:
                heading = None
            continue
        if isinstance(block, Text) and block.kind == "heading":
            heading = block
            continue
        blocks = supplement if is_supplementary else paper
        if heading and heading not in blocks:
            blocks.append(heading)
        blocks.append(block)
    return paper, supplement


def _placed(section: Section) -> Iterator[tuple[Printed, bool]]:
    """Each block to print, and whether it is supplementary."""
    for outer in section.blocks:
        is_detail = isinstance(outer, Folded) and not outer.is_for_paper
        for block in outer.blocks if isinstance(outer, Folded) else [outer]:
            if not isinstance(block, Printed):
                continue
            is_long = isinstance(block, TextTable) and len(block.rows) > MOST_PAPER_ROWS
            yield block, section.is_supplementary or is_detail or is_long


def _is_code(block: Block) -> bool:
    return isinstance(block, Text) and block.kind == "code"


def _is_prose(block: Printed) -> bool:
    return isinstance(block, Points) or (isinstance(block, Text) and block.kind == "paragraph")


def _numbered_in(chapter: Chapter, labels: Mapping[Block, str]) -> str:
    names = [labels[block] for block in chapter.blocks if block in labels]
    return f"{chapter.title}: {joined(names, limit=len(names))}." if names else ""
