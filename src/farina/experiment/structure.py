"""The one reading of how a table's rows came about, which every later stage uses."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from farina.experiment.aliasing import Confounding, separable_terms
from farina.experiment.mixtures import FoundMixture, declared_mixture, find_mixture
from farina.experiment.odd_cells import OddCell, Oddness
from farina.experiment.possible import counts_something
from farina.experiment.screening import Screener, Screening
from farina.experiment.terms import Design
from farina.experiment.units import LEAST_GROUPS, Units, declared_series, find_units, units_of_curves, units_of_groups
from farina.records import Indices
from farina.study import Curves, Detection, Mixture, Study
from farina.tables.problem import Problem
from farina.tables.samples import Samples
from farina.tables.writing import Result, ResultTable

MOST_DESIGN_INPUTS = 15
MOST_DESIGN_LEVELS = 7
MOST_DESIGN_SETTINGS = 200


class Experiment(Result):
    """A validated table, with what was found about it."""

    problem: Problem
    units: Units
    order: str | None = None
    """The column in whose order later rows are predicted from earlier ones."""
    curves: Curves | None = None
    """Of a study that declares them."""
    screener: Screener
    screening: Screening
    """Of all rows. It says what is named, described and judged; each split decides for itself what trains."""
    mixture: FoundMixture | None = None
    whole_numbers: list[str] = []
    confounding: Confounding | None = None
    """Of a designed experiment."""

    @property
    def odd_cells(self) -> list[OddCell]:
        return self.screening.odd_cells

    def _structured(self, problem: Problem) -> Samples:
        order = problem.table.numbers(self.order) if self.order else None
        return replace(self.units.attached_to(problem.samples), order=order, declared_curves=self.curves)

    @cached_property
    def samples(self) -> Samples:
        """Every row as it was read, with its unit."""
        return self._structured(self.problem)

    @cached_property
    def sound_problem(self) -> Problem:
        """With the outputs' bounds, and with gaps in place of what is set aside. Rows keep their positions."""
        return _without_odd_cells(self.problem, self.screening)

    @cached_property
    def sound_samples(self) -> Samples:
        return self._structured(self.sound_problem)

    def screening_of(self, rows: Indices) -> Screening:
        """What `rows` alone say, whatever the other rows' outputs are."""
        samples = self.problem.samples
        if len(rows) == len(samples.given):
            return self.screening
        screening = self.screener.screen(samples, rows)
        if not self.units.rests_on_outputs:
            return screening
        measured = np.full_like(samples.measured, np.nan)
        measured[rows] = screening.applied_to(samples).measured[rows]
        units = find_units(samples.with_outputs(samples.outputs, measured), self.screener.detect)
        if np.array_equal(units.of_row, self.units.of_row):
            return screening
        return screening.model_copy(update={"units": units})

    def file_row(self, cell: OddCell) -> int:
        return int(self.problem.table.file_rows[cell.position])

    def tables(self) -> dict[str, ResultTable]:
        header = ["row", "column", "value", "reason", "set_aside", "spreadsheet_row", "expected"]
        rows = [
            (
                int(self.problem.table.rows[c.position]),
                c.column,
                c.value,
                c.oddness,
                c.set_aside,
                self.file_row(c),
                c.expected,
            )
            for c in self.odd_cells
        ]
        return {"odd_rows": ResultTable(header, rows)}


def _without_odd_cells(problem: Problem, screening: Screening) -> Problem:
    table = problem.table
    if screening.set_aside:
        values = table.values.copy()
        modelled = [*problem.encoding.given, *problem.encoding.inputs, *problem.outputs]
        for cell in screening.set_aside:
            names = [column.name for column in modelled] if cell.output is None else [cell.column]
            values[cell.position, list(map(table.index, names))] = np.nan
        table = table.with_values(values)
    return problem.with_table(table, screening.outputs)


def _kept_positions(problem: Problem, keep_rows: list[int]) -> list[int]:
    positions: list[int] = np.flatnonzero(np.isin(problem.table.file_rows, keep_rows)).tolist()
    return positions


def _units(problem: Problem, sound: Problem, group: str | None, series: str | None, screener: Screener) -> Units:
    samples = problem.samples
    if group:
        return units_of_groups(samples, problem.table.column(group).name, problem.table[group])
    if series:
        return declared_series(samples, series)
    detect = screener.detect
    if screener.time and detect.series and (units := units_of_curves(samples, screener.time)):
        return units
    # An odd output would hide the curves, but a row with an odd input still has its place among them.
    return find_units(samples.with_outputs(samples.outputs, sound.samples.measured), detect)


def _folds_are_lots(problem: Problem, column: str) -> bool:
    """Whether withholding the twins of a fold's rows would leave it next to nothing to train on."""
    settings = problem.samples.groups
    shares = [
        np.mean(~np.isin(settings[~held], settings[held])) for _, held in problem.table.levels(column) if not held.all()
    ]
    return len(shares) >= LEAST_GROUPS and bool(min(shares) < 0.25)


def _off_total(mixture: FoundMixture, samples: Samples) -> list[OddCell]:
    sums = samples.given[:, mixture.places].sum(axis=1)
    name = " + ".join(mixture.components)
    return [
        OddCell(
            position=row,
            column=name,
            output=None,
            value=sums[row],
            oddness=Oddness.OFF_TOTAL,
            set_aside=False,
            expected=mixture.total,
        )
        for row in mixture.misses(samples.given).tolist()
    ]


def _confounding(problem: Problem, mixture: FoundMixture | None) -> Confounding | None:
    inputs = problem.encoding.inputs
    if len(inputs) > MOST_DESIGN_INPUTS:
        return None
    values = problem.table.matrix(inputs)
    values = values[~np.isnan(values).any(axis=1)]
    if not len(values) or any(len(np.unique(column)) > MOST_DESIGN_LEVELS for column in values.T):
        return None
    if len(np.unique(values, axis=0)) > MOST_DESIGN_SETTINGS:
        return None
    return separable_terms(Design.of(inputs, values, mixture), spare_rows=0).confounding


def read_experiment(
    problem: Problem,
    *,
    detect: Detection | None = None,
    series: str | None = None,
    mixture: Mixture | None = None,
    keep_rows: list[int] | None = None,
    folds: str | None = None,
    order: str | None = None,
    curves: Curves | None = None,
) -> Experiment:
    """Find out how the rows came about.

    Parameters
    ----------
    problem
        The validated table. Its `group`, if it has one, gives the units.
    detect
        Which findings to look for; by default, all.
    series
        The time along which the rows are declared to form curves.
    mixture
        A declared mixture, which the rows must meet.
    keep_rows
        Rows of the spreadsheet that are never set aside.
    folds, order
        The study's column of folds, or the column that puts its rows in order.
    curves
        The study's, if it fits equations over time.
    """
    detect = detect or Detection()
    if curves:
        curves = curves.for_learning.model_copy(update={"time": problem.table.column(curves.time).name})
    kept = _kept_positions(problem, keep_rows or [])
    screener = Screener(detect=detect, kept=kept, time=curves.time if curves else None)
    screening = screener.screen(problem.samples, problem.samples.all_rows)
    sound = _without_odd_cells(problem, screening)
    columns = problem.encoding.given
    given = sound.samples.given

    found_mixture = None
    if mixture:
        found_mixture = declared_mixture(mixture, columns, given, problem.table.file_rows)
    elif detect.mixture and (found_mixture := find_mixture(columns, given)):
        cells = sorted(screening.odd_cells + _off_total(found_mixture, sound.samples), key=lambda cell: cell.position)
        screening = screening.model_copy(update={"odd_cells": cells})

    group = problem.group
    if folds and not group and _folds_are_lots(problem, folds):
        group = folds
    whole_numbers = [
        column.name
        for column, values in zip(columns, given.T, strict=True)
        if column.name in problem.integers or (detect.whole_numbers and counts_something(column, values))
    ]
    return Experiment(
        problem=problem,
        units=_units(problem, sound, group, series, screener),
        order=order,
        curves=curves,
        screener=screener,
        screening=screening,
        mixture=found_mixture,
        whole_numbers=whole_numbers,
        confounding=_confounding(sound, found_mixture),
    )


def experiment_of(problem: Problem, study: Study) -> Experiment:
    """`read_experiment`, with the settings of `study`."""
    return read_experiment(
        problem,
        detect=study.detection,
        series=study.series,
        mixture=study.mixture,
        keep_rows=study.keep_rows,
        folds=study.fold_column,
        order=study.order_column,
        curves=study.curves,
    )
