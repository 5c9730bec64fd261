"""A column's distinct cells, and the numbers that are read from them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from farina.errors import Question
from farina.records import Floats, Indices
from farina.tables.names import name_key, tidy
from farina.tables.numerals import Cell, Numeral, Percentage, as_text, numeral_of


class Fault(NamedTuple):
    """A cell that cannot be understood."""

    position: int
    message: str
    """What is wrong and what to do."""
    question: Question | None = None
    """If a setting could settle it."""


@dataclass
class Values:
    """Cells as numbers (dates as days since 1970), with the cells that are not."""

    numbers: Floats
    faults: list[Fault] = field(default_factory=list)
    unit: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class DistinctCells:
    """A column without its repeats, so that each cell is interpreted once."""

    cells: list[Cell]
    """The last one is always a blank."""
    counts: Indices
    codes: Indices
    """Each row's index into `cells`."""

    @cached_property
    def numerals(self) -> list[Numeral | None]:
        return [numeral_of(cell) for cell in self.cells]

    def for_each_row(self, values: Values) -> Values:
        """The values of the distinct cells, repeated as the rows repeat them."""
        by_cell = {fault.position: fault for fault in values.faults}
        faulty_rows = np.flatnonzero(np.isin(self.codes, list(by_cell))).tolist()
        faults = [Fault(row, *by_cell[self.codes[row]][1:]) for row in faulty_rows]
        return Values(values.numbers[self.codes], faults, values.unit, values.notes)


def distinct_cells(column: pd.Series, missing_values: list[str]) -> DistinctCells:
    """The distinct cells of `column`. Those that spell one of `missing_values` become blanks."""
    codes, found = pd.factorize(column.to_numpy())  # an Index would turn a Percentage into plain text
    cells = [_as_cell(value) for value in found]
    if missing_values:
        missing = {name_key(text) for text in missing_values}
        cells = ["" if _spellings(cell) & missing else cell for cell in cells]
    blank_code = len(cells)
    cells.append("")
    codes = np.where(codes < 0, blank_code, codes)
    return DistinctCells(cells, np.bincount(codes, minlength=len(cells)), codes)


def _spellings(cell: Cell) -> set[str]:
    """A code such as -999 stays that code in a column that is formatted as percentages."""
    forms: list[Cell] = [cell, cell.stored, cell.shown] if isinstance(cell, Percentage) else [cell]
    return {name_key(as_text(form)) for form in forms}


def _as_cell(value: object) -> Cell:
    if isinstance(value, Percentage):
        return value
    if isinstance(value, np.timedelta64):  # which NumPy counts among the integers
        return str(pd.Timedelta(value))
    if isinstance(value, int | float | np.number) and not isinstance(value, bool):
        return float(value)
    return tidy(str(value))
