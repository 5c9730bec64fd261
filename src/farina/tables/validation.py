"""From a sheet and a study to validated problems. Every bad cell is reported at once."""

from collections import Counter
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pa

from farina.errors import FarinaError, all_problems, listing
from farina.study import ColumnRules, Study
from farina.tables import deriving, limits
from farina.tables.names import file_name, find_name, resolve
from farina.tables.problem import Problem, Roles, check_enough_rows
from farina.tables.reading import Sheet
from farina.tables.samples import Column, Encoding, Table

_RESERVED_FOLDERS = {"tables", "figures", "export", "work"}


class _Columns:
    """The study's names resolved against the sheet, formulas included."""

    def __init__(self, study: Study, sheet: Sheet) -> None:
        self.sheet, self.names = sheet, list(sheet.columns)
        self.formulas, self.sources = study.derived, dict[str, list[str]]()
        for name, formula in study.derived.items():
            if find_name(name, self.names):
                raise FarinaError(f"the derived column '{name}' has the name of another column. Rename it.")
            self.sources[name] = deriving.columns_in(formula, self.names)
            self.names.append(name)
        self.rules = {self.find(name): ColumnRules(type="category") for name in study.categories}
        for wanted, rules in study.columns.items():
            name = self.find(wanted)
            self.rules[name] = (
                rules.model_copy(update={"type": "category"}) if name in self.rules or rules.levels else rules
            )

    def find(self, name: str) -> str:
        return name if name in self.sheet.columns else resolve(name, self.names)

    def with_sources(self, wanted: list[str]) -> list[str]:
        """`wanted` and all that their formulas need, each after its own sources."""
        needed = dict.fromkeys(map(self.find, wanted))
        for name in reversed(self.sources):
            if name in needed:
                needed.update(dict.fromkeys(self.sources[name]))
        return [name for name in needed if name not in self.sources] + [name for name in self.sources if name in needed]


def _schema(frame: pd.DataFrame, rules: dict[str, ColumnRules]) -> pa.DataFrameSchema:
    columns = {}
    for name in rules.keys() & set(frame.columns):
        rule, checks = rules[name], []
        if frame[name].dtype.kind != "f":
            if rule.levels:
                checks.append(
                    pa.Check.isin(rule.levels, error=f"is not one of the declared levels {listing(rule.levels)}.")
                )
        else:
            if rule.min is not None:
                checks.append(pa.Check.ge(rule.min, error=f"is below the declared min of {rule.min:g}."))
            if rule.max is not None:
                checks.append(pa.Check.le(rule.max, error=f"is above the declared max of {rule.max:g}."))
            if rule.type == "integer":  # coercion would turn 1.7 into 1
                checks.append(pa.Check(lambda values: values % 1 == 0, error="is not a whole number."))
        columns[name] = pa.Column(checks=checks, nullable=True)
    magnitude = pa.Check(lambda values: ~(values.abs() > 1e100), error="is too large to be a measurement.")
    for name in frame.columns:
        if frame[name].dtype.kind == "f" and (np.abs(frame[name].to_numpy()) > 1e100).any():
            columns[name] = pa.Column(checks=[magnitude], nullable=True)
    return pa.DataFrameSchema(dict(sorted(columns.items())))


def _read_columns(
    known: _Columns, used: list[str], labelling: set[str], notes: list[str]
) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    sheet, data, units, numeric, problems = known.sheet, dict[str, Any](), {}, [], []
    for name in used:
        rules = known.rules.get(name, ColumnRules())
        if name in known.formulas:
            sources = {source: data[source] for source in known.sources[name]}
            if any(values.dtype == object for values in sources.values()):
                raise FarinaError(f"the formula of '{name}' uses a column of categories.")
            values = deriving.evaluate(known.formulas[name], sources)
            undefined = ~np.isfinite(values) & ~np.isnan(list(sources.values())).any(axis=0)
            problems += [
                sheet.describe(k, name, "the formula has no finite value here.")
                for k in np.flatnonzero(undefined).tolist()
            ]
            data[name], units[name] = np.where(undefined, np.nan, values), rules.unit or ""
            continue
        cells = sheet.columns[name]
        as_labels = cells.kind == "category" or (name in labelling and bool(cells.values.faults))
        if rules.type == "category" or (rules.type is None and as_labels):
            labels, remarks = cells.labels(rules.levels)
            data[name], units[name] = np.array([label or None for label in labels], object), rules.unit or cells.unit
        else:
            data[name], units[name], remarks = cells.values.numbers, rules.unit or cells.values.unit, cells.values.notes
            numeric.append(cells)
        notes += [f"In '{name}', {remark}." for remark in remarks]
    return pd.DataFrame(data, copy=False), units, sheet.problems(numeric) + problems


def _to_table(frame: pd.DataFrame, units: dict[str, str], rules: dict[str, ColumnRules]) -> Table:
    columns, values = [], np.empty(frame.shape, order="F")
    for k, name in enumerate(frame.columns):
        rule, levels = rules.get(name, ColumnRules()), None
        if frame[name].dtype.kind == "f":
            values[:, k] = frame[name]
        else:
            codes, found = pd.factorize(frame[name], sort=True)
            values[:, k], levels = np.where(codes < 0, np.nan, codes), found.tolist()
        columns.append(Column(name=name, unit=units[name], levels=levels, low=rule.min, high=rule.max))
    return Table(columns, values, np.arange(1, len(frame) + 1))


def _without_unused_levels(table: Table) -> Table:
    has_levels = any(column.levels for column in table.columns)
    columns, values = list(table.columns), table.values.copy() if has_levels else table.values
    for k, column in enumerate(columns):
        if column.levels is not None:
            known = ~np.isnan(values[:, k])
            present, values[known, k] = np.unique(values[known, k], return_inverse=True)
            columns[k] = column.model_copy(update={"levels": [column.levels[int(code)] for code in present]})
    return Table(columns, values, table.rows)


def _problem(study: Study, known: _Columns, table: Table, name: str, wanted: list[str], notes: list[str]) -> Problem:
    inputs, outputs = list(dict.fromkeys(map(known.find, wanted))), list(dict.fromkeys(map(known.find, study.outputs)))
    needed = known.with_sources(inputs)
    if leaked := [output for output in outputs if output in needed]:
        raise FarinaError(f"{listing(leaked)} cannot be both an output and an input, or part of an input's formula.")
    missing: Any = np.isnan(table.values)
    unmeasured = missing[:, [table.index(name) for name in outputs]].all(axis=1)
    gaps = missing[:, [table.index(name) for name in inputs]]
    incomplete = gaps.any(axis=1) & ~unmeasured
    left_out = incomplete if study.missing_inputs == "drop" else gaps.all(axis=1) & ~unmeasured
    counted = {
        "have no measured output and are left out": unmeasured,
        "lack inputs and are left out": left_out,
        "lack an input, which is imputed by the mean of each fold's training rows": incomplete & ~left_out,
    }
    notes = notes + [f"{rows.sum():,} of {len(rows):,} rows {what}." for what, rows in counted.items() if rows.any()]
    table = _without_unused_levels(table.take(~unmeasured & ~left_out))
    blanks = [
        known.sheet.describe(row - 1, column, "this cell is empty, but every row needs one. Fill it in.")
        for column in study.labelling_columns
        for row in table.rows[np.isnan(table[column])]
    ]
    if blanks:
        raise FarinaError("\n  ".join(blanks[:25]))
    given, chosen, targets = (
        [table.column(name) for name in names]
        for names in ([n for n in needed if n not in known.formulas], inputs, outputs)
    )
    for column in chosen + targets:
        limits.refuse_above(
            limits.MAX_LEVELS, column.width, f"categories in '{column.name}'", "Is it an identifier? Leave it out."
        )
        if len(table.rows) and np.isnan(table[column.name]).all():
            raise FarinaError(f"the column '{column.name}' is empty. Fill it, or leave it out.")
    limits.check_shape(len(table.rows), sum(column.width for column in chosen + targets))
    encoding = Encoding(
        given=given, inputs=chosen, derived={n: known.formulas[n] for n in needed if n in known.formulas}
    )
    roles = Roles(name=name, encoding=encoding, outputs=targets, columns=table.columns, rows=table.rows, notes=notes)
    problem = Problem(study, roles, table)
    if not len(table.rows):
        raise FarinaError(f"too few rows: none has both inputs and a measured {listing(outputs)}.")
    check_enough_rows(problem.samples)
    for output in outputs:
        if np.nanmin(table[output]) == np.nanmax(table[output]):
            raise FarinaError(f"'{output}' is the same in every row, so there is nothing to predict.")
    return problem


def _parts(study: Study, known: _Columns, table: Table, notes: list[str]) -> dict[str, Problem]:
    if study.repeat is None:
        return {}
    by, everything = study.repeat.by, np.ones(len(table.rows), bool)
    subsets = [(f"{by} {label}", rows) for label, rows in table.levels(by)] if by else [("", everything)]
    input_sets = study.repeat.inputs or {"": study.inputs}
    limits.refuse_above(60, len(subsets) * len(input_sets), "parts in 'repeat'", "Use fewer levels or sets of inputs.")
    parts, taken = {}, Counter(_RESERVED_FOLDERS)
    for (level, rows), (label, inputs) in product(subsets, input_sets.items()):
        name = ", ".join(filter(None, [level, label])) or "all"
        folder = file_name(name)
        taken[folder.lower()] += 1
        folder += f"_{taken[folder.lower()]}" * (taken[folder.lower()] > 1)
        try:
            parts[folder] = _problem(study, known, table.take(rows), name, inputs, notes)
        except FarinaError as error:
            raise FarinaError(f"in the part '{name}', {error}") from None
    return parts


def validate(study: Study, sheet: Sheet) -> dict[str, Problem]:
    """The whole study under '', followed by the parts of a repeated study under their folders' names."""
    try:
        known, notes = _Columns(study, sheet), list(sheet.notes)
        labelling = study.labelling_columns
        used = known.with_sources(study.used_columns)
        identifiers = {known.find(name) for name in labelling if name != study.split.order_by}
        identifiers -= set(known.with_sources([*study.inputs, *study.outputs]))
        frame, units, problems = _read_columns(known, used, identifiers, notes)
        try:
            _schema(frame, known.rules).validate(frame, lazy=True, inplace=True)
        except pa.errors.SchemaErrors as errors:
            cases = errors.failure_cases[["index", "column", "failure_case", "check"]].itertuples(index=False)
            problems += [sheet.describe(int(k), name, f"'{cell}' {fault}") for k, name, cell, fault in cases]
        if not problems:
            table = _to_table(frame, units, known.rules)
            return {"": _problem(study, known, table, "", study.inputs, notes), **_parts(study, known, table, notes)}
    except FarinaError as error:
        raise FarinaError(f"{sheet.source}: {error}") from None
    raise all_problems(sheet.source, problems)
