"""What looks odd among independent runs, but is usual on a curve: a late last reading, and a steep stretch."""

from dataclasses import dataclass

import numpy as np

from farina.experiment.odd_cells import OddCell, Oddness
from farina.records import Floats, Indices
from farina.tables.hints import suggests_time
from farina.tables.samples import Samples

TELLING_ROWS = 4  # at one time, from which a row can be judged by the others


@dataclass(frozen=True)
class _Schedule:
    samples: Samples
    rows: Indices
    place: int
    """Of the time, among the given columns."""

    @property
    def times(self) -> Floats:
        times: Floats = self.samples.given[self.rows, self.place]
        return times

    @property
    def is_evident(self) -> bool:
        """The times start at 0, and rise down the table or recur. A 0 among scattered durations is likelier a gap."""
        column = self.samples.encoding.given[self.place]
        if column.levels or not suggests_time(column.name, column.unit) or not (self.times == 0).any():
            return False
        return bool((np.diff(self.times) >= 0).all() or np.median(np.unique(self.times, return_counts=True)[1]) > 1)

    def _lies_between_neighbors(self, cell: OddCell, time: float) -> bool:
        """Between the readings before and after it, under the same conditions."""
        conditions = np.delete(self.samples.given, self.place, axis=1)
        values = self.samples.measured[self.rows, cell.output]
        is_on_curve = (conditions[self.rows] == conditions[cell.position]).all(axis=1) & ~np.isnan(values)
        times = self.times[is_on_curve]
        if not (times < time).any() or not (times > time).any():
            return False
        neighbors = values[is_on_curve][np.isin(times, [times[times < time].max(), times[times > time].min()])]
        return bool(neighbors.min() <= cell.value <= neighbors.max())

    def explains(self, cell: OddCell) -> bool:
        time = self.samples.given[cell.position, self.place]
        alike = np.count_nonzero(self.times == time)
        if cell.oddness is Oddness.MISSING_CODE:
            return False
        if cell.output is None:
            is_time = cell.column == self.samples.encoding.given[self.place].name
            return is_time and bool(alike > 1 or self.times[-1] == time or not cell.set_aside)
        if time in (np.nanmin(self.times), np.nanmax(self.times)):
            return not cell.set_aside or bool(alike < TELLING_ROWS)
        return self._lies_between_neighbors(cell, time)


def along_time(cells: list[OddCell], samples: Samples, rows: Indices, time: str | None) -> list[OddCell]:
    """Those of the `cells` among `rows` that remain odd. `time` is that of declared curves; else names must tell."""
    for place, column in enumerate(samples.encoding.given):
        schedule = _Schedule(samples, rows, place)
        if cells and (column.name == time or schedule.is_evident):
            cells = [cell for cell in cells if not schedule.explains(cell)]
    return cells
