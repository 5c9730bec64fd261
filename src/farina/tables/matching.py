"""Finding a model's columns in a new table."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from farina.errors import FarinaError, all_problems, listing
from farina.records import Floats
from farina.tables.columns import Cells
from farina.tables.durations import time_unit
from farina.tables.names import find_name, find_typed_name, name_key, unit_in
from farina.tables.percentages import on_model_scale
from farina.tables.reading import Sheet
from farina.tables.samples import Column


class Training(NamedTuple):
    """What a stored model tells of the table that it was trained on."""

    inputs: list[Column]
    outputs: list[Column]
    ranges: list[tuple[float, float]] | None
    """The least and greatest value of each input, if they are known."""
    is_format_1: bool


def as_in_training(sheet: Sheet, training: Training) -> Sheet:
    """`sheet`, with its percentages and durations on the scales on which a model learned its inputs."""
    columns = dict(sheet.columns)
    for k, column in enumerate(training.inputs):
        cells = sheet.find(column.name)
        _check_identity(sheet, cells, column, training)
        if column.levels is None:
            cells = numbers_for(cells, column)
            if training.ranges and not cells.as_fractions:
                cells = on_model_scale(cells, column, training.ranges[k], is_format_1=training.is_format_1)
            columns[cells.name] = cells
    return replace(sheet, columns=columns)


def numbers_for(cells: Cells, column: Column) -> Cells:
    """`cells`, with any durations in the unit of the model's `column`."""
    cells = cells.as_numbers_in(column.unit)
    if cells.holds_durations and not cells.header_unit and time_unit(unit_in(column.name)):
        return replace(cells, unit=unit_in(column.name))  # which tells whether 2:30 has hours
    return cells


def _check_identity(sheet: Sheet, cells: Cells, column: Column, training: Training) -> None:
    """'mass' may stand for 'mass (wet)', but not if the model has a 'mass' too, or a 'mass (dry)'."""
    if find_name(column.name, [cells.name]):
        return
    for other in training.inputs + training.outputs:
        if other is not column and find_typed_name(other.name, [cells.name]):
            raise FarinaError(f"{sheet.source}: there is no column '{column.name}'. Give that name exactly.")


def given_values(sheet: Sheet, columns: list[Column], known_levels: list[list[int] | None] | None = None) -> Floats:
    """A matrix with a column for each of `columns`, and with categories as indices of their levels.

    Parameters
    ----------
    sheet
        The new table.
    columns
        What the model takes.
    known_levels
        For each column, the indices of the levels that the model was trained on; None for all. Any other level
        is an error.
    """
    values = np.empty((len(sheet.file_rows), len(columns)), order="F")
    problems = []
    for k, column in enumerate(columns):
        cells = sheet.find(column.name)
        if column.levels is None:
            cells = numbers_for(cells, column)
            _check_unit(sheet, cells, column.unit)
            values[:, k] = cells.values.numbers
            problems += sheet.problems([cells])
        else:
            known = known_levels[k] if known_levels else None
            values[:, k], unseen = _level_indices(sheet, cells, column.levels, known)
            problems += sheet.label_problems(cells) or unseen
    if problems:
        raise all_problems(sheet.source, problems)
    return values


def _check_unit(sheet: Sheet, cells: Cells, expected: str) -> None:
    found = cells.values.unit
    if cells.holds_durations and not (expected or cells.written_in or time_unit(cells.header_unit)):
        raise FarinaError(
            f"{sheet.source}: '{cells.name}' holds durations, but the model learned it as numbers without a unit. "
            f"Write them as those were, or add that unit to the header, as in '{cells.name} (min)'."
        )
    if found == "%" and "%" in expected and cells.shows_percent:
        return  # the sign in a cell agrees with any percentage, such as '% d.b.'
    if expected and found and _unit_key(expected) != _unit_key(found):
        raise FarinaError(f"{sheet.source}: '{cells.name}' is in {found}, but the model takes {expected}.")


def _unit_key(unit: str) -> str:
    """The same for °C, ºC and deg C; and for h and hours."""
    key = name_key(time_unit(unit) or unit.replace("º", "°"))
    return "".join(filter(str.isalnum, key)).removeprefix("deg")


def _level_indices(sheet: Sheet, cells: Cells, levels: list[str], known: list[int] | None) -> tuple[Floats, list[str]]:
    """Each row's index into `levels`, and a problem for each row whose level is not known."""
    index_of = {levels[index]: float(index) for index in known or range(len(levels))}
    labels = cells.labels(levels).texts
    indices = np.array([index_of.get(label, np.nan) for label in labels])
    problems = []
    for row in np.flatnonzero(np.isnan(indices)).tolist():
        if labels[row]:
            fault = f"the model has not seen the category '{labels[row]}'. It knows {listing(index_of)}."
            problems.append(sheet.describe(row, cells.name, fault))
    return indices, problems
