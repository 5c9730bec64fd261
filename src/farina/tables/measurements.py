"""Reading a column of numbers: its unit, its detection limits, and the cells that are not measurements."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from farina.errors import Question
from farina.records import Floats
from farina.tables.distinct import DistinctCells, Fault, Values
from farina.tables.numerals import NO_RESULT, Mark, Numeral, Percentage, is_no_value, stands_for_number

_SHARE_OF_LIMIT = {"zero": 0.0, "half": 0.5, "limit": 1.0, "missing": math.nan}
_INFINITE = "is not a measurement. Correct it or clear it."
_QUOTED_LENGTH = 40


@dataclass(frozen=True)
class _Notation:
    """How one column writes its numbers. None is not known."""

    mark: Mark | None
    unit: str
    below_limit: str | None

    def _written_value(self, numeral: Numeral) -> float:
        return numeral.comma if self.mark == "comma" else numeral.point

    def objection(self, numeral: Numeral) -> str | None:
        """Why the numeral cannot be read in this notation, and what to do; None if it can."""
        if self.mark is None and numeral.point != numeral.comma:
            advice = "Set --decimal point or comma (study setting 'decimal')."
            return f"could be {numeral.point:g} or {numeral.comma:g}. {advice}"
        value = self._written_value(numeral)
        if math.isnan(value):
            return f"does not have a decimal {self.mark} like the other cells. Correct it."
        if math.isinf(value):
            return _INFINITE
        if numeral.unit != self.unit and value != 0:
            return f"has another unit than the other cells ({self.unit or 'none'}). Write them all alike."
        if numeral.below_limit and self.below_limit is None:
            advice = "Set --below-limit zero, half, limit or missing (study setting 'below_limit')."
            return f"is below a detection limit. {advice}"
        return None

    def question(self, numeral: Numeral) -> Question | None:
        if self.mark is None and numeral.point != numeral.comma:
            return Question("decimal", ("point", "comma"))
        if numeral.below_limit and self.below_limit is None:
            return Question("below_limit", tuple(_SHARE_OF_LIMIT))
        return None

    def value(self, numeral: Numeral) -> float:
        value = self._written_value(numeral)
        if numeral.below_limit and self.below_limit:
            return value * _SHARE_OF_LIMIT[self.below_limit]
        return value


def read_numbers(column: DistinctCells, *, mark: Mark | None, below_limit: str | None) -> Values:
    """The number in each distinct cell.

    Parameters
    ----------
    column
        The cells.
    mark
        The decimal mark. With None, a cell that reads differently under the two marks is a fault.
    below_limit
        The study setting of that name. With None, a cell such as `<0.05` is a fault.
    """
    notation = _Notation(mark, _commonest_unit(column), below_limit)
    numbers = np.full(len(column.cells), np.nan)
    faults = []
    notes = set()
    for position, (cell, numeral) in enumerate(zip(column.cells, column.numerals, strict=True)):
        if numeral is None:
            if not is_no_value(str(cell)):
                faults.append(Fault(position, unreadable(str(cell)), is_it_missing(str(cell))))
            elif cell:
                notes.add(f"'{cell}' counts as missing")
            continue
        objection = notation.objection(numeral)
        if objection:
            faults.append(Fault(position, f"'{cell}' {objection}", notation.question(numeral)))
            continue
        numbers[position] = notation.value(numeral)
        if numeral.below_limit:
            notes.add(f"values below a limit count as '{below_limit}'")
        if numeral.has_spread:
            notes.add("of 'mean ± sd' the mean is used")
    return Values(numbers, faults, notation.unit, sorted(notes))


def check_finite(numbers: Floats) -> Values:
    """A column that is numbers already, in which only infinities can be faults."""
    infinite = np.isinf(numbers)
    if not infinite.any():
        return Values(numbers)
    faults = [Fault(row, f"'{numbers[row]}' {_INFINITE}") for row in np.flatnonzero(infinite).tolist()]
    return Values(np.where(infinite, np.nan, numbers), faults)


def stored_numbers(cells: NDArray[np.object_]) -> Values | None:
    """A workbook's column of nothing but numbers, or nothing but percentages, which needs no interpreting."""
    if all(type(cell) is float or _is_blank(cell) for cell in cells):
        return check_finite(np.array([math.nan if cell == "" else cell for cell in cells], float))
    if all(isinstance(cell, Percentage) or _is_blank(cell) for cell in cells):
        shown = np.array([getattr(cell, "shown", math.nan) for cell in cells], float)
        return replace(check_finite(shown), unit="%")
    return None


def _is_blank(cell: object) -> bool:
    return isinstance(cell, str) and not cell


def _commonest_unit(column: DistinctCells) -> str:
    units: Counter[str] = Counter()
    for numeral, count in zip(column.numerals, column.counts.tolist(), strict=True):
        if numeral and numeral.point != 0:  # a zero needs no unit, so it has no say
            units[numeral.unit] += count
        elif numeral:
            units[numeral.unit] += 0
    return units.most_common(1)[0][0] if units else ""


def is_it_missing(text: str) -> Question | None:
    """A cell with a digit in it is likelier a number that was mistyped."""
    return None if text == NO_RESULT or any(map(str.isdigit, text)) else Question("missing_values", (text,))


def unreadable(text: str, expected: str = "a number") -> str:
    """Why a cell is not what was `expected`, and what to do."""
    if text == NO_RESULT:
        return "its formula was saved without a value. Open the workbook, recalculate all formulas, and save it."
    if stands_for_number(text):
        return f"'{text}' is not {expected}. Correct it, or name it with --missing (study setting 'missing_values')."
    return (
        f"'{text[:_QUOTED_LENGTH]}' is not {expected}. Correct it; or use --missing if it means 'not measured', or "
        "--category if the column holds labels (study settings 'missing_values', 'categories')."
    )
