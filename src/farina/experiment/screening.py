"""What some rows say of themselves: odd cells, the outputs' bounds, and units. Each fold has its own."""

import numpy as np

from farina.experiment.odd_cells import OddCell, odd_inputs, odd_outputs
from farina.experiment.possible import with_bounds
from farina.experiment.schedules import along_time
from farina.experiment.units import Units
from farina.records import Indices, Record
from farina.study import Detection
from farina.tables.samples import Column, Samples


class Screening(Record):
    odd_cells: list[OddCell]
    outputs: list[Column]
    """With their bounds."""
    units: Units | None = None
    """Where these rows alone show other units than the whole table does."""

    @property
    def set_aside(self) -> list[OddCell]:
        return [cell for cell in self.odd_cells if cell.set_aside]

    def applied_to(self, samples: Samples) -> Samples:
        """With the bounds and units, and with no measurement where a cell of the row is set aside."""
        measured = samples.measured.copy() if self.set_aside else samples.measured
        for cell in self.set_aside:
            measured[cell.position, slice(None) if cell.output is None else cell.output] = np.nan
        screened = samples.with_outputs(self.outputs, measured)
        return self.units.attached_to(screened) if self.units else screened

    def usable(self, samples: Samples, rows: Indices) -> Indices:
        """Those of `rows` that still have a measurement."""
        return rows.compress(~np.isnan(self.applied_to(samples).measured[rows]).all(axis=1))

    def inside_region(self, rows: Indices) -> Indices:
        """Those of `rows` that mark out where the model has data."""
        inside = rows.compress(~np.isin(rows, [cell.position for cell in self.odd_cells if cell.outside_region]))
        return inside if 2 * len(inside) > len(rows) else rows


class Screener(Record):
    detect: Detection
    kept: list[int] = []
    """The positions of the rows that the study keeps, whatever they hold."""
    time: str | None = None
    """Of declared curves."""

    def _as_the_study_wants(self, cells: list[OddCell]) -> list[OddCell]:
        def is_kept(cell: OddCell) -> bool:
            return not self.detect.odd_cells or cell.position in self.kept

        as_any_other = {"set_aside": False, "outside_region": False}
        return [cell.model_copy(update=as_any_other) if is_kept(cell) else cell for cell in cells]

    def screen(self, samples: Samples, rows: Indices) -> Screening:
        """Only `rows` are looked at."""
        in_inputs = along_time(odd_inputs(samples, rows), samples, rows, self.time)
        found = Screening(odd_cells=self._as_the_study_wants(in_inputs), outputs=samples.outputs)
        usable = found.usable(samples, rows)
        in_outputs = self._as_the_study_wants(along_time(odd_outputs(samples, usable), samples, usable, self.time))
        # An output that does not fit a stray input is no finding of its own.
        strays = {cell.position for cell in found.odd_cells}
        in_outputs = [c for c in in_outputs if c.position not in strays or c.set_aside]
        cells = sorted(found.odd_cells + in_outputs, key=lambda cell: cell.position)
        found = Screening(odd_cells=cells, outputs=samples.outputs)
        if not self.detect.bounds:
            return found
        measured = found.applied_to(samples).measured[rows]
        return Screening(odd_cells=cells, outputs=list(map(with_bounds, samples.outputs, measured.T)))
