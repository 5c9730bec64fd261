"""What validation hands to every later stage: one table, the roles of its columns, and the samples that follow."""

from functools import cached_property

import numpy as np

from farina.errors import FarinaError
from farina.records import Floats, Record
from farina.study import Interpolation
from farina.tables.grouping import identical_rows
from farina.tables.samples import Column, Encoding, Interpolator, Samples, Table
from farina.tables.stacking import Stacking
from farina.tables.writing import Result

MIN_ROWS = 8
MIN_SETTINGS = 4
MAX_INTERPOLATED = 200_000


class RowCounts(Record):
    """What became of the table's rows."""

    read: int
    excluded: int = 0
    without_output: int = 0
    without_inputs: int = 0
    imputed: int = 0


class Problem(Result):
    """A validated table, with what to predict from what."""

    name: str = ""
    """Of this part of a repeated study."""
    table: Table
    encoding: Encoding
    outputs: list[Column]
    group: str | None = None
    """The column whose groups are held out whole."""
    integers: list[str] = []
    """The inputs that the study declares to be whole numbers."""
    interpolation: Interpolation | None = None
    counts: RowCounts
    reading_notes: list[str] = []
    """What the reader assumed about the file."""
    stacking: Stacking | None = None
    """Of all data rows, if the file is wide."""

    def wide_column(self, position: int, column: str) -> str | None:
        """In a wide file, the column in which a cell of `table` stands."""
        return self.stacking.file_column(int(self.table.rows[position]) - 1, column) if self.stacking else None

    @cached_property
    def samples(self) -> Samples:
        """Grouped only where rows have identical inputs; `experiment` finds what else belongs together."""
        return Samples(
            encoding=self.encoding,
            outputs=self.outputs,
            given=self.table.matrix(self.encoding.given),
            measured=self.table.matrix(self.outputs),
            groups=identical_rows(self.table.matrix(self.encoding.inputs)),
            interpolator=self._interpolator(self.interpolation) if self.interpolation else None,
        )

    def with_table(self, table: Table, outputs: list[Column]) -> "Problem":
        """Built anew, because a copy would keep the cached samples."""
        fields = {name: getattr(self, name) for name in Problem.model_fields}
        return Problem.model_validate(fields | {"table": table, "outputs": outputs})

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


def check_enough_rows(samples: Samples, batches: Floats | None = None, pending: int = 0) -> None:
    """One setting in two `batches` counts as two. Runs that are `pending` allow a first look at fewer rows."""
    runs = samples.groups if batches is None else identical_rows(np.column_stack([samples.groups, batches]))
    for k, output in enumerate(samples.outputs):
        rows = samples.with_output(k, samples.all_rows)
        settings = np.count_nonzero(np.bincount(runs[rows]))
        is_under_way = pending > 0 and len(samples.given) + pending >= MIN_ROWS and not output.levels
        if settings >= MIN_SETTINGS and (len(rows) >= MIN_ROWS or is_under_way):
            continue
        needed = f"{MIN_SETTINGS} settings" if is_under_way else f"{MIN_ROWS} rows at {MIN_SETTINGS}"
        raise FarinaError(
            f"too few rows. '{output.name}' is measured in {len(rows)} samples, at {settings} distinct"
            f" settings; a model that can be checked needs at least {needed}."
        )
