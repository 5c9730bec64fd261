"""Which rows form each curve, and under which conditions."""

from dataclasses import dataclass

import numpy as np

from farina.errors import FarinaError
from farina.experiment.series import is_constant_along, points_per_curve
from farina.kinetics.conditions import Thermometer, find_temperature, thermometer
from farina.records import Floats, Indices
from farina.study import Curves
from farina.tables import limits
from farina.tables.dates import DATE_UNIT
from farina.tables.grouping import identical_rows
from farina.tables.hints import time_unit_of
from farina.tables.names import unit_in
from farina.tables.problem import Problem
from farina.tables.samples import Column, Table

MAX_CURVES = 400
LEAST_TIMES = 3
LEAST_SHARE_OF_TIMES = 0.6  # that a run of rows must have, to be a curve of its own


def _listed_one_after_another(times: Floats) -> Indices:
    """A number for each run of rising times, if those are whole curves; else zeros."""
    runs = np.cumsum(np.diff(times, prepend=times[0]) < 0, dtype=np.intp)
    counts = points_per_curve(runs, times)
    are_curves = counts.min() > LEAST_TIMES and counts.min() >= LEAST_SHARE_OF_TIMES * counts.max()
    return runs if are_curves else np.zeros_like(runs)


@dataclass(frozen=True)
class Curve:
    name: str
    setting: int
    rows: Indices
    times: Floats


@dataclass(frozen=True)
class Layout:
    time: Column
    conditions: list[Column]
    settings: Floats
    """A line for each combination of the conditions that was tested."""
    curves: list[Curve]
    temperature: int | None
    """Its place among the conditions."""
    scale: Thermometer | None

    @property
    def time_unit(self) -> str:
        return time_unit_of(self.time)


def _conditions(problem: Problem, settings: Curves, time: Column, followed: list[Column]) -> list[Column]:
    table = problem.table
    named = [table.column(name) for name in (*(settings.conditions or []), settings.temperature, *settings.at) if name]
    if settings.conditions is None:
        times = table[time.name]
        one_curve = np.zeros(len(times), np.intp)
        inputs = [column for column in problem.encoding.inputs if column != time and column not in followed]
        named = [column for column in inputs if is_constant_along(table[column.name], times, one_curve)] + named
    conditions = list({column.name: column for column in named}.values())
    if clash := [column.name for column in (time, *followed) if column in conditions]:
        raise FarinaError(f"'{clash[0]}' changes along the curves, so it cannot be one of their conditions.")
    return conditions


def _name(columns: list[Column], values: Floats, run: int | None) -> str:
    parts = [f"{column.name} {column.text(value)}" for column, value in zip(columns, values, strict=True)]
    if run is not None:
        parts.append(f"run {run + 1}")
    return ", ".join(parts) or "all rows"


def _rows_of_curves(table: Table, labels: list[Column], times: Floats) -> list[tuple[str, Indices]]:
    """By their labels, in rising order."""
    keys = np.column_stack([np.zeros(len(times)), *(table[column.name] for column in labels)])
    complete = np.flatnonzero(~np.isnan(keys).any(axis=1) & ~np.isnan(times))
    distinct, owners = np.unique(keys[complete], axis=0, return_inverse=True)
    limits.refuse_above(MAX_CURVES, len(distinct), "curves", "Name only what is constant along a curve as a condition.")
    curves = []
    for k, key in enumerate(distinct):
        rows = complete[owners == k]
        runs = _listed_one_after_another(times[rows])
        for run in range(runs.max() + 1):
            curves.append((_name(labels, key[1:], run if runs.any() else None), rows[runs == run]))
    limits.refuse_above(MAX_CURVES, len(curves), "curves", "Analyze a part of them at a time.")
    return curves


def _with_shared_start(curves: list[tuple[str, Indices]], times: Floats) -> list[tuple[str, Indices]]:
    """A fresh sample that was measured once, under a label of its own, begins every curve that has no start."""
    start = min(times[rows].min() for _, rows in curves)
    fresh = np.concatenate([rows if times[rows].max() == start else rows[:0] for _, rows in curves])
    followed = [(name, rows) for name, rows in curves if times[rows].max() > start]
    return [(name, np.append(fresh, rows) if times[rows].min() > start else rows) for name, rows in followed]


def _check_times(table: Table, time: Column) -> None:
    if time.levels:
        raise FarinaError(f"'{time.name}' holds categories, where times are needed. Type them as numbers.")
    if len(negative := np.flatnonzero(table[time.name] < 0)):
        raise FarinaError(f"row {table.file_rows[negative[0]]}, column '{time.name}': a time cannot be below 0.")


def lay_out(problem: Problem, settings: Curves, followed: list[Column], group: str | None) -> Layout:
    """Rows are one curve if they share their conditions and their replicate, unless their times start again."""
    table = problem.table
    time = table.column(settings.time)
    _check_times(table, time)
    times = table[time.name]
    conditions = _conditions(problem, settings, time, followed)
    batches = [
        column for column in map(table.column, filter(None, [settings.replicate or group])) if column not in conditions
    ]
    found = _with_shared_start(_rows_of_curves(table, conditions + batches, times), times)
    if not found or np.median([len(np.unique(times[rows])) for _, rows in found]) < LEAST_TIMES:
        apart = " and ".join(f"'{column.name}'" for column in conditions + batches)
        advice = f" Rows count as one curve if they share {apart}; name only what is constant along one." * bool(apart)
        raise FarinaError(f"the curves have fewer than {LEAST_TIMES} different values of '{time.name}'.{advice}")

    last_rows = [rows[-1] for _, rows in found]
    values = np.column_stack([np.empty((len(found), 0)), *(table[column.name][last_rows] for column in conditions)])
    owners = identical_rows(values)
    are_dates = time.unit == DATE_UNIT
    curves = [
        Curve(name, int(setting), rows, times[rows] - (times[rows].min() if are_dates else 0))
        for (name, rows), setting in zip(found, owners, strict=True)
    ]
    temperature = table.column(settings.temperature) if settings.temperature else find_temperature(conditions)
    place = conditions.index(temperature) if temperature else None
    scale = thermometer(temperature, values[:, place]) if temperature else None
    if place is not None and scale and not (conditions[place].unit or unit_in(conditions[place].name)):
        conditions[place] = conditions[place].model_copy(update={"unit": scale.unit})
    return Layout(
        time=time.model_copy(update={"name": "time", "unit": "days"}) if are_dates else time,
        conditions=conditions,
        settings=values[np.unique(owners, return_index=True)[1]],
        curves=curves,
        temperature=place,
        scale=scale,
    )
