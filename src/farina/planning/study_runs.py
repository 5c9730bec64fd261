"""The next runs of a study, from its table as it is. Nothing is trained."""

from dataclasses import dataclass, replace

import numpy as np

from farina.analysis.factors import Factors
from farina.analysis.goals import Goals
from farina.errors import FarinaError
from farina.experiment.structure import Experiment, experiment_of
from farina.parallel import one_blas_thread
from farina.planning.batches import Batch, Runs, propose_batch
from farina.planning.next_runs import FAILED, goals_of, runs_in
from farina.planning.space import MAX_FACTORS, Space
from farina.study import Study
from farina.tables.matching import given_values
from farina.tables.names import find_name
from farina.tables.reading import Sheet
from farina.tables.samples import Column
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


def _sound_runs(sheet: Sheet, space: Space, experiment: Experiment, goals: Goals, sources: list[Column]) -> Runs:
    """`sources` are the sheet's columns behind the goals. A row that is set aside is neither measured nor pending."""
    problem = experiment.sound_problem
    measured = problem.table.matrix(goals.outputs)
    is_sound = ~np.isnan(measured).all(axis=1)
    odd_rows = {experiment.file_row(cell) for cell in experiment.screening.set_aside}
    lost = odd_rows - set(problem.table.file_rows[is_sound].tolist())
    incomplete = sheet.file_rows[np.isnan(given_values(sheet, space.columns)).any(axis=1)]
    sheet, _ = without_rows(sheet, [*lost, *incomplete.tolist()])
    results = np.full((len(sheet.file_rows), len(goals.outputs)), np.nan)
    results[np.isin(sheet.file_rows, problem.table.file_rows)] = measured[
        np.isin(problem.table.file_rows, sheet.file_rows)
    ]
    return replace(runs_in(sheet, space, sources), results=results)


def propose_for_study(study: Study, sheet: Sheet, *, size: int, seed: int) -> StudyBatch:
    """Runs may lie within the ranges under `optimize`, or else within the measured ones.

    `sheet` is the study's table, read under `allowing_failures(study)`.
    """
    experiment = _experiment(study, sheet)
    sheet, _ = without_rows(sheet, study.exclude_rows)
    known = StudyColumns(study, sheet)
    samples = experiment.sound_samples
    if len(samples.encoding.given) > MAX_FACTORS:
        raise FarinaError(f"Runs can be proposed for up to {MAX_FACTORS} factors. Name fewer under 'inputs'.")
    try:
        columns = [_with_all_levels(column, study, sheet, known) for column in samples.encoding.given]
        factors = Factors.within(columns, samples.given, study.optimize, experiment.mixture, experiment.whole_numbers)
        goals = Goals.of(study.goals, samples.outputs, samples.measured)
    except FarinaError as error:
        raise FarinaError(f"In the study's goals or optimize settings, {error}") from None
    space = Space(columns, factors, experiment.mixture)
    behind_goals = known.with_sources([output.name for output in goals.outputs])
    sources = [experiment.problem.table.column(name) for name in behind_goals if name in sheet.columns]
    runs = _sound_runs(sheet, space, experiment, goals, sources)
    goals = goals_of(study.goals, goals.outputs, runs)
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
