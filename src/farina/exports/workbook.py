"""A model as a workbook of live formulas, with a row per sample.

From left to right, a row holds the inputs, the results, an empty cell, the inputs as numbers, and the working.
Columns that the sheet 'Model' has no room for continue on further sheets.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from farina.exports.languages import EXCEL, Listing, write_out
from farina.exports.tracing import InputColumn, Program
from farina.records import Floats

SHEET_COLUMNS = 16_000
FORMULA_BUDGET = 400_000  # characters of formulas in all rows together
MIN_SAMPLES = 3
MAX_SAMPLES = 100

_CELL_OVERHEAD = 40  # characters that a cell costs besides its formula
_COLUMN_WIDTH = 18  # characters, for inputs and results
_ENTRY_COLOR = "#FFF6CC"
_FIXED_DATE = datetime(2000, 1, 1)  # a real date would change the bytes
_ROW = "§"  # stands for the row's number in a formula
_GUIDE = [
    "On the sheet 'Model', type a sample's inputs into the yellow cells; the results follow in the same row.",
    "For more samples, copy a whole row downwards, on every sheet that holds working columns.",
    "The working columns hold the scaling and the weights. Do not change them, or the sheet 'Levels'.",
    "#N/A means that an input is empty, is not a number, or is a category that the model has not seen.",
]


class _Layout:
    """Where each group of columns starts, counted through all sheets."""

    def __init__(self, program: Program, names_sheets: bool) -> None:
        self.results = len(program.inputs)
        self.gap = self.results + len(program.results)
        self.numbers = self.gap + 1
        self.working = self.numbers + len(program.inputs)
        self._names_sheets = names_sheets
        accepted = [_accepted_levels(source) for source in program.inputs]
        shown = [result.levels or [] for result in program.results]
        self.levels = {column: levels for column, levels in enumerate(accepted + shown) if levels}
        self._places_of_levels = {column: place for place, column in enumerate(self.levels)}

    def cell(self, column: int) -> str:
        """How a formula refers to `column` in its own row."""
        sheet, place = divmod(column, SHEET_COLUMNS)
        cell = xl_col_to_name(place) + _ROW
        return f"{_sheet_name(sheet)}!{cell}" if self._names_sheets else cell

    def levels_range(self, column: int) -> str:
        """Where the sheet 'Levels' lists the texts that `column` can hold."""
        letters = xl_col_to_name(self._places_of_levels[column])
        return f"Levels!${letters}$1:${letters}${len(self.levels[column])}"


@dataclass(frozen=True)
class _FormulaColumn:
    position: int
    heading: str
    formula: str
    values: Sequence[str | float]


def excel_workbook(program: Program, examples: Floats, simulated: bool) -> bytes:
    """The content of model.xlsx.

    Parameters
    ----------
    program
        The traced model.
    examples
        Settings for the first rows. A large model takes fewer of them.
    simulated
        Whether the guide says that the model was fitted to simulated data.
    """
    layout = _Layout(program, names_sheets=False)
    listing = _spelled(program, layout)
    if layout.working + len(listing.assignments) > SHEET_COLUMNS:
        layout = _Layout(program, names_sheets=True)
        listing = _spelled(program, layout)
    examples = examples[: _affordable_samples(listing)]
    columns = _formula_columns(program, listing, layout, examples)

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"created": _FIXED_DATE})
        heading = book.add_format({"bold": True, "text_wrap": True})
        entry = book.add_format({"bg_color": _ENTRY_COLOR})
        sheet_count = columns[-1].position // SHEET_COLUMNS + 1
        sheets = [book.add_worksheet(_sheet_name(index)) for index in range(sheet_count)]
        _write_levels(book.add_worksheet("Levels"), layout)
        _write_guide(book.add_worksheet("Guide"), layout, simulated)
        sheets[0].freeze_panes(1, 0)
        sheets[0].set_column(0, min(layout.gap, SHEET_COLUMNS) - 1, _COLUMN_WIDTH)
        _write_inputs(sheets[0], program, examples, heading, entry)
        for column in columns:
            _write_formulas(sheets, column, heading)
    return file.getvalue()


def _spelled(program: Program, layout: _Layout) -> Listing:
    numbers = [layout.cell(layout.numbers + k) for k in range(len(program.inputs))]
    return write_out(program, EXCEL, numbers, lambda k: layout.cell(layout.working + k))


def _sheet_name(index: int) -> str:
    return f"Working{index}" if index else "Model"


def _affordable_samples(listing: Listing) -> int:
    row_size = 1 + sum(len(assignment.expression) + _CELL_OVERHEAD for assignment in listing.assignments)
    return min(max(FORMULA_BUDGET // row_size, MIN_SAMPLES), MAX_SAMPLES)


def _write_inputs(sheet: Worksheet, program: Program, examples: Floats, heading: Format, entry: Format) -> None:
    """Users' text goes through `write_string`, since `write` would take =1+1 for a formula."""
    for k, source in enumerate(program.inputs):
        sheet.write_string(0, k, source.column.name, heading)
        for row, value in enumerate(examples[:, k], 1):
            if source.column.levels:
                sheet.write_string(row, k, source.column.show(value), entry)
            else:
                sheet.write_number(row, k, source.column.show(value), entry)


def _write_formulas(sheets: Sequence[Worksheet], column: _FormulaColumn, heading: Format) -> None:
    """Each formula's value is stored too, for viewers that do not calculate."""
    index, place = divmod(column.position, SHEET_COLUMNS)
    sheet = sheets[index]
    sheet.write_string(0, place, column.heading, heading)
    for row, value in enumerate(column.values, 1):
        formula = column.formula.replace(_ROW, str(row + 1))  # XlsxWriter counts rows from 0, and formulas from 1
        sheet.write_formula(row, place, formula, value=value)


def _formula_columns(program: Program, listing: Listing, layout: _Layout, examples: Floats) -> list[_FormulaColumn]:
    values = program.evaluate(examples)
    columns = []
    for k, (result, cell) in enumerate(zip(program.results, listing.results, strict=True)):
        position = layout.results + k
        formula = cell
        shown = values[result.symbol].tolist()
        if result.levels:
            formula = f"INDEX({layout.levels_range(position)},{cell}+1)"
            shown = [result.levels[int(code)] for code in shown]
        columns.append(_FormulaColumn(position, result.name, formula, shown))
    for k, source in enumerate(program.inputs):
        formula = _as_number(k, layout)
        columns.append(_FormulaColumn(layout.numbers + k, f"working x{k + 1}", formula, values[source.symbol].tolist()))
    for k, assignment in enumerate(listing.assignments):
        formula = assignment.expression.replace(" ", "")
        columns.append(_FormulaColumn(layout.working + k, f"v{k + 1}", formula, values[assignment.symbol].tolist()))
    return columns


def _as_number(column: int, layout: _Layout) -> str:
    """The formula for an input's value or the index of its level, and for #N/A if it has neither."""
    cell = layout.cell(column)
    if column not in layout.levels:
        return f"IF(ISNUMBER({cell}),{cell},NA())"
    listed = layout.levels_range(column)
    # EXACT, because MATCH would take * and ? in a label for wildcards.
    found = f'SUMPRODUCT(EXACT({listed},{cell}&"")*ROW({listed}))'
    return f"IF({found}=0,NA(),{found}-1)"


def _write_levels(sheet: Worksheet, layout: _Layout) -> None:
    """A column for each input and result that has levels. A level's row gives its index."""
    for k, levels in enumerate(layout.levels.values()):
        for row, level in enumerate(levels):
            sheet.write_string(row, k, level)


def _accepted_levels(source: InputColumn) -> list[str]:
    trained = source.codes or {}
    return [level if level in trained else "(not trained on)" for level in source.column.levels or []]


def _write_guide(sheet: Worksheet, layout: _Layout, simulated: bool) -> None:
    lines = _GUIDE
    if layout.gap > SHEET_COLUMNS:
        lines = [*lines, "Results that the sheet 'Model' has no room for continue on the next sheets."]
    if simulated:
        lines = ["This model was fitted to simulated data.", *lines]
    for row, line in enumerate(lines):
        sheet.write_string(row, 0, line)
