"""What validation hands to every later stage: one table, the roles of its columns, and the samples that follow."""

from functools import cached_property

import numpy as np

from farina.errors import FarinaError
from farina.records import Record
from farina.study import Interpolation
from farina.tables.grouping import identical_rows, joined_groups
from farina.tables.samples import Column, Encoding, Interpolator, Samples, Table
from farina.tables.writing import Result

MIN_ROWS = 8
MIN_SETTINGS = 4
MAX_INTERPOLATED = 200_000


class RowCounts(Record):
    """What became of the table's rows."""

    read: int
    without_output: int
    without_inputs: int
    imputed: int


class Problem(Result):
    """A validated table, with what to predict from what."""

    name: str = ""
    """Of this part of a repeated study."""
    table: Table
    encoding: Encoding
    outputs: list[Column]
    group: str | None = None
    interpolation: Interpolation | None = None
    counts: RowCounts
    reading_notes: list[str] = []
    """What the reader assumed about the file."""

    @cached_property
    def samples(self) -> Samples:
        labels = self.table[self.group] if self.group else None
        return Samples(
            encoding=self.encoding,
            outputs=self.outputs,
            given=self.table.matrix(self.encoding.given),
            measured=self.table.matrix(self.outputs),
            groups=joined_groups(self.table.matrix(self.encoding.inputs), labels),
            interpolator=self._interpolator(self.interpolation) if self.interpolation else None,
        )

    def _interpolator(self, settings: Interpolation) -> Interpolator:
        time = self.table.column(settings.along)
        if time not in self.encoding.given or time.levels or any(output.levels for output in self.outputs):
            raise FarinaError("interpolate: 'along' must be a numeric input, and the outputs must be numbers.")
        categories = [column.name for column in self.encoding.given if column.levels]
        labels = [self.table[name] for name in [*settings.within, *categories]]
        series = identical_rows(np.column_stack([np.zeros(len(self.table.rows)), *labels]))
        duration = np.nanmax(self.table[time.name]) - np.nanmin(self.table[time.name])
        if (series.max() + 1) * duration / settings.step > MAX_INTERPOLATED:
            raise FarinaError(f"interpolate: this would add over {MAX_INTERPOLATED:,} rows. Use a larger step.")
        return Interpolator(series, self.encoding.given.index(time), settings.step)


def check_enough_rows(samples: Samples) -> None:
    for k, output in enumerate(samples.outputs):
        rows = samples.with_output(k, samples.all_rows)
        settings = np.count_nonzero(np.bincount(samples.groups[rows]))
        if len(rows) < MIN_ROWS or settings < MIN_SETTINGS:
            raise FarinaError(
                f"too few rows. '{output.name}' is measured in {len(rows)} samples, at {settings} distinct"
                f" settings or groups; a model that can be checked needs at least {MIN_ROWS} rows at {MIN_SETTINGS}."
            )
