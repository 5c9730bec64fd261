"""The report as a page: what it has beyond the document, which is its opening picture, links, terms and downloads."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from farina.report.document import Block, Document, Figure, Folded, Points, Text, TextTable
from farina.report.downloads import downloads_of
from farina.report.figures.pictures import Picture
from farina.report.pages import render
from farina.report.terms import Term, terms_in

TALLEST_OPENING = 4.0  # inches
# The figures that can open a report, the most telling first.
_OPENINGS = (
    *("parts", "trade_offs", "mixture", "contours", "shelf_life", "surface_effects", "parity", "confusion_1"),
    *("means_within_1", "interaction_1", "group_means_1", "trend_1", "correlations"),
)


@dataclass(frozen=True, kw_only=True)
class Place:
    """Where a report lies among a study's results."""

    folder: str = ""
    """That of a part; empty for the study itself."""
    parts: Mapping[str, str] = field(default_factory=dict)
    """The names of the study's parts, by their folders."""
    files: Collection[str] = ()
    """What other stages have published, by the paths from the report."""

    @property
    def to_study(self) -> str:
        return "../" * len(PurePosixPath(self.folder).parts)


def _opening(document: Document, pictures: Mapping[Block, Picture]) -> Figure | None:
    """One that the report has anyway, since drawing takes time. It should leave room for the answer beside it."""
    figures = {block.name: block for block in document.blocks() if isinstance(block, Figure)}
    candidates = [figures[name] for name in _OPENINGS if name in figures]
    fitting = [figure for figure in candidates[:3] if pictures[figure].height <= TALLEST_OPENING]
    return next(iter(fitting or candidates), None)


def _texts(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Text() if block.kind != "code":
                yield block.text
            case Points():
                yield from block.items
            case Figure():
                yield block.caption
            case TextTable():
                yield from (block.caption, *block.header)
                yield from (cell for row in block.rows for cell in row if cell[:1].isalpha())
            case Folded():
                yield from _texts(block.blocks)


def terms_of(document: Document) -> list[Term]:
    """The jargon that it uses, which its page explains."""
    return terms_in(text for section in document.sections for text in _texts(section.blocks))


def _links(document: Document, files: Collection[str]) -> dict[Block, dict[str, str]]:
    """For each table and figure, the texts of its links by their paths."""
    links: dict[Block, dict[str, str]] = {}
    for section in document.sections:
        for block in section.flat():
            if isinstance(block, Figure | TextTable):
                own = {}
                if isinstance(block, Figure):
                    own = {f"figures/{block.name}.{kind}": kind.upper() for kind in ("png", "svg")}
                own |= {path: path.replace("tables/", "") for path in block.sources or section.sources}
                links[block] = {path: text for path, text in own.items() if path in files}
    return links


def report_page(document: Document, pictures: Mapping[Block, Picture], place: Place, own_files: Collection[str]) -> str:
    """`own_files` are those that are published with the page."""
    files = {*place.files, *own_files}
    opening = _opening(document, pictures)
    summary = document.sections[0].blocks
    return render(
        "report.html.j2",
        title=document.title,
        document=document,
        labels=document.labels(),
        pictures=pictures,
        place=place,
        opening=None if opening in summary else opening,
        answer=next((block for block in summary if isinstance(block, Points)), None),
        links=_links(document, files),
        terms=terms_of(document),
        downloads=downloads_of(files),
    )
