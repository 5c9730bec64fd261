"""What validation hands to every later job: one table with its roles, and the samples that follow from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from farina.errors import FarinaError
from farina.records import Positions, Record
from farina.study import Study
from farina.tables.samples import Column, Encoding, Samples, Table
from farina.tables.splitting import Splits, identical_rows, joined_groups, split_samples

MIN_ROWS, MIN_SETTINGS = 8, 4
MAX_INTERPOLATED = 200_000


class Roles(Record):
    """A problem without its numbers."""

    name: str = ""
    """Of this part of a repeated study."""
    encoding: Encoding
    outputs: list[Column]
    columns: list[Column]
    rows: Positions
    notes: list[str]


@dataclass(frozen=True)
class Problem:
    study: Study
    roles: Roles
    table: Table

    @cached_property
    def samples(self) -> Samples:
        table, encoding, interpolation = self.table, self.roles.encoding, self.study.interpolate
        given, inputs, measured = map(table.matrix, (encoding.given, encoding.inputs, self.roles.outputs))
        groups = joined_groups(inputs, table[self.study.group] if self.study.group else None)
        series = None
        if interpolation:
            time = table.column(interpolation.along)
            if time not in encoding.given or time.levels or any(column.levels for column in self.roles.outputs):
                raise FarinaError("interpolate: 'along' must be a numeric input, and the outputs must be numbers.")
            labels = [column.name for column in encoding.given if column.levels]
            ids = identical_rows(
                np.column_stack([np.zeros(len(given)), *(table[name] for name in [*interpolation.within, *labels])])
            )
            times = table[time.name]
            if (ids.max() + 1) * (np.nanmax(times) - np.nanmin(times)) / interpolation.step > MAX_INTERPOLATED:
                raise FarinaError(f"interpolate: this would add over {MAX_INTERPOLATED:,} rows. Use a larger step.")
            series = (ids, encoding.given.index(time), interpolation.step)
        return Samples(encoding, self.roles.outputs, given, measured, groups, series)

    def split(self) -> Splits:
        settings = self.study.split
        if isinstance(settings.folds, str):
            labels = [label for label, _ in self.table.levels(settings.folds)]
            return split_samples(self.samples, settings, self.study.seed, self.table[settings.folds], labels)
        order = self.table.numbers(settings.order_by) if settings.order_by else None
        return split_samples(self.samples, settings, self.study.seed, order)


def check_enough_rows(samples: Samples) -> None:
    for k, output in enumerate(samples.outputs):
        measured = ~np.isnan(samples.measured[:, k])
        settings = np.count_nonzero(np.bincount(samples.groups[measured]))
        if measured.sum() < MIN_ROWS or settings < MIN_SETTINGS:
            raise FarinaError(
                f"too few rows. '{output.name}' is measured in {measured.sum()} samples, at {settings} distinct"
                f" settings or groups; a model that can be checked needs at least {MIN_ROWS} rows at {MIN_SETTINGS}."
            )
