"""A table as understood, for someone to look at before they ask anything of it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from farina.errors import Question
from farina.experiment.odd_cells import gross_values
from farina.pipeline.goal_roles import settable_columns
from farina.study import Reading
from farina.study_file import explain
from farina.tables.describing import printable
from farina.tables.hints import suggests_temperature, suggests_time
from farina.tables.numerals import as_text
from farina.tables.reading import Sheet, read_as_saved
from farina.tables.samples import Column
from farina.tables.writing import cell_text

MOST_SCREENED_COLUMNS = 200
Place = tuple[int, str]
"""Of a cell: its row as a spreadsheet counts it, and its column."""


@dataclass(frozen=True)
class TableView:
    sheet: Sheet

    @staticmethod
    def of(table: Path, reading: dict[str, Any], wide_time: str | None = None) -> "TableView":
        """`wide_time` heads the times of a table whose header is that of a wide one."""
        try:
            options = Reading(**reading)
        except ValidationError as error:
            raise explain(error, Reading, "How to read it") from None
        return TableView(read_as_saved(table, options, time=wide_time))

    @property
    def names(self) -> list[str]:
        return list(self.sheet.columns)

    @property
    def numeric(self) -> list[str]:
        return [name for name, cells in self.sheet.columns.items() if cells.kind != "category"]

    @property
    def times(self) -> list[str]:
        """The columns that are named as a time."""
        return [name for name in self.numeric if suggests_time(name, self.sheet.columns[name].header_unit)]

    @property
    def temperatures(self) -> list[str]:
        columns = (Column(name=name, unit=self.sheet.columns[name].unit) for name in self.numeric)
        return [column.name for column in columns if suggests_temperature(column)]

    def settable(self, outputs: list[str]) -> list[str]:
        """The columns, beside `outputs`, whose values someone seems to have chosen."""
        return settable_columns(self.sheet, outputs)

    @cached_property
    def unread(self) -> dict[Place, str]:
        """Why each such cell is not understood."""
        rows = self.sheet.file_rows
        columns = (self.sheet.columns[name] for name in self.numeric)
        return {(int(rows[own.position]), cells.name): own.message for cells in columns for own in cells.values.faults}

    @cached_property
    def questions(self) -> dict[Question, Place]:
        """Each that the cells raise, with the first cell that does."""
        found: dict[Question, Place] = {}
        for name in self.numeric:
            for fault in self.sheet.columns[name].values.faults:
                if fault.question:
                    found.setdefault(fault.question, (int(self.sheet.file_rows[fault.position]), name))
        return found

    @cached_property
    def odd(self) -> dict[Place, str]:
        """The cells that are odd by their own column alone. A study, which knows the outputs, finds more."""
        found = {}
        for name in self.numeric[:MOST_SCREENED_COLUMNS]:
            for row, oddness in gross_values(self.sheet.columns[name].values.numbers, len(self.numeric)).items():
                found[int(self.sheet.file_rows[row]), name] = oddness.value
        return found

    def text(self, place: Place) -> str:
        """A cell as it is written."""
        row, name = place
        return as_text(self.sheet.columns[name].raw.iloc[self.sheet.file_rows.tolist().index(row)])

    def cells(self, positions: list[int], names: list[str]) -> list[list[str]]:
        """A line for each of the rows at `positions`."""
        frame = self._frame.iloc[positions]
        columns = [printable(frame[name]) for name in names]
        return [[_shown(value) for value in line] for line in zip(*columns, strict=True)]

    @cached_property
    def _frame(self) -> Any:
        return self.sheet.frame()


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else cell_text(value)
