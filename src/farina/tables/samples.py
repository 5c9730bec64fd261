"""A validated table in numbers, and its encoding for models. NumPy only, since every job loads it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from farina.errors import FarinaError
from farina.records import Floats, Indices, Mask, PackedMatrix, Positions, Record
from farina.study import Curves
from farina.tables.names import resolve, shows_unit
from farina.tables.numerals import format_number


class Column(Record):
    """A category is stored as the index of its level; models see it one-hot."""

    name: str
    unit: str = ""
    levels: list[str] | None = None
    low: float | None = None
    high: float | None = None

    @property
    def unit_beside_name(self) -> str:
        """The unit, unless the name says it already."""
        return "" if not self.unit or shows_unit(self.name, self.unit) else self.unit

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit_beside_name else self.name

    @property
    def width(self) -> int:
        return 1 if self.levels is None else len(self.levels)

    def bounded(self, predictions: Floats) -> Floats:
        """Within the column's bounds. Probabilities of classes are left as they are."""
        return predictions if self.levels else np.clip(predictions, self.low, self.high)

    def show(self, value: float) -> float | str:
        if self.levels is None:
            return float(value)
        return "" if np.isnan(value) else self.levels[int(value)]

    def text(self, value: float) -> str:
        shown = self.show(value)
        return shown if isinstance(shown, str) else format_number(shown)


def spans(columns: list[Column]) -> list[slice]:
    """Where each column lies in a one-hot matrix."""
    ends = np.cumsum([column.width for column in columns]).tolist()
    return [slice(end - column.width, end) for column, end in zip(columns, ends, strict=True)]


def one_hot(column: Column, values: Floats) -> Floats:
    if column.levels is None:
        return values[:, None]
    if values.dtype == object:  # the symbols with which exports trace a model
        return np.array([[value.equals(k) for k in range(column.width)] for value in values])
    return np.where(np.isnan(values)[:, None], np.nan, values[:, None] == np.arange(column.width))


class Encoding(Record):
    """From the columns that a user gives to the features that a model sees."""

    given: list[Column]
    derived: dict[str, str] = {}
    inputs: list[Column]

    def columns(self, values: Floats) -> dict[str, Floats]:
        columns = {column.name: values[:, k] for k, column in enumerate(self.given)}
        for name, formula in self.derived.items():
            from farina.tables.deriving import evaluate

            result = evaluate(formula, columns)
            columns[name] = result if result.dtype == object else np.where(np.isfinite(result), result, np.nan)
        return columns

    def features(self, values: Floats) -> Floats:
        if self.inputs == self.given and all(column.levels is None for column in self.given):
            return values
        columns = self.columns(values)
        return np.hstack([one_hot(column, columns[column.name]) for column in self.inputs])

    @property
    def feature_names(self) -> list[str]:
        names = []
        for column in self.inputs:
            if column.levels is None:
                names.append(column.name)
            else:
                names += [f"{column.name} = {level}" for level in column.levels]
        return names

    @cached_property
    def sources(self) -> Indices:
        """The index of the input behind each feature."""
        return np.repeat(np.arange(len(self.inputs)), [column.width for column in self.inputs])

    @cached_property
    def numeric(self) -> Mask:
        """Which features are numbers, and not the levels of a category."""
        return np.array([column.levels is None for column in self.inputs])[self.sources]


class Table(Record):
    """Every column that a study uses."""

    columns: list[Column]
    values: PackedMatrix
    rows: Positions
    """Each row's number among the file's data rows, from 1."""
    file_rows: Positions
    """Each row's number as a spreadsheet shows it."""

    @staticmethod
    def of(columns: list[Column], values: Floats, file_rows: Indices | None = None) -> "Table":
        rows = np.arange(1, len(values) + 1)
        return Table(columns=columns, values=values, rows=rows, file_rows=rows if file_rows is None else file_rows)

    def with_values(self, values: Floats, columns: list[Column] | None = None) -> "Table":
        return Table(columns=columns or self.columns, values=values, rows=self.rows, file_rows=self.file_rows)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column.name: k for k, column in enumerate(self.columns)}

    def index(self, name: str) -> int:
        return self._positions[name if name in self._positions else resolve(name, list(self._positions))]

    def column(self, name: str) -> Column:
        return self.columns[self.index(name)]

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self.index(name)]

    def matrix(self, columns: list[Column]) -> Floats:
        """Without a copy where the columns stand together, as inputs usually do."""
        places = [self.index(column.name) for column in columns]
        together = places == list(range(places[0], places[0] + len(places)))
        return self.values[:, places[0] : places[-1] + 1] if together else self.values[:, places]

    def numbers(self, name: str) -> Floats:
        if self.column(name).levels is not None:
            raise FarinaError(f"'{name}' holds categories, where numbers are needed.")
        return self[name]

    def levels(self, name: str) -> list[tuple[str, Mask]]:
        """Each value of a column, with the rows that have it."""
        values = self[name]
        return [(self.column(name).text(value), values == value) for value in np.unique(values[~np.isnan(values)])]

    def take(self, rows: Mask) -> "Table":
        if rows.all():
            return self
        return Table(
            columns=self.columns, values=self.values[rows], rows=self.rows[rows], file_rows=self.file_rows[rows]
        )


@dataclass(frozen=True, eq=False)
class Interpolator:
    """Makes extra rows between the measured times of each series."""

    series: Indices
    """Each row's series."""
    time: int
    """The time's place among the given columns."""
    step: float

    def rows_between(self, rows: Indices, values: Floats) -> Floats:
        """`values` has a line for each of `rows`, and begins with the given columns."""
        added = [values[:0]]
        timed = ~np.isnan(values[:, self.time])
        for series in np.unique(self.series[rows]):
            members = values[(self.series[rows] == series) & timed]
            times, which = np.unique(members[:, self.time], return_inverse=True)
            if len(times) < 2:
                continue
            means = np.array([members[which == k].mean(axis=0) for k in range(len(times))])
            grid = np.arange(np.ceil(times[0] / self.step), times[-1] / self.step) * self.step
            grid = grid[~np.isclose(grid[:, None], times).any(axis=1)]
            added.append(np.column_stack([np.interp(grid, times, column) for column in means.T]))
        return np.vstack(added)


@dataclass(frozen=True, eq=False)
class Samples:
    """The rows of one modelling problem. Missing values are NaN."""

    encoding: Encoding
    outputs: list[Column]
    given: Floats
    measured: Floats
    groups: Indices
    """Rows with one number never straddle a split."""
    interpolator: Interpolator | None = None
    settings: Indices | None = None
    """Each row's setting, where settings recur in other groups."""
    order: Floats | None = None
    """Each row's time, where later rows are to be predicted from earlier ones."""
    declared_curves: Curves | None = None
    series_time: str | None = None
    """The column along which the groups are curves."""

    @property
    def curves(self) -> Curves | None:
        """What is known of the curves, if the rows are any."""
        return self.declared_curves or (Curves(time=self.series_time) if self.series_time else None)

    def with_outputs(self, outputs: list[Column], measured: Floats) -> "Samples":
        """The features are shared, not computed again."""
        changed = replace(self, outputs=outputs, measured=measured)
        vars(changed)["x"] = self.x
        return changed

    def by_setting(self) -> "Samples":
        """Grouped by setting, so that what is held out is a new setting and not a new group."""
        return self if self.settings is None else replace(self, groups=self.settings, settings=None, order=None)

    @cached_property
    def x(self) -> Floats:
        """The features."""
        return self.encoding.features(self.given)

    @cached_property
    def y(self) -> Floats:
        """The outputs, with classes one-hot."""
        return np.hstack([one_hot(column, self.measured[:, k]) for k, column in enumerate(self.outputs)])

    @cached_property
    def places(self) -> list[slice]:
        """Where each output lies in `y`."""
        return spans(self.outputs)

    @property
    def all_rows(self) -> Indices:
        return np.arange(len(self.given))

    def with_output(self, output: int, rows: Indices) -> Indices:
        """Those of `rows` in which an output was measured."""
        return rows.compress(~np.isnan(self.measured[rows, output]))

    def count_groups(self, rows: Indices) -> int:
        return len(np.unique(self.groups[rows]))

    def training(self, rows: Indices) -> tuple[Floats, Floats]:
        """Features and targets of `rows`, followed by any rows interpolated between them alone."""
        if self.interpolator is None:
            return self.x[rows], self.y[rows]
        extra = self.interpolator.rows_between(rows, np.hstack([self.given[rows], self.y[rows]]))
        given, targets = np.hsplit(extra, [self.given.shape[1]])
        is_category = [column.levels is not None for column in self.encoding.given]
        given[:, is_category] = np.round(given[:, is_category])
        x = np.vstack([self.x[rows], self.encoding.features(given)])
        return x, np.vstack([self.y[rows], targets])
