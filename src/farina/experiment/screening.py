"""What some rows say of themselves: their odd cells, and the bounds of their outputs. Each fold has its own."""

import numpy as np

from farina.experiment.odd_cells import OddCell, odd_inputs, odd_outputs
from farina.experiment.possible import with_bounds
from farina.records import Indices, Record
from farina.study import Detection
from farina.tables.samples import Column, Samples


class Screening(Record):
    odd_cells: list[OddCell]
    outputs: list[Column]
    """With their bounds."""

    @property
    def set_aside(self) -> list[OddCell]:
        return [cell for cell in self.odd_cells if cell.set_aside]

    def applied_to(self, samples: Samples) -> Samples:
        """With the bounds, and with no measurement where a cell of the row is set aside."""
        measured = samples.measured.copy() if self.set_aside else samples.measured
        for cell in self.set_aside:
            measured[cell.position, slice(None) if cell.output is None else cell.output] = np.nan
        return samples.with_outputs(self.outputs, measured)

    def usable(self, samples: Samples, rows: Indices) -> Indices:
        """Those of `rows` that still have a measurement."""
        return rows.compress(~np.isnan(self.applied_to(samples).measured[rows]).all(axis=1))


class Screener(Record):
    detect: Detection
    kept: list[int] = []
    """The positions of the rows that the study keeps, whatever they hold."""

    def _as_the_study_wants(self, cells: list[OddCell]) -> list[OddCell]:
        def is_kept(cell: OddCell) -> bool:
            return not self.detect.odd_cells or cell.position in self.kept

        return [cell.model_copy(update={"set_aside": False}) if is_kept(cell) else cell for cell in cells]

    def screen(self, samples: Samples, rows: Indices) -> Screening:
        """Only `rows` are looked at."""
        found = Screening(odd_cells=self._as_the_study_wants(odd_inputs(samples, rows)), outputs=samples.outputs)
        in_outputs = self._as_the_study_wants(odd_outputs(samples, found.usable(samples, rows)))
        cells = sorted(found.odd_cells + in_outputs, key=lambda cell: cell.position)
        found = Screening(odd_cells=cells, outputs=samples.outputs)
        if not self.detect.bounds:
            return found
        measured = found.applied_to(samples).measured[rows]
        return Screening(odd_cells=cells, outputs=list(map(with_bounds, samples.outputs, measured.T)))
