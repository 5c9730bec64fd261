"""A file's cells before anything is known of the table in them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

import pandas as pd

from farina.tables.names import tidy
from farina.tables.numerals import Cell, Mark

HEAD_ROWS = 200
Row = list[Cell]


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


def column_number(letters: str) -> int:
    """A spreadsheet's column as a number: A is 1, and AA is 27."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def sheet_cell(value: object) -> Cell:
    """Any value that a sheet can hold, as text or a float."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return float(value)
    if isinstance(value, date):
        return value.isoformat()
    return tidy(str(getattr(value, "value", value)))  # an error such as #DIV/0! keeps its text in `value`
