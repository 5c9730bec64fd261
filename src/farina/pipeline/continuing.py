"""A study's table with further runs below it, in the table's own layout."""

from itertools import count
from pathlib import Path

import numpy as np

from farina.exports.run_sheet import RunSheet
from farina.planning.study_runs import StudyBatch
from farina.study import Study
from farina.tables.columns import Cells
from farina.tables.grid import PlainColumns, Row
from farina.tables.layout import find_header
from farina.tables.names import name_key
from farina.tables.numerals import Cell, Percentage, format_number, parse_numeral
from farina.tables.reading import Sheet
from farina.tables.sources import WORKBOOKS, open_grid
from farina.tables.study_columns import StudyColumns

NewRows = dict[str, Row]
"""The new runs' cells, by the name of each of the table's columns."""

_RUN_ORDER = ("run", "run order", "run number")
_KEPT_SEPARATORS = (",", ";", "\t", "|")


def _counts_runs(cells: Cells) -> bool:
    if cells.kind != "number" or np.isnan(cells.values.numbers).all():
        return False
    numbers = cells.values.numbers
    return name_key(cells.name) in _RUN_ORDER or np.array_equal(numbers, np.arange(1, len(numbers) + 1))


def _next_number(cells: Cells) -> float:
    return float(np.nanmax(cells.values.numbers) + 1)


def _new_block(cells: Cells) -> Cell:
    if cells.kind == "number" and not cells.values.faults:
        return _next_number(cells)
    taken = set(map(name_key, cells.labels().texts)) - {""}
    return next(label for k in count(len(taken) + 1) if (label := f"block {k}") not in taken)


def _as_cell(shown: float | str, cells: Cells) -> Cell:
    if isinstance(shown, float):
        return Percentage(shown, stored=shown) if cells.shows_percent else shown
    numeral = parse_numeral(shown)
    return numeral.point if numeral and format_number(numeral.point) == shown else shown


def new_rows(study: Study, sheet: Sheet, proposed: StudyBatch) -> NewRows:
    """The settings, the runs' numbers and a new block. Every other cell is empty."""
    known = StudyColumns(study, sheet)
    size = len(proposed.batch.settings)
    used = known.with_sources(study.used_columns)
    rows: NewRows = {name: [""] * size for name in sheet.columns}
    for name, cells in sheet.columns.items():
        if name not in used and _counts_runs(cells):
            rows[name] = [_next_number(cells) + k for k in range(size)]
        elif study.surface_block and name == known.find(study.surface_block):
            rows[name] = [_new_block(cells)] * size
    for column, values in zip(proposed.space.columns, proposed.batch.settings.T, strict=True):
        rows[column.name] = [_as_cell(column.show(value), sheet.columns[column.name]) for value in values]
    return rows


def _result_names(study: Study, sheet: Sheet) -> list[str]:
    known = StudyColumns(study, sheet)
    return known.with_sources(study.outputs)


def sheet_of_new_rows(study: Study, sheet: Sheet, rows: NewRows) -> bytes:
    """A workbook with nothing but the new runs."""
    results = _result_names(study, sheet)
    header: Row = list(rows)
    body = [list(cells) for cells in zip(*rows.values(), strict=True)]
    places = [k for k, name in enumerate(rows) if name in results]
    return RunSheet(rows=[header, *body], result_columns=places).workbook()


def _can_stand_in(table: Path, study: Study, sheet: Sheet, rows: NewRows) -> bool:
    """Whether a file with this one table would serve the study as its present file does."""
    if study.range or study.sheet or study.wide or study.confirmation_file == study.table:
        return False
    if table.suffix.lower() in WORKBOOKS - {".xlsx"}:
        return False
    filled = [sheet.columns[name] for name, cells in rows.items() if isinstance(cells[0], float)]
    return not any(cells.holds_durations or cells.kind == "date" for cells in filled)


def continued_table(table: Path, study: Study, sheet: Sheet, rows: NewRows) -> bytes | None:
    """The file `table` with `rows` below its last run; None if the study could not read that in its place.

    Every row keeps its number, to which `exclude_rows` and `keep_rows` refer.
    """
    grid = open_grid(table, study)
    if not _can_stand_in(table, study, sheet, rows) or grid.separator not in (None, *_KEPT_SEPARATORS):
        return None
    header = find_header(grid.head)
    width = len(header.names)
    above = [(row + [""] * width)[:width] for row in grid.head[: header.first_data_row]]
    body = grid.body(header.first_data_row, PlainColumns()).iloc[:, :width]
    body = body.reindex(range(header.first_data_row, sheet.file_rows[-1])).fillna("")
    empty: Row = [""] * len(next(iter(rows.values())))
    added = zip(*(rows.get(name, empty) for name in header.names), strict=True)
    results = _result_names(study, sheet)
    run_sheet = RunSheet(
        rows=[*above, *body.to_numpy().tolist(), *map(list, added)],
        first_data_row=header.first_data_row,
        result_columns=[k for k, name in enumerate(header.names) if name in results],
    )
    if grid.separator is None:
        return run_sheet.workbook()
    file_mark = next(iter(sheet.columns.values())).file_mark
    return run_sheet.text(
        separator=grid.separator,
        mark=study.decimal or file_mark or ("comma" if grid.separator == ";" else "point"),
        encoding=study.encoding or "utf-8-sig",
    )
