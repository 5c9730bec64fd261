"""Finding a model's columns in a new table."""

import numpy as np

from farina.errors import FarinaError, all_problems, listing
from farina.records import Floats
from farina.tables.columns import Cells
from farina.tables.names import name_key
from farina.tables.reading import Sheet
from farina.tables.samples import Column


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
            _check_unit(sheet, cells, column.unit)
            values[:, k] = cells.values.numbers
            problems += sheet.problems([cells])
        else:
            known = known_levels[k] if known_levels else None
            values[:, k], unseen = _level_indices(sheet, cells, column.levels, known)
            problems += unseen
    if problems:
        raise all_problems(sheet.source, problems)
    return values


def _check_unit(sheet: Sheet, cells: Cells, expected: str) -> None:
    found = cells.values.unit
    if expected and found and _unit_key(expected) != _unit_key(found):
        raise FarinaError(f"{sheet.source}: '{cells.name}' is in {found}, but the model takes {expected}.")


def _unit_key(unit: str) -> str:
    """The same for °C, ºC and deg C."""
    key = name_key(unit.replace("º", "°"))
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
