"""Whether a column that an option gives a goal is an output, or an input that stays one."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from farina.errors import FarinaError
from farina.experiment.role_columns import Candidate, sample_rows
from farina.experiment.roles import choose_roles
from farina.experiment.series import LEAST_POINTS
from farina.experiment.set_factors import looks_set
from farina.planning.notation import one_goal_each
from farina.records import Floats
from farina.tables.grouping import identical_rows
from farina.tables.names import find_typed_name
from farina.tables.reading import Sheet

MOST_CORRELATION = 0.3  # between factors; a result follows at least one of them more closely
MOST_FACTORS = 15
MOST_LEVELS = 50
_NEED_INPUTS = "Goals need -x for each factor that you can set, or other responses would be taken for factors."


def _candidate(sheet: Sheet, name: str, categories: list[str]) -> Candidate:
    cells = sheet.find(name)
    is_label = cells.kind == "category" or cells.name in [sheet.find(category).name for category in categories]
    return Candidate(cells, is_label, sample_rows(len(sheet.file_rows)))


def _is_time_of_curves(column: Candidate, factors: list[Candidate]) -> bool:
    """A time that was itself the result has one value, or a few close ones, at each setting of the others."""
    if column.is_label or not column.is_time:
        return False
    others = [factor.values for factor in factors if factor is not column]
    curves = identical_rows(np.column_stack([np.zeros(len(column.values)), *others]))
    points = identical_rows(np.column_stack([curves, column.values]))
    first_rows = np.unique(points, return_index=True)[1]
    starts = np.full(curves.max() + 1, np.inf)
    np.fmin.at(starts, curves, column.values)
    start_together = np.median(starts) == column.levels[0]
    return bool(start_together and np.median(np.bincount(curves[first_rows])) >= LEAST_POINTS)


def _standardized(column: Candidate) -> Floats:
    """A column for a number, or one for each level."""
    values = column.sample[:, None]
    if column.is_label:
        values = (values == column.levels[:MOST_LEVELS]).astype(float)
    centered = np.nan_to_num(values - np.nanmean(values, axis=0))
    scaled: Floats = centered / np.maximum(np.linalg.norm(centered, axis=0), 1e-300)
    return scaled


def _are_plainly_set(factors: list[Candidate]) -> bool:
    """Each has chosen values and varies apart from the others, or is the time along which curves were followed."""
    if len(factors) > MOST_FACTORS:
        return False
    conditions = [factor for factor in factors if not _is_time_of_curves(factor, factors)]
    if not all(factor.is_label or looks_set(factor) for factor in conditions):
        return False
    pairs = combinations(map(_standardized, conditions), 2)
    return all(np.abs(first.T @ second).max() <= MOST_CORRELATION for first, second in pairs)


def _may_be_set(column: Candidate) -> bool:
    return not column.is_label and column.varies and (column.is_time or looks_set(column))


def settable_columns(sheet: Sheet, outputs: list[str]) -> list[str]:
    """Of the columns that could be inputs, those whose values someone seems to have chosen. Failing any, all."""
    roles = choose_roles(sheet, outputs=outputs, inputs=None, categories=[], group=None, reserved=[])
    columns = [_candidate(sheet, name, roles.categories) for name in roles.inputs]
    return [column.name for column in columns if column.is_label or _may_be_set(column)] or roles.inputs


def _column_of(sheet: Sheet, name: str) -> str:
    """A name that the table lacks is a formula's, or a mistake that validation reports."""
    return find_typed_name(name, list(sheet.columns)) or name


def with_goals_as_outputs(sheet: Sheet, options: dict[str, Any]) -> dict[str, Any]:
    """A column with a goal joins the outputs, unless it is named as an input or, where none is, may have been set."""
    column_of = partial(_column_of, sheet)
    goals = one_goal_each(options["goals"].items(), column_of)
    outputs = list(options.get("outputs", []))
    placed = set(map(column_of, [*outputs, *options.get("inputs", []), *options.get("derived", {})]))
    for name in goals:
        if column_of(name) in placed:
            continue
        if "inputs" in options or not _may_be_set(_candidate(sheet, name, options.get("categories", []))):
            outputs.append(name)
    if not outputs and "inputs" not in options:
        raise FarinaError(_NEED_INPUTS)
    if not outputs:
        raise FarinaError(
            f"'{next(iter(goals))}' is an input. Name the result that it must reach, as with --limit COLUMN=..VALUE."
        )
    return options | {"outputs": outputs, "goals": goals}


def check_found_inputs(sheet: Sheet, options: dict[str, Any], inputs: list[str], categories: list[str]) -> None:
    """Goals do without named inputs only if one is for an input, and the `inputs` that were found leave no doubt."""
    column_of = partial(_column_of, sheet)
    aimed_at = set(map(column_of, options["goals"])) - set(map(column_of, options["outputs"]))
    factors = [_candidate(sheet, name, categories) for name in inputs]
    if not aimed_at or not aimed_at.issubset(inputs) or not _are_plainly_set(factors):
        raise FarinaError(_NEED_INPUTS)
