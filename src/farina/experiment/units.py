"""What the user would call one sample, batch or curve. It is held out whole."""

from dataclasses import replace
from enum import StrEnum

import numpy as np

from farina.errors import FarinaError
from farina.experiment.replicates import near_replicates
from farina.experiment.series import (
    LEAST_CURVES,
    Series,
    can_be_held_out,
    likeliest_series,
    series_along,
    shaped_like_series,
)
from farina.records import Floats, Indices, Positions, Record
from farina.study import Detection
from farina.tables.grouping import identical_rows
from farina.tables.names import resolve
from farina.tables.samples import Samples

LEAST_GROUPS = 3
RECURRING_SHARE = 0.1  # of the rows, whose setting another group must have for settings to count as recurring


class UnitKind(StrEnum):
    SETTINGS = "settings"
    """Only rows with identical inputs belong together."""
    REPLICATES = "replicates"
    SERIES = "series"
    GROUPS = "groups"


class Units(Record):
    kind: UnitKind
    column: str | None = None
    """The time of a series, or the column of the groups."""
    of_row: Positions
    settings: Positions | None = None
    """Each row's setting, where settings recur in other units. Holding out a unit then tests no new setting."""
    rests_on_outputs: bool = False
    """Whether the outputs had a say. Each split then finds the units of its training rows again."""
    lone_curves_along: str | None = None
    """The time of curves that cannot be held out, because each is the only one of its category."""

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    def attached_to(self, samples: Samples) -> Samples:
        time = self.column if self.kind is UnitKind.SERIES else self.lone_curves_along
        return replace(samples, groups=self.of_row, settings=self.settings, series_time=time)


def _recurring(settings: Indices, units: Indices) -> Indices | None:
    pairs = np.unique(identical_rows(np.column_stack([settings, units]).astype(float)), return_index=True)[1]
    units_per_setting = np.bincount(settings[pairs])
    return settings if np.mean(units_per_setting[settings] > 1) >= RECURRING_SHARE else None


def units_of_groups(samples: Samples, column: str, labels: Floats) -> Units:
    """Groups are never chained together through the settings that they share."""
    groups = identical_rows(labels[:, None])
    if groups.max() + 1 < LEAST_GROUPS:
        raise FarinaError(
            f"'{column}' has {groups.max() + 1} group(s). Holding one out and choosing a model on the others takes at"
            f" least {LEAST_GROUPS}. Use it as an input instead."
        )
    return Units(kind=UnitKind.GROUPS, column=column, of_row=groups, settings=_recurring(samples.groups, groups))


def _units_of_series(samples: Samples, series: Series) -> Units:
    return Units(
        kind=UnitKind.SERIES,
        column=samples.encoding.given[series.time].name,
        of_row=series.curves,
        settings=_recurring(series.settings, series.curves),
    )


def declared_series(samples: Samples, time: str) -> Units:
    names = [column.name for column in samples.encoding.given]
    place = names.index(resolve(time, names, "input for 'series' called"))
    if samples.encoding.given[place].levels:
        raise FarinaError(f"series: '{time}' holds categories, where times are needed.")
    series = series_along(samples, place)
    if series.curves.max() + 1 < LEAST_CURVES or series.points < 2:
        raise FarinaError(
            f"series: the rows do not form {LEAST_CURVES} or more curves along '{time}'."
            " Name the curves' column as 'group'."
        )
    return _units_of_series(samples, series)


def units_of_curves(samples: Samples, time: str) -> Units | None:
    """Of a study that fits equations along the input `time`. Its curves are held out where they can be."""
    names = [column.name for column in samples.encoding.given]
    if time not in names or samples.encoding.given[names.index(time)].levels:
        return None
    series = series_along(samples, names.index(time))
    if series.points > 1 and can_be_held_out(samples, series):
        return _units_of_series(samples, series)
    return Units(kind=UnitKind.SETTINGS, of_row=samples.groups, lone_curves_along=time)


def _mirror_classes(samples: Samples, units: Indices) -> bool:
    """The rows of one variety lie together too. Held out whole, it could never be recognized."""
    for k, output in enumerate(samples.outputs):
        if output.levels:
            rows = samples.with_output(k, samples.all_rows)
            pairs = np.unique(np.column_stack([samples.measured[rows, k], units[rows]]), axis=0)
            if len(rows) and np.median(np.unique(pairs[:, 0], return_counts=True)[1]) < 2:
                return True
    return False


def find_units(samples: Samples, detect: Detection) -> Units:
    """The units of a table that names no groups. In `samples`, only identical rows are grouped."""
    shapes = shaped_like_series(samples) if detect.series else []
    candidates = [shape for shape in shapes if shape.can_be_held_out]
    rests_on_outputs = any(not candidate.is_certain for candidate in candidates)
    units = Units(kind=UnitKind.SETTINGS, of_row=samples.groups)
    if series := likeliest_series(samples, candidates):
        units = _units_of_series(samples, series)
    elif detect.replicates and (replicates := near_replicates(samples.x, samples.encoding.numeric)) is not None:
        rests_on_outputs |= any(output.levels for output in samples.outputs)
        if not _mirror_classes(samples, replicates):
            units = Units(kind=UnitKind.REPLICATES, of_row=replicates)
    elif lone := [shape for shape in shapes if shape.is_certain]:
        time = samples.encoding.given[lone[0].series.time]
        units = units.model_copy(update={"lone_curves_along": time.name})
    return units.model_copy(update={"rests_on_outputs": rests_on_outputs})
