"""The runs of an experiment. Pieces of one batch, measured at one setting, are one run and no replicates."""

from dataclasses import dataclass

import numpy as np

from farina.experiment.units import UnitKind, Units
from farina.records import Floats, Indices, Mask
from farina.tables.grouping import identical_rows
from farina.tables.samples import Column, Table


@dataclass(frozen=True)
class Runs:
    of_row: Indices
    """Each row's run. Runs are numbered as they first appear."""
    rows: Indices
    """Each row's number among the file's data rows."""
    file_rows: Indices
    units: Indices | None = None
    """Each run's unit, if some units hold several runs."""

    @staticmethod
    def of(table: Table, used: Mask, factors: list[Column], units: Units | None) -> "Runs":
        """Of the `used` rows. Without `units`, or where they are only settings, each row is a run."""
        rows = table.rows[used]
        file_rows = table.file_rows[used]
        if units is None or units.kind is UnitKind.SETTINGS:
            return Runs(np.arange(len(rows)), rows, file_rows)
        if units.kind is UnitKind.REPLICATES:  # their numbers differ only by the error of measuring them
            factors = [column for column in factors if column.levels]
        labels = units.of_row[used].astype(float)
        of_row = identical_rows(np.column_stack([labels, *(table[column.name][used] for column in factors)]))
        first = np.unique(of_row, return_index=True)[1]
        of_run = identical_rows(labels[first, None])
        return Runs(of_row, rows, file_rows, of_run if of_run.max() + 1 < len(of_run) else None)

    @property
    def first(self) -> Indices:
        """The place of each run's first row."""
        return np.unique(self.of_row, return_index=True)[1]

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.of_row)

    @property
    def are_means(self) -> bool:
        return len(self.sizes) < len(self.of_row)

    def means(self, values: Floats) -> Floats:
        """A line for each run, from a line for each row. Equal values keep their bits, so that levels stay levels."""
        if not self.are_means:
            return values
        first = values[self.first]
        return first + means_by(self.of_row, values - first[self.of_row])


def means_by(labels: Indices, values: Floats) -> Floats:
    """The mean of the lines of `values` that have each label, from 0 upwards."""
    sums = np.zeros((labels.max() + 1, *values.shape[1:]))
    np.add.at(sums, labels, values)
    means: Floats = (sums.T / np.bincount(labels)).T
    return means
