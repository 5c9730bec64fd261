"""A report as plain blocks, from which both the page and the Word file are made."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from farina.tables.writing import Rows

MAX_ROWS = 150


def number(value: Any, digits: int = 3) -> str:
    """To `digits` significant digits, but never rounding away a whole part."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}".replace("-", "−")
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}".replace("-", "−")


def setting(value: Any) -> str:
    """Four digits without trailing zeros, as one would dial it in."""
    text = number(value, 4)
    return text.rstrip("0").rstrip(".") if isinstance(value, float) and "." in text and "e" not in text else text


def fraction(value: float | None) -> str:
    """For R² and the like, which must not round up to a perfect 1."""
    if value is None:
        return ""
    return f"{value:z.{4 if 0.999 < value < 1 else 3}f}".replace("-", "−") if abs(value) < 100 else number(value)


def p_value(p: float | None) -> str:
    return "" if p is None or math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def joined(names: Sequence[str], limit: int = 8) -> str:
    names = [*names[:limit], f"{len(names) - limit} more"] if len(names) > limit + 1 else list(names)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


@dataclass(eq=False)
class Text:
    text: str
    kind: str = "paragraph"
    """Or 'heading', or 'code'."""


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


@dataclass(eq=False)
class Figure:
    kind: ClassVar = "figure"
    name: str
    caption: str
    draw: Callable[[], Any]


@dataclass(eq=False)
class Folded:
    """Detail that most readers skip."""

    kind: ClassVar = "folded"
    title: str
    blocks: list["Block"]


@dataclass(eq=False)
class Calculator:
    kind: ClassVar = "calculator"
    fields: list[dict[str, Any]]
    script: str


Block = Text | Points | Links | TextTable | Figure | Folded | Calculator
Blocks = Iterator[Block]


@dataclass
class Section:
    title: str
    blocks: list[Block]
    has_text_for_paper: bool = False
    """Whether its prose goes into the Word file, besides its tables and figures."""

    @property
    def anchor(self) -> str:
        return self.title.lower().replace(" ", "-")

    def flat(self) -> list[Block]:
        return [inner for block in self.blocks for inner in (block.blocks if isinstance(block, Folded) else [block])]


@dataclass
class Document:
    title: str
    description: str | None
    simulated: bool
    sections: list[Section]

    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.flat()]

    def labels(self) -> dict[Block, str]:
        return {
            block: f"{kind.kind.capitalize()} {count}"
            for kind in (TextTable, Figure)
            for count, block in enumerate((block for block in self.blocks() if isinstance(block, kind)), 1)
        }


def table(caption: str, rows: Rows, columns: Mapping[str, Any]) -> TextTable:
    """`columns` maps a key to its heading, or to that and its formatter. Columns that no row fills are left out."""
    if len(rows) > MAX_ROWS:
        caption, rows = (
            f"{caption} The first {MAX_ROWS} of {len(rows):,} rows; tables/ holds them all.",
            rows[:MAX_ROWS],
        )
    specs = {key: (spec, number) if isinstance(spec, str) else spec for key, spec in columns.items()}
    specs = {key: spec for key, spec in specs.items() if any(row.get(key) not in (None, "") for row in rows)}
    cells = [["" if row.get(key) is None else show(row[key]) for key, (_, show) in specs.items()] for row in rows]
    numeric = [
        any(isinstance(row.get(key), int | float) and not isinstance(row.get(key), bool) for row in rows)
        for key in specs
    ]
    return TextTable(caption, [heading for heading, _ in specs.values()], cells, numeric)
