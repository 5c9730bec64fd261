"""The columns that tell one curve from another, where no one has named them."""

from dataclasses import dataclass

import numpy as np

from farina.experiment.role_columns import Candidate
from farina.experiment.series import is_constant_along
from farina.records import Indices
from farina.tables import role_names
from farina.tables.grouping import identical_rows
from farina.tables.reading import Sheet

MOST_COLUMNS = 60
_NAMES_CURVES = (
    *(role_names.REPLICATE, role_names.LOT, role_names.TRIAL),
    *(role_names.SAMPLE, role_names.BLOCK, role_names.IDENTIFIER),
)


@dataclass(frozen=True)
class CurveColumns:
    conditions: list[str]
    group: str | None
    """Tells the replicate curves of one setting apart."""


def _candidate(sheet: Sheet, name: str) -> Candidate:
    cells = sheet.find(name)
    return Candidate(cells, cells.kind == "category" or bool(cells.values.faults), np.arange(len(sheet.file_rows)))


def find_curve_columns(sheet: Sheet, *, time: str, named: list[str], others: list[str]) -> CurveColumns:
    """Those that part the rows of the `named` conditions into further whole curves. `others` have another role.

    Names of conditions are tried first and names of batches last, so that a batch's number does not take the place
    of the temperature that goes with it.
    """
    times = sheet.find(time).values.numbers
    taken = {sheet.find(name).name for name in (time, *named, *others)}
    free = [_candidate(sheet, name) for name in list(sheet.columns)[:MOST_COLUMNS] if name not in taken]
    free.sort(key=lambda column: (column.is_named(*_NAMES_CURVES), not column.is_quantity))
    is_timed = ~np.isnan(times)
    if not is_timed.any():
        return CurveColumns([], None)
    later = is_timed & (times > times[is_timed].min())
    labels = [np.zeros(len(times)), *(_candidate(sheet, name).values for name in named)]
    curves: Indices = identical_rows(np.column_stack(labels))
    conditions: list[str] = []
    group = None
    for column in free:
        parted = identical_rows(np.column_stack([curves, column.values]))
        parts_them = len(np.unique(parted[later])) > len(np.unique(curves[later]))
        if not parts_them or column.is_named(role_names.SPREAD) or not is_constant_along(column.values, times, curves):
            continue
        # Without a condition, 'sample' names the treatments themselves.
        names_treatments = column.is_label and column.is_named(role_names.SAMPLE) and not (named or conditions)
        if names_treatments or not column.is_named(*_NAMES_CURVES):
            conditions.append(column.name)
        elif group is None:
            group = column.name
        else:
            continue
        curves = parted
    return CurveColumns(conditions, group)
