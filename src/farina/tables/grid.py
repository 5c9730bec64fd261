"""A file's cells before anything is known of the table in them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache

import pandas as pd

from farina.errors import FarinaError
from farina.tables.names import tidy
from farina.tables.numerals import Cell, Mark

HEAD_ROWS = 200
Row = list[Cell]
_RANGE = re.compile(
    r"(?P<left>[A-Za-z]{1,3})(?P<top>[1-9]\d{0,6}):(?P<right>[A-Za-z]{1,3})(?P<bottom>[1-9]\d{0,6})?",
)


@dataclass(frozen=True, kw_only=True)
class CellRange:
    """As slices count: from 0, and ending before `bottom` and `right`."""

    top: int
    left: int
    bottom: int | None
    right: int

    @staticmethod
    def parse(text: str) -> "CellRange":
        """From a range such as B5:E40, or B5:E for all rows from the fifth."""
        corners = _RANGE.fullmatch(text.replace("$", "").strip())
        if corners is None:
            raise FarinaError(f"'{text}' is not a range. Write it as B5:E40.")
        return CellRange(
            top=int(corners["top"]) - 1,
            left=column_number(corners["left"]) - 1,
            bottom=int(corners["bottom"]) if corners["bottom"] else None,
            right=column_number(corners["right"]),
        )

    def reaches(self, row: int, column: int) -> bool:
        """Whether the cell is neither below the range nor to its right."""
        return column < self.right and (self.bottom is None or row < self.bottom)


@dataclass(frozen=True)
class PlainColumns:
    """Columns of a large text file that pandas may parse itself, which is many times faster."""

    positions: frozenset[int] = frozenset()
    mark: Mark = "point"
    shows_mark: bool = False
    """False if their first rows hold only whole numbers, which tell nothing about the file's decimal mark."""


@dataclass(frozen=True)
class Grid:
    head: list[Row]
    """The first rows."""
    body: Callable[[int, PlainColumns], pd.DataFrame]
    """Reads the cells from a given row on. They are indexed by the file's rows and columns, from 0."""
    separator: str | None = None
    """None for a workbook."""
    notes: list[str] = field(default_factory=list)
    hidden_rows: Sequence[int] = ()
    """Counted from 0."""


def grid_of(rows: list[Row], separator: str | None, notes: list[str], hidden_rows: Sequence[int] = ()) -> Grid:
    """Of rows that have been read whole, and are of one length."""

    def body(first_row: int, _: PlainColumns) -> pd.DataFrame:
        return pd.DataFrame(rows[first_row:], index=range(first_row, len(rows)), dtype=object)

    return Grid(rows[:HEAD_ROWS], body, separator, notes, hidden_rows)


@cache
def column_number(letters: str) -> int:
    """A spreadsheet's column as a number: A is 1, and AA is 27."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    """The reverse of `column_number`."""
    letters = ""
    while number:
        number, last = divmod(number - 1, 26)
        letters = chr(ord("A") + last) + letters
    return letters


def sheet_cell(value: object) -> Cell:
    """Any value that a sheet can hold, as text or a float."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return float(value)
    if isinstance(value, date):
        return value.isoformat()
    return tidy(str(getattr(value, "value", value)))  # an error such as #DIV/0! keeps its text in `value`
