"""Confirmation runs from a sheet or a file: a row for each replicate, under the headings of the study's table."""

from pathlib import Path

import numpy as np

from farina.analysis.confirmation import ConfirmationRun
from farina.errors import FarinaError, all_problems, listing
from farina.records import Floats, Mask
from farina.study import Study
from farina.tables.matching import Training, as_in_training, given_values
from farina.tables.names import find_name
from farina.tables.problem import Problem
from farina.tables.reading import Sheet, read_sheet
from farina.tables.samples import Column


def read_confirmations(study: Study, whole: Problem, folder: Path = Path()) -> Sheet | None:
    """The study's `confirmation_table`, if it has one. `whole` is its own table, and `folder` holds studies/."""
    if study.confirmation_file is None:
        return None
    try:
        sheet = read_sheet(folder / study.confirmation_file, study.confirmation_reading)
    except FarinaError as error:
        raise FarinaError(
            f"The confirmation runs cannot be read. {error} For these runs, the sheet is named by --confirmation-sheet,"
            " and the study's 'confirmation_table' takes every setting for reading."
        ) from None
    if study.repeat and study.repeat.by:
        _check_each_has_a_part(sheet, whole, study.repeat.by)
    return sheet


def _measured_outputs(sheet: Sheet, problem: Problem) -> dict[int, Column]:
    """By their places."""
    numeric = {k: output for k, output in enumerate(problem.outputs) if not output.levels}
    found = {k: output for k, output in numeric.items() if find_name(output.name, list(sheet.columns))}
    if not found:
        raise FarinaError(
            f"{sheet.source}: there is no column for a numeric output of the study. Head the measurements as in its"
            f" table: {listing([output.name for output in problem.outputs])}."
        )
    return found


def _values(sheet: Sheet, columns: list[Column], problem: Problem) -> Floats:
    """In the units and on the scales of the study's table."""
    known = problem.table.matrix(columns)
    ranges = list(zip(np.nanmin(known, axis=0), np.nanmax(known, axis=0), strict=True))
    others = [output for output in problem.outputs if output not in columns]
    return given_values(as_in_training(sheet, Training(columns, others, ranges, is_format_1=False)), columns)


def _in_this_part(sheet: Sheet, problem: Problem, by: str) -> Mask:
    column = problem.table.column(by)
    if column.levels:
        return np.isin(sheet.find(column.name).labels(column.levels).texts, column.levels)
    return np.isin(given_values(sheet, [column])[:, 0], problem.table[by])


def _check_each_has_a_part(sheet: Sheet, whole: Problem, by: str) -> None:
    fault = "no part of the repeated study has this value."
    strays = np.flatnonzero(~_in_this_part(sheet, whole, by))
    if len(strays):
        raise all_problems(sheet.source, [sheet.describe(row, by, fault) for row in strays.tolist()])


def _refuse_gaps(sheet: Sheet, columns: list[Column], gaps: Mask) -> None:
    fault = "this cell is empty, but a confirmation run needs its whole setting. Fill it in."
    if problems := [sheet.describe(row, columns[k].name, fault) for row, k in np.argwhere(gaps).tolist()]:
        raise all_problems(sheet.source, problems)


def _refuse_training_rows(sheet: Sheet, values: Floats, trained: Floats) -> None:
    """One row may equal a run of the design by chance, but not all of them."""
    given = {row.tobytes() for row in np.nan_to_num(values, nan=np.inf)}
    if all(row.tobytes() in given for row in np.nan_to_num(trained, nan=np.inf)):
        raise FarinaError(
            f"{sheet.source}: it holds the rows that the model is made from, which cannot confirm it. Name a sheet or"
            " a file with the later runs alone."
        )


def runs_in(sheet: Sheet, problem: Problem, *, by: str | None = None) -> list[ConfirmationRun]:
    """Rows with one setting are the replicates of one run. Other columns, and rows without a result, are passed over.

    Parameters
    ----------
    sheet
        With a column for each input, and for each output that was measured.
    problem
        The study's table, or one part of it.
    by
        The column by which the study is repeated. A part takes the rows of its own level.
    """
    if by:
        sheet = sheet.take(_in_this_part(sheet, problem, by))
    if not len(sheet.file_rows):
        return []
    inputs = problem.encoding.given
    outputs = _measured_outputs(sheet, problem)
    columns = [*inputs, *outputs.values()]
    values = _values(sheet, columns, problem)
    _refuse_training_rows(sheet, values, problem.table.matrix(columns))
    settings, measured = np.hsplit(values, [len(inputs)])
    has_result = np.count_nonzero(~np.isnan(measured), axis=1) > 0
    if not has_result.any():
        raise FarinaError(f"{sheet.source}: no row has a measured {listing([c.name for c in outputs.values()])} yet.")
    _refuse_gaps(sheet, inputs, np.isnan(settings) & has_result[:, None])

    rows_by_setting: dict[tuple[float, ...], list[int]] = {}
    for row in np.flatnonzero(has_result).tolist():
        rows_by_setting.setdefault(tuple(settings[row]), []).append(row)
    runs = []
    for setting, rows in rows_by_setting.items():
        replicates = {k: own[~np.isnan(own)].tolist() for k, own in zip(outputs, measured[rows].T, strict=True)}
        runs.append(
            ConfirmationRun(setting=np.array(setting), measured={k: own for k, own in replicates.items() if own})
        )
    return runs
