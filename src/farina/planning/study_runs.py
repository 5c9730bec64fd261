"""The next runs of a study, from its table as it is. Nothing is trained."""

from dataclasses import dataclass, replace

import numpy as np

from farina.analysis.factors import Factors
from farina.analysis.goals import Goals
from farina.analysis.run_settings import RunSettings
from farina.errors import FarinaError
from farina.experiment.structure import Experiment, experiment_of
from farina.parallel import one_blas_thread
from farina.planning.batches import Batch, propose_batch
from farina.planning.next_runs import FAILED, goals_of, runs_in
from farina.planning.space import MAX_FACTORS, Space
from farina.records import Floats, Indices, Mask
from farina.study import Study
from farina.tables.grouping import identical_rows
from farina.tables.matching import given_values
from farina.tables.names import find_name
from farina.tables.reading import Sheet
from farina.tables.samples import Column, Table
from farina.tables.study_columns import StudyColumns
from farina.tables.validation import validate, without_rows


@dataclass(frozen=True, kw_only=True)
class StudyBatch:
    batch: Batch
    space: Space
    goals: Goals
    experiment: Experiment
    pending: int
    """Runs that are planned, and have no result."""
    failed: int


def allowing_failures(study: Study) -> Study:
    return study.model_copy(update={"missing_values": [*study.missing_values, FAILED]})


def _experiment(study: Study, sheet: Sheet) -> Experiment:
    """Validated as for a study without a model, since proposing runs takes fewer rows than judging a model does."""
    known = StudyColumns(study, sheet)
    aimed_at = known.find_all(list(study.goals))
    unmeasured = {name for name, cells in sheet.columns.items() if not any(cells.labels().texts)}
    outputs = [name for name in known.find_all(study.outputs) if name in aimed_at or name not in unmeasured]
    lenient = study.model_copy(update={"fit_model": False, "repeat": None, "outputs": outputs})
    return experiment_of(validate(lenient, sheet)[""], study)


def _with_all_levels(column: Column, study: Study, sheet: Sheet, known: StudyColumns) -> Column:
    """Also those that are only declared or planned so far."""
    if not column.levels:
        return column
    rules = {known.find(name): rule for name, rule in study.optimize.factors.items()}
    declared = rules[column.name].levels if column.name in rules else None
    levels = list(column.levels)
    levels += [level for level in declared or [] if not find_name(level, column.levels)]
    planned = sheet.find(column.name).labels(levels).texts
    return column.model_copy(update={"levels": list(dict.fromkeys([*levels, *filter(None, planned)]))})


def _informative_rows(sheet: Sheet, rows: Indices, space: Space, experiment: Experiment, goals: Goals) -> Mask:
    """Not those that lack a setting, or that are set aside. They are neither measured nor pending."""
    table = experiment.sound_problem.table
    has_result = np.count_nonzero(~np.isnan(table.matrix(goals.outputs)), axis=1) > 0
    set_aside = [table.rows[cell.position] for cell in experiment.screening.set_aside if not has_result[cell.position]]
    lacks_setting = np.isnan(given_values(sheet, space.columns)).any(axis=1)
    informative: Mask = ~np.isin(rows, set_aside) & ~lacks_setting
    return informative


def _in_rows_of(rows: Indices, table: Table, columns: list[Column]) -> Floats:
    """The validated table's values, with a gap in each of the data `rows` that it does not have."""
    values = np.full((len(rows), len(columns)), np.nan)
    _, in_sheet, in_table = np.intersect1d(rows, table.rows, return_indices=True)
    values[in_sheet] = table.matrix(columns)[in_table]
    return values


def _blocks(rows: Indices, table: Table, study: Study) -> Indices | None:
    """Lots shift their runs as blocks do, unless they are an input."""
    name = study.surface_block or study.group
    if name is None or table.column(name) in map(table.column, study.inputs):
        return None
    return identical_rows(_in_rows_of(rows, table, [table.column(name)]))


def propose_for_study(study: Study, sheet: Sheet, *, size: int, seed: int) -> StudyBatch:
    """Runs may lie within the ranges under `optimize`, or else within the measured ones.

    `sheet` is the study's table, read under `allowing_failures(study)`.
    """
    experiment = _experiment(study, sheet)
    sheet, rows = without_rows(sheet, study.exclude_rows)
    known = StudyColumns(study, sheet)
    samples = experiment.sound_samples
    if len(samples.encoding.given) > MAX_FACTORS:
        raise FarinaError(f"Runs can be proposed for up to {MAX_FACTORS} factors. Name fewer under 'inputs'.")
    try:
        columns = [_with_all_levels(column, study, sheet, known) for column in samples.encoding.given]
        factors = Factors.within(columns, samples.given, study.optimize, experiment.mixture, experiment.whole_numbers)
        settings = RunSettings.of(experiment.sound_problem).with_formulas(study, experiment.problem)
        goals = Goals.of(study.goals, samples.outputs, samples.measured, settings)
    except FarinaError as error:
        raise FarinaError(f"In the study's goals or optimize settings, {error}") from None
    space = Space(columns, factors, experiment.mixture)
    behind_goals = known.with_sources([output.name for output in goals.outputs])
    sources = [experiment.problem.table.column(name) for name in behind_goals if name in sheet.columns]
    informative = _informative_rows(sheet, rows, space, experiment, goals)
    sheet, rows = sheet.take(informative), rows[informative]
    table = experiment.sound_problem.table
    results = _in_rows_of(rows, table, goals.outputs)
    runs = replace(runs_in(sheet, space, sources), results=results, blocks=_blocks(rows, table, study))
    goals = goals_of(study.goals, goals.outputs, runs, settings.encoding)
    with one_blas_thread():
        batch = propose_batch(space, runs, goals, size=size, seed=seed)
    return StudyBatch(
        batch=batch,
        space=space,
        goals=goals,
        experiment=experiment,
        pending=int(np.sum(np.isnan(runs.results).all(axis=1) & ~runs.failed)),
        failed=int(runs.failed.sum()),
    )
