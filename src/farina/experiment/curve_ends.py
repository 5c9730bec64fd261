"""What looks odd among independent runs, but is usual on a curve: a late last reading, and a steep start."""

import numpy as np

from farina.experiment.odd_cells import OddCell, Oddness
from farina.records import Floats, Indices
from farina.tables.hints import suggests_time
from farina.tables.samples import Samples

TELLING_ROWS = 4  # at one time, from which a row can be judged by the others


def along_time(cells: list[OddCell], samples: Samples, rows: Indices, time: str | None) -> list[OddCell]:
    """Those of the `cells` among `rows` that remain odd. `time` is that of declared curves; else names must tell."""
    for column, values in zip(samples.encoding.given, samples.given.T, strict=True):
        times = values[rows]
        is_declared = column.name == time
        starts_at_zero = not column.levels and suggests_time(column.name, column.unit) and bool((times == 0).any())
        if cells and (is_declared or (starts_at_zero and _is_a_schedule(times))):
            cells = [cell for cell in cells if not _is_usual(cell, column.name, values[cell.position], times)]
    return cells


def _is_a_schedule(times: Floats) -> bool:
    """They rise down the table, or recur. A 0 among scattered durations is likelier a gap."""
    return bool((np.diff(times) >= 0).all() or np.median(np.unique(times, return_counts=True)[1]) > 1)


def _is_usual(cell: OddCell, name: str, time: float, times: Floats) -> bool:
    if cell.oddness is Oddness.MISSING_CODE:
        return False
    if cell.column == name:
        follows_its_curve = np.count_nonzero(times == time) > 1 or times[-1] == time
        return bool(follows_its_curve or not cell.set_aside)
    is_at_an_end = time in (np.nanmin(times), np.nanmax(times))
    can_be_judged = cell.set_aside and np.count_nonzero(times == time) >= TELLING_ROWS
    return cell.output is not None and is_at_an_end and not can_be_judged
