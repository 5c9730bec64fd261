"""From a sheet and a study to validated problems. Every bad cell is reported at once."""

from collections import Counter
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from farina.errors import SHOWN, AmbiguityError, FarinaError, all_problems, listing
from farina.records import Indices
from farina.study import Repeat, Study
from farina.tables import limits
from farina.tables.names import file_name
from farina.tables.problem import Problem, RowCounts, check_enough_rows
from farina.tables.reading import Sheet
from farina.tables.samples import Column, Encoding, Table
from farina.tables.schema import breaches, table_schema
from farina.tables.stacking import Stacking
from farina.tables.study_columns import StudyColumns

MAX_PARTS = 60
_WINDOWS_DEVICES = {"con", "prn", "aux", "nul", *(f"{port}{k}" for port in ("com", "lpt") for k in range(10))}
_RESERVED_FOLDERS = {"tables", "figures", "export", "work", *_WINDOWS_DEVICES}


def _in_numbers(frame: pd.DataFrame, units: dict[str, str], known: StudyColumns) -> Table:
    columns = []
    values = np.empty(frame.shape, order="F")
    for k, (name, cells) in enumerate(frame.items()):
        levels = None
        if isinstance(cells.dtype, pd.CategoricalDtype):
            levels = cells.cat.categories.tolist()
            values[:, k] = np.where(cells.isna(), np.nan, cells.cat.codes)
        else:
            values[:, k] = cells
        rules = known.rules(name)
        columns.append(Column(name=name, unit=units[name], levels=levels, low=rules.min, high=rules.max))
    return Table.of(columns, values, known.sheet.file_rows)


def _without_unused_levels(table: Table) -> Table:
    if not any(column.levels for column in table.columns):
        return table
    columns = list(table.columns)
    values = table.values.copy()
    for k, column in enumerate(table.columns):
        if column.levels is not None:
            filled = ~np.isnan(values[:, k])
            present, codes = np.unique(values[filled, k], return_inverse=True)
            values[filled, k] = codes
            columns[k] = column.model_copy(update={"levels": [column.levels[int(code)] for code in present]})
    return table.with_values(values, columns)


def _usable_rows(table: Table, inputs: list[str], outputs: list[str], drops_gaps: bool) -> tuple[Table, RowCounts]:
    missing: Any = np.isnan(table.values)
    unmeasured = missing[:, [table.index(name) for name in outputs]].all(axis=1)
    gaps = missing[:, [table.index(name) for name in inputs]]
    incomplete = gaps.any(axis=1) & ~unmeasured
    left_out = incomplete if drops_gaps else gaps.all(axis=1) & ~unmeasured
    counts = RowCounts(
        read=len(table.rows),
        without_output=int(unmeasured.sum()),
        without_inputs=int(left_out.sum()),
        imputed=int((incomplete & ~left_out).sum()),
    )
    return _without_unused_levels(table.take(~unmeasured & ~left_out)), counts


def _check_columns(table: Table, columns: list[Column]) -> None:
    for column in columns:
        what = f"categories in '{column.name}'"
        limits.refuse_above(limits.MAX_LEVELS, column.width, what, "Is it an identifier? Leave it out.")
        if np.isnan(table[column.name]).all():
            raise FarinaError(f"the column '{column.name}' is empty. Fill it, or leave it out.")
    limits.check_shape(len(table.rows), sum(column.width for column in columns))


def _check_outputs_vary(problem: Problem) -> None:
    for output in problem.outputs:
        values = problem.table[output.name]
        if np.nanmin(values) == np.nanmax(values):
            raise FarinaError(f"'{output.name}' is the same in every row, so there is nothing to predict or compare.")


@dataclass(frozen=True)
class _Validator:
    study: Study
    known: StudyColumns
    reading_notes: list[str]
    stacking: Stacking | None

    def problem(self, table: Table, wanted_inputs: list[str], name: str = "") -> Problem:
        inputs = self.known.find_all(wanted_inputs)
        outputs = self.known.find_all(self.study.outputs)
        if leaked := [output for output in outputs if output in self.known.with_sources(inputs)]:
            raise FarinaError(
                f"{listing(leaked)} cannot be both an output and an input, or part of an input's formula."
            )
        fits_model = self.study.fit_model
        table, counts = _usable_rows(table, inputs, outputs, self.study.missing_inputs == "drop" or not fits_model)
        excluded = len(set(self.study.exclude_rows))
        if counts.without_output == counts.read > 0:
            raise FarinaError(f"there are no results yet. Fill in {listing(outputs)}, and save the file.")
        if not len(table.rows):
            raise FarinaError(f"too few rows: none has both inputs and a measured {listing(outputs)}.")
        self._check_labels(table)
        problem = Problem(
            name=name,
            table=table,
            encoding=self._encoding(table, inputs),
            outputs=[table.column(output) for output in outputs],
            group=self.study.group if fits_model else None,
            interpolation=self.study.interpolate,
            integers=[name for name in self.known.with_sources(inputs) if self.known.rules(name).type == "integer"],
            counts=counts.model_copy(update={"excluded": excluded}),
            reading_notes=self.reading_notes,
            stacking=self.stacking,
        )
        _check_columns(table, problem.encoding.inputs + problem.outputs)
        if fits_model:
            batches = table[problem.group] if problem.group else None
            check_enough_rows(problem.samples, batches, pending=counts.without_output)
        _check_outputs_vary(problem)
        return problem

    def _encoding(self, table: Table, inputs: list[str]) -> Encoding:
        needed = self.known.with_sources(inputs)
        formulas = self.known.formulas
        return Encoding(
            given=[table.column(name) for name in needed if name not in formulas],
            derived={name: formulas[name] for name in needed if name in formulas},
            inputs=[table.column(name) for name in inputs],
        )

    def _check_labels(self, table: Table) -> None:
        blanks = [
            f"row {row}, column '{column}': this cell is empty, but every row needs one. Fill it in."
            for column in self.study.labelling_columns
            for row in table.file_rows[np.isnan(table[column])]
        ]
        if blanks:
            raise FarinaError("\n  ".join(blanks[:SHOWN]))

    def parts(self, table: Table, repeat: Repeat) -> dict[str, Problem]:
        subsets = {"": table}
        if repeat.by:
            subsets = {f"{repeat.by} {level}": table.take(rows) for level, rows in table.levels(repeat.by)}
        input_sets = repeat.inputs or {"": self.study.inputs}
        count = len(subsets) * len(input_sets)
        limits.refuse_above(MAX_PARTS, count, "parts in 'repeat'", "Use fewer levels or sets of inputs.")
        parts = {}
        taken = Counter(_RESERVED_FOLDERS)
        for level, label in product(subsets, input_sets):
            name = ", ".join(filter(None, [level, label])) or "all"
            try:
                parts[_free_folder(name, taken)] = self.problem(subsets[level], input_sets[label], name)
            except FarinaError as error:
                raise FarinaError(f"in the part '{name}', {error}") from None
        return parts


def _free_folder(name: str, taken: Counter[str]) -> str:
    """Some file systems do not tell upper from lower case."""
    folder = file_name(name)
    taken[folder.lower()] += 1
    uses = taken[folder.lower()]
    return folder if uses == 1 else f"{folder}_{uses}"


def _identifiers(study: Study, known: StudyColumns) -> set[str]:
    """Columns that do nothing but label rows."""
    labelling = {known.find(name) for name in study.labelling_columns if name != study.order_column}
    return labelling - set(known.with_sources([*study.inputs, *study.outputs]))


def without_rows(sheet: Sheet, excluded: list[int]) -> tuple[Sheet, Indices]:
    """The sheet without the excluded rows, whatever they hold; and the others' numbers among all data rows."""
    if unknown := sorted(set(excluded) - set(sheet.file_rows.tolist())):
        raise FarinaError(
            f"exclude_rows: row(s) {listing(unknown)} hold no data. The data are in rows {sheet.file_rows.min()}"
            f" to {sheet.file_rows.max()}, counted as a spreadsheet does."
        )
    kept = ~np.isin(sheet.file_rows, excluded)
    return sheet.take(kept) if excluded else sheet, np.flatnonzero(kept) + 1


def validate(study: Study, sheet: Sheet) -> dict[str, Problem]:
    """Check a table against a study.

    Parameters
    ----------
    study
        Names the columns, and gives their rules.
    sheet
        The table, as read.

    Returns
    -------
    The whole study under '', followed by the parts of a repeated study under their folders' names.
    """
    stacking = sheet.stacking
    try:
        sheet, rows = without_rows(sheet, study.exclude_rows)
        known = StudyColumns(study, sheet)
        read = known.read(study.used_columns, _identifiers(study, known))
        frame = pd.DataFrame(read.values, copy=False)
        faults = read.faults + breaches(table_schema(frame, known.rules), frame, sheet)
        if not faults:
            table = _in_numbers(frame, read.units, known).model_copy(update={"rows": rows})
            validator = _Validator(study, known, sheet.notes + read.notes, stacking)
            problems = {"": validator.problem(table, study.inputs)}
            if study.repeat:
                problems |= validator.parts(table, study.repeat)
            return problems
    except FarinaError as error:
        raise FarinaError(f"{sheet.source}: {error}") from None
    refusal = all_problems(sheet.source, list(dict.fromkeys(faults)))
    raise AmbiguityError(str(refusal), read.question) if read.question else refusal
