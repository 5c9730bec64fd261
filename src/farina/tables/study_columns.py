"""The columns that a study names, found in its sheet and read, formulas included."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from farina.errors import FarinaError, Question
from farina.records import Floats
from farina.study import ColumnRules, Study
from farina.tables import deriving
from farina.tables.columns import Cells
from farina.tables.group_labels import group_labels, group_numbers
from farina.tables.names import find_name
from farina.tables.reading import Sheet


@dataclass
class ReadColumns:
    values: dict[str, Floats | pd.Categorical] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """A message for each cell that cannot be understood."""
    question: Question | None = None
    """The first that such a cell raises."""


def _categorical(labels: list[str]) -> pd.Categorical:
    return pd.Categorical(np.array([label or None for label in labels], object))


class StudyColumns:
    def __init__(self, study: Study, sheet: Sheet) -> None:
        self.sheet = sheet
        self.names = list(sheet.columns)
        self.formulas = study.derived
        self._group = study.group
        self._sources: dict[str, list[str]] = {}
        for name, formula in study.derived.items():
            if find_name(name, self.names):
                raise FarinaError(f"the derived column '{name}' has the name of another column. Rename it.")
            self._sources[name] = deriving.columns_in(formula, self.names)
            self.names.append(name)
        self._rules = {self.find(name): ColumnRules(type="category") for name in study.categories}
        for wanted, rules in study.columns.items():
            name = self.find(wanted)
            if name in self._rules or rules.levels:
                rules = rules.model_copy(update={"type": "category"})
            self._rules[name] = rules

    def find(self, name: str) -> str:
        return name if name in self.sheet.columns else self.sheet.resolve(name, self.names)

    def find_all(self, names: list[str]) -> list[str]:
        return list(dict.fromkeys(map(self.find, names)))

    def rules(self, name: str) -> ColumnRules:
        return self._rules.get(name) or ColumnRules()

    def with_sources(self, wanted: list[str]) -> list[str]:
        """`wanted` and all that their formulas need, each after its own sources."""
        needed = dict.fromkeys(self.find_all(wanted))
        for name in reversed(self._sources):
            if name in needed:
                needed.update(dict.fromkeys(self._sources[name]))
        measured = [name for name in needed if name not in self.formulas]
        return measured + [name for name in self.formulas if name in needed]

    def read(self, wanted: list[str], identifiers: set[str]) -> ReadColumns:
        """`identifiers` only tell rows apart, so they are read as labels unless every cell is a number."""
        found = ReadColumns()
        names = self.with_sources(wanted)
        numeric: list[Cells] = []
        for name in names:
            if name in self.formulas:
                self._derive(name, found)
            elif self._holds_labels(name, name in identifiers):
                self._read_labels(name, found)
            else:
                numeric.append(self.sheet.columns[name].as_numbers_in(self.rules(name).unit or ""))
                self._read_numbers(numeric[-1], found)
        found.faults[:0] = self.sheet.problems(numeric)
        questions = (fault.question for cells in numeric for fault in cells.values.faults)
        found.question = next(filter(None, questions), None)
        if self._group:
            group = self.find(self._group)
            if group in identifiers and group not in self.formulas:
                self._complete_group(group, found)
        return found

    def _complete_group(self, name: str, found: ReadColumns) -> None:
        for row in self.sheet.columns[name].error_rows:  # unlike a blank, it does not mean 'as above'
            found.faults.append(
                self.sheet.describe(row, name, "this cell holds an error, but needs a group. Fill it in.")
            )
        values = found.values[name]
        if isinstance(values, pd.Categorical):
            written = self.sheet.columns[name].labels(self.rules(name).levels)
            labels, remarks = group_labels(written.texts)
            found.values[name] = _categorical(labels)
        else:
            found.values[name], remarks = group_numbers(values)
        found.notes += [f"In '{name}', {remark}." for remark in remarks]

    def _holds_labels(self, name: str, is_identifier: bool) -> bool:
        if declared := self.rules(name).type:
            return declared == "category"
        cells = self.sheet.columns[name]
        return cells.kind == "category" or (is_identifier and bool(cells.values.faults))

    def _read_labels(self, name: str, found: ReadColumns) -> None:
        cells = self.sheet.columns[name]
        labels, remarks = cells.labels(self.rules(name).levels)
        found.faults += self.sheet.label_problems(cells)
        found.values[name] = _categorical(labels)
        found.units[name] = self.rules(name).unit or cells.unit
        found.notes += [f"In '{name}', {remark}." for remark in remarks]

    def _read_numbers(self, cells: Cells, found: ReadColumns) -> None:
        name = cells.name
        values = cells.values
        found.values[name] = values.numbers
        found.units[name] = self.rules(name).unit or values.unit
        found.notes += [f"In '{name}', {remark}." for remark in values.notes]

    def _derive(self, name: str, found: ReadColumns) -> None:
        sources = {source: found.values[source] for source in self._sources[name]}
        if any(isinstance(values, pd.Categorical) for values in sources.values()):
            raise FarinaError(f"the formula of '{name}' uses a column of categories.")
        values = deriving.evaluate(self.formulas[name], sources)
        undefined = ~np.isfinite(values) & ~np.isnan(list(sources.values())).any(axis=0)
        for row in np.flatnonzero(undefined).tolist():
            found.faults.append(self.sheet.describe(row, name, "the formula has no finite value here."))
        found.values[name] = np.where(undefined, np.nan, values)
        found.units[name] = self.rules(name).unit or ""
