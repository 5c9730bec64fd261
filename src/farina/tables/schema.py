"""The pandera schema of a study's table: every column's type, finite numbers, known levels, and the user's rules."""

from collections.abc import Callable

import pandas as pd
import pandera.pandas as pa

from farina.errors import listing
from farina.study import ColumnRules
from farina.tables.reading import Sheet

LARGEST = 1e100  # its square is still finite
_FINITE = pa.Check.in_range(-LARGEST, LARGEST, error="is too large to be a measurement.")


def _numbers(rules: ColumnRules) -> pa.Column:
    checks = [_FINITE]
    if rules.min is not None:
        checks.append(pa.Check.ge(rules.min, error=f"is below the declared min of {rules.min:g}."))
    if rules.max is not None:
        checks.append(pa.Check.le(rules.max, error=f"is above the declared max of {rules.max:g}."))
    if rules.type == "integer":  # coercion would turn 1.7 into 1
        checks.append(pa.Check(lambda values: values % 1 == 0, error="is not a whole number."))
    return pa.Column(float, checks, nullable=True)


def _categories(rules: ColumnRules, found: list[str]) -> pa.Column:
    levels = rules.levels or found
    known = pa.Check.isin(levels, error=f"is not one of the declared levels {listing(levels)}.")
    return pa.Column("category", known, nullable=True)


def table_schema(frame: pd.DataFrame, rules_of: Callable[[str], ColumnRules]) -> pa.DataFrameSchema:
    columns = {}
    for name, values in frame.items():
        if isinstance(values.dtype, pd.CategoricalDtype):
            columns[name] = _categories(rules_of(name), values.cat.categories.tolist())
        else:
            columns[name] = _numbers(rules_of(name))
    return pa.DataFrameSchema(columns, strict=True)


def breaches(schema: pa.DataFrameSchema, frame: pd.DataFrame, sheet: Sheet) -> list[str]:
    """A message for each cell that breaks the schema."""
    try:
        schema.validate(frame, lazy=True, inplace=True)
    except pa.errors.SchemaErrors as errors:
        cases = errors.failure_cases[["index", "column", "failure_case", "check"]].itertuples(index=False)
        return [sheet.describe(int(row), name, f"'{cell}' {fault}") for row, name, cell, fault in cases]
    return []
