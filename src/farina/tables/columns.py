"""One column of a table, seen as numbers, dates or categories."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from farina.study import Reading
from farina.tables.dates import read_dates
from farina.tables.distinct import DistinctCells, Fault, Values, distinct_cells
from farina.tables.durations import are_time_stamps, read_durations, seconds_in, time_unit
from farina.tables.kinds import Kind, holds_durations, kind_of
from farina.tables.labels import Labels, read_labels
from farina.tables.measurements import check_finite, read_numbers, stored_numbers, unreadable
from farina.tables.names import unit_in
from farina.tables.numerals import NO_RESULT, Mark, Percentage, as_text, format_number, is_sheet_error, without_noise


@dataclass
class Cells:
    """One column. Its cells are interpreted when they are first asked for."""

    name: str
    unit: str
    """The unit that the header gives; `values.unit` prefers one written in the cells."""
    raw: pd.Series
    options: Reading
    named: bool = True
    """False if the header has no name for the column, so that `name` is made up."""
    file_mark: Mark | None = None
    """The decimal mark of the rest of the file, for a column that does not show its own."""
    is_categorical: bool = False
    """Whether a DataFrame says that they are labels, whatever they hold."""
    written_in: str = ""
    """'%' or a unit of time, for numbers in a DataFrame that its file had as percentages or durations."""
    as_fractions: bool = False
    """Whether 5% is to be 0.05, for a model that was trained so."""
    as_durations: bool = False
    """Whether 1:20 is a time, unless the header says that it is a ratio."""
    wanted_unit: str = ""
    """Durations are converted to it, if it is a unit of time."""
    heading: tuple[str, ...] = ()
    """In a wide table, the header's cells above it. Unlike `name`, several columns may share them."""

    @cached_property
    def kind(self) -> Kind:
        """Durations are numbers."""
        return "category" if self.is_categorical else self._kind_of_cells

    @cached_property
    def holds_durations(self) -> bool:
        if self._given_numbers is not None:
            return time_unit(self.written_in) is not None
        return holds_durations(self._distinct, self.name, self.header_unit, is_expected=self.as_durations)

    @property
    def tells_when(self) -> bool:
        """Whether they are dates, or the times of day at which the rows were measured."""
        if self.holds_durations:
            return are_time_stamps(self.values.numbers * seconds_in(self.values.unit))
        return self.kind == "date"

    @property
    def header_unit(self) -> str:
        return self.unit or unit_in(self.name)

    @property
    def shows_percent(self) -> bool:
        """Whether any cell has a percent sign. A header's does not count."""
        if self._given_numbers is not None:
            return self._given_numbers.unit == "%"
        return any(numeral and numeral.unit == "%" for numeral in self._distinct.numerals)

    @property
    def stores_fractions(self) -> bool:
        """Whether they are a workbook's cells that hold 0.05 and show 5%."""
        return any(isinstance(cell, Percentage) and cell.stored != cell.shown for cell in self._distinct.cells)

    @cached_property
    def clues(self) -> Counter[Mark]:
        """How many distinct cells can be read with only one of the decimal marks."""
        if self._given_numbers is not None or self._kind_of_cells != "number":
            return Counter()
        return Counter(numeral.clue for numeral in self._distinct.numerals if numeral and numeral.clue)

    @cached_property
    def values(self) -> Values:
        """A number for each row, and the cells that cannot be understood."""
        if self.as_fractions:
            values = self._distinct.for_each_row(self._distinct_fractions())
        elif self._given_numbers is not None and not self.options.missing_values:
            values = self._given_numbers
        elif self._kind_of_cells == "date":
            values = self._distinct.for_each_row(self._distinct_dates())
        elif self.holds_durations:
            values = self._distinct.for_each_row(read_durations(self._distinct.cells, self.header_unit))
        else:
            values = self._distinct.for_each_row(self._distinct_numbers())
        if self.holds_durations and time_unit(self.wanted_unit) not in (None, values.unit):
            numbers = values.numbers * seconds_in(values.unit) / seconds_in(self.wanted_unit)
            values = replace(values, numbers=numbers, unit=self.wanted_unit)
        return replace(values, unit=values.unit or self.unit)

    def as_numbers_in(self, unit: str) -> "Cells":
        """For a use that needs numbers: what can be a duration is one, in `unit` if that is a unit of time."""
        if self.holds_durations or self.kind == "category" or self._is_in_other_time_unit(unit):
            return replace(self, as_durations=True, is_categorical=False, wanted_unit=unit)
        return self

    def _is_in_other_time_unit(self, unit: str) -> bool:
        return time_unit(unit) is not None and time_unit(self.values.unit) not in (None, time_unit(unit))

    def labels(self, known: list[str] | None = None) -> Labels:
        """Each cell as a category.

        Parameters
        ----------
        known
            Levels whose spelling is settled. Cells that differ only in case or spaces take the known spelling,
            or else their commonest one.
        """
        levels, notes = read_labels(
            self._distinct_labels(),
            self._distinct.counts,
            known or [],
            among_numbers=self._kind_of_cells == "number",
            unit=self.written_in,
        )
        return Labels(np.array(levels, object)[self._distinct.codes].tolist(), notes)

    @property
    def label_faults(self) -> list[Fault]:
        """The cells that cannot even be labels."""
        return [Fault(row, unreadable(NO_RESULT)) for row in self._rows_with(lambda text: text == NO_RESULT)]

    @property
    def error_rows(self) -> list[int]:
        """The positions of a spreadsheet's errors, such as #REF!."""
        return self._rows_with(is_sheet_error)

    def _rows_with(self, applies: Callable[[str], bool]) -> list[int]:
        found = np.array([isinstance(cell, str) and applies(cell) for cell in self._distinct.cells])
        rows: list[int] = np.flatnonzero(found[self._distinct.codes]).tolist()
        return rows

    @cached_property
    def _kind_of_cells(self) -> Kind:
        return "number" if self._given_numbers is not None or self.holds_durations else kind_of(self._distinct)

    @cached_property
    def _given_numbers(self) -> Values | None:
        """The values, if pandas or a workbook gave every cell as a number. That spares looking at each."""
        if self._is_parsed:
            return replace(check_finite(self.raw.to_numpy(float)), unit=self.written_in)
        return stored_numbers(self.raw.to_numpy())

    @property
    def _is_parsed(self) -> bool:
        """Whether pandas holds the column as numbers already."""
        return self.raw.dtype.kind in "iuf"

    @cached_property
    def _distinct(self) -> DistinctCells:
        return distinct_cells(self.raw, self.options.missing_values)

    def _decimal_mark(self) -> Mark | None:
        if self.options.decimal:
            return self.options.decimal
        if self.clues:
            return self.clues.most_common(1)[0][0]
        return self.file_mark

    def _distinct_numbers(self) -> Values:
        return read_numbers(self._distinct, mark=self._decimal_mark(), below_limit=self.options.below_limit)

    def _distinct_fractions(self) -> Values:
        """What a workbook stores, even where only some of the cells are formatted."""
        stored = [cell.stored if isinstance(cell, Percentage) else cell for cell in self._distinct.cells]
        numerals = self._distinct.numerals
        shown = self._distinct_numbers().numbers
        for k, (cell, numeral) in enumerate(zip(stored, numerals, strict=True)):
            is_typed = isinstance(cell, str) and numeral is not None and numeral.unit == "%"
            if (is_typed or self.written_in == "%") and not math.isnan(shown[k]):
                stored[k] = without_noise(shown[k] / 100)
        fractions = replace(self._distinct, cells=stored)
        values = read_numbers(fractions, mark=self._decimal_mark(), below_limit=self.options.below_limit)
        return replace(values, notes=[*values.notes, "the model was trained on fractions, so that 5% is taken as 0.05"])

    def _distinct_dates(self) -> Values:
        return read_dates([as_text(cell) for cell in self._distinct.cells], self.options.dates)

    def _distinct_labels(self) -> list[str]:
        texts = [as_text(cell) for cell in self._distinct.cells]
        if self._is_parsed or self._kind_of_cells != "number":
            return texts
        numbers = self._distinct_numbers().numbers.tolist()
        for k, (number, numeral) in enumerate(zip(numbers, self._distinct.numerals, strict=True)):
            if numeral and not numeral.unit and not math.isnan(number):
                texts[k] = format_number(number)  # 1.0 and 1 are one label
        return texts
