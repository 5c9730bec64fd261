"""Finding a model's columns in a new table."""

import numpy as np

from farina.errors import FarinaError, all_problems, listing
from farina.records import Floats
from farina.tables.names import name_key
from farina.tables.reading import Sheet
from farina.tables.samples import Column


def given_values(sheet: Sheet, columns: list[Column], known_levels: list[list[int] | None] | None = None) -> Floats:
    """A matrix with categories as indices of their levels. A level outside `known_levels` is an error."""
    values, problems = np.empty((len(sheet.file_rows), len(columns)), order="F"), []
    for k, column in enumerate(columns):
        cells = sheet.find(column.name)
        if column.levels is None:
            values[:, k] = cells.values.numbers
            problems += sheet.problems([cells])
            if column.unit and cells.values.unit and _unit_key(column.unit) != _unit_key(cells.values.unit):
                raise FarinaError(
                    f"{sheet.source}: '{cells.name}' is in {cells.values.unit}, but the model takes {column.unit}."
                )
            continue
        codes = {column.levels[code]: float(code) for code in (known_levels and known_levels[k]) or range(column.width)}
        labels = cells.labels(column.levels)[0]
        values[:, k] = [codes.get(label, np.nan) for label in labels]
        problems += [
            sheet.describe(
                row, cells.name, f"the model has not seen the category '{labels[row]}'. It knows {listing(codes)}."
            )
            for row in np.flatnonzero(np.isnan(values[:, k])).tolist()
            if labels[row]
        ]
    if problems:
        raise all_problems(sheet.source, problems)
    return values


def _unit_key(unit: str) -> str:
    return "".join(filter(str.isalnum, name_key(unit.replace("º", "°")))).removeprefix("deg")
