"""A report as plain blocks, from which both the page and the Word file are made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

from farina.report.numbers import number
from farina.report.profiler_block import Profiler

MAX_ROWS = 150
Row = TypeVar("Row")


@dataclass(eq=False)
class Text:
    text: str
    kind: Literal["paragraph", "heading", "code"] = "paragraph"


@dataclass(eq=False)
class Points:
    kind: ClassVar = "points"
    items: list[str]


@dataclass(eq=False)
class Links:
    kind: ClassVar = "links"
    targets: dict[str, str]


@dataclass(eq=False)
class TextTable:
    kind: ClassVar = "table"
    caption: str
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    sources: Sequence[str] = ()
    """The files that may hold its numbers, by their paths from the report. It links to those that the study has."""


@dataclass(eq=False)
class Figure:
    kind: ClassVar = "figure"
    name: str
    caption: str
    draw: Callable[[], Any]
    sources: Sequence[str] = ()
    """As for a table."""


@dataclass(eq=False)
class Folded:
    """Detail that most readers skip."""

    kind: ClassVar = "folded"
    title: str
    blocks: list["Block"]
    is_for_paper: bool = False
    """Whether it goes into tables.docx, and not into the supplement."""


Block = Text | Points | Links | TextTable | Figure | Folded | Profiler
Blocks = Iterator[Block]


@dataclass
class Section:
    title: str
    blocks: list[Block]
    has_text_for_paper: bool = False
    """Whether its prose goes into the Word file, besides its tables and figures."""
    is_supplementary: bool = False
    """Whether all of it goes into supplement.docx."""
    sources: Sequence[str] = ()
    """For those of its tables and figures that name none."""

    @property
    def anchor(self) -> str:
        return self.title.lower().replace(" ", "-")

    def flat(self) -> list[Block]:
        blocks: list[Block] = []
        for block in self.blocks:
            blocks += block.blocks if isinstance(block, Folded) else [block]
        return blocks


@dataclass
class Document:
    title: str
    description: str | None
    simulated: bool
    sections: list[Section]

    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.flat()]

    def labels(self) -> dict[Block, str]:
        """'Table 1', 'Figure 1' and so on."""
        labels: dict[Block, str] = {}
        for word, kind in (("Table", TextTable), ("Figure", Figure)):
            alike = [block for block in self.blocks() if isinstance(block, kind)]
            labels |= {block: f"{word} {count}" for count, block in enumerate(alike, 1)}
        return labels


@dataclass(frozen=True)
class TableColumn(Generic[Row]):
    heading: str
    value: Callable[[Row], Any]
    show: Callable[[Any], str] = number


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def csv_files(*names: str) -> list[str]:
    return [f"tables/{name}.csv" for name in names]


def table(
    caption: str, rows: Sequence[Row], columns: Sequence[TableColumn[Row]], sources: Sequence[str] = ()
) -> TextTable:
    """Columns that no row fills are left out."""
    if len(rows) > MAX_ROWS:
        caption += f" The first {MAX_ROWS} of {len(rows):,} rows; tables/ holds them all."
        rows = rows[:MAX_ROWS]
    result = TextTable(caption, header=[], rows=[[] for _ in rows], numeric=[], sources=sources)
    for column in columns:
        values = [column.value(row) for row in rows]
        if all(value is None or value == "" for value in values):
            continue
        result.header.append(column.heading)
        result.numeric.append(any(map(_is_number, values)))
        for cells, value in zip(result.rows, values, strict=True):
            cells.append("" if value is None else column.show(value))
    return result
