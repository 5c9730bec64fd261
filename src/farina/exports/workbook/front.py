"""The sheet on which the workbook opens: yellow inputs and their results, set up for printing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from textwrap import wrap

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from farina.exports.tracing import ComputedColumn, Program
from farina.exports.workbook.formulas import ROW, FormulaColumn, Formulas, model_place
from farina.records import Floats

DIGITS = 4  # shown of a result

# Widths are in characters.
_NARROWEST = 9
_WIDEST = 40
_WIDEST_WITH_LEVEL_HEADINGS = 210  # of all columns; beyond it, headings are turned upright to narrow the columns
_WIDEST_PAGE = 330  # beyond it, the print would be too small to read

_HEADING_SIZE = 9  # points
_CHARACTER = 6  # points, across
_LINE = 15  # points, down
_A4 = 9
_ENTRY_COLOR = "#FFF6CC"
_GRID = {"border": 1, "border_color": "#D0D0D0"}


@dataclass(frozen=True)
class _Column:
    heading: str
    texts: Sequence[str]
    """What its cells may hold, if not numbers."""

    def width(self, is_turned: bool) -> int:
        words = [] if is_turned else self.heading.split()
        longest = max(map(len, [*words, *self.texts]), default=0)
        return min(max(longest + 2, _NARROWEST), _WIDEST)


def write_front(
    book: Workbook, program: Program, formulas: Formulas, examples: Floats, rows: int, simulated: bool
) -> None:
    """Add the sheet 'Model' with `rows` rows, the first of them filled, and more sheets if its columns run out."""
    names = [source.column.name for source in program.inputs] + [result.name for result in program.results]
    columns = [_Column(name, formulas.levels.get(k, [])) for k, name in enumerate(names)]
    is_turned = sum(column.width(is_turned=False) for column in columns) > _WIDEST_WITH_LEVEL_HEADINGS
    by_sheet: dict[str, list[_Column]] = {}
    for k, column in enumerate(columns):
        by_sheet.setdefault(model_place(k)[0], []).append(column)
    sheets = {name: book.add_worksheet(name) for name in by_sheet}
    heading = book.add_format({**_GRID, "bold": True, "text_wrap": True, "align": "center", "bg_color": "#F2F2F2"})
    heading.set_font_size(_HEADING_SIZE)
    heading.set_rotation(90 if is_turned else 0)
    for name, sheet in sheets.items():
        _write_headings(sheet, by_sheet[name], heading, is_turned)
        _set_up_page(sheet, sum(column.width(is_turned) for column in by_sheet[name]), simulated)
    _write_inputs(book, sheets["Model"], program, formulas, examples, rows)
    _write_results(book, sheets, program, formulas, rows)


def _write_headings(sheet: Worksheet, columns: list[_Column], style: Format, is_turned: bool) -> None:
    """Users' text goes through `write_string`, since `write` would take =1+1 for a formula."""
    for k, column in enumerate(columns):
        sheet.write_string(0, k, column.heading, style)
        sheet.set_column(k, k, column.width(is_turned))
    if is_turned:
        longest = max(len(column.heading) for column in columns)
        sheet.set_row(0, _CHARACTER * (min(longest, _WIDEST) + 2))
    else:
        lines = max(len(wrap(column.heading, column.width(is_turned) - 2)) for column in columns)
        sheet.set_row(0, _LINE * lines + 3)
    sheet.freeze_panes(1, 0)


def _set_up_page(sheet: Worksheet, width: int, simulated: bool) -> None:
    sheet.hide_gridlines(2)
    sheet.set_paper(_A4)
    sheet.set_landscape()
    sheet.set_margins(left=0.4, right=0.4, top=0.7, bottom=0.4)
    sheet.fit_to_pages(math.ceil(width / _WIDEST_PAGE), 0)  # down as many pages as rows added later may need
    sheet.repeat_rows(0)
    if simulated:
        sheet.set_header("&LThis model was fitted to simulated data.")


def _write_inputs(
    book: Workbook, sheet: Worksheet, program: Program, formulas: Formulas, examples: Floats, rows: int
) -> None:
    number = book.add_format({**_GRID, "bg_color": _ENTRY_COLOR})
    text = book.add_format({**_GRID, "bg_color": _ENTRY_COLOR, "num_format": "@"})  # so that 001 or 1-2 stays as typed
    for k, source in enumerate(program.inputs):
        entry = text if source.column.levels else number
        write = sheet.write_string if source.column.levels else sheet.write_number
        for row, value in enumerate(examples[:, k], 1):
            write(row, k, source.column.show(value), entry)
        for row in range(len(examples) + 1, rows + 1):
            sheet.write_blank(row, k, None, entry)
        if source.column.levels:
            sheet.data_validation(1, k, rows, k, {"validate": "list", "source": f"={formulas.levels_range(k)}"})


def _write_results(
    book: Workbook, sheets: dict[str, Worksheet], program: Program, formulas: Formulas, rows: int
) -> None:
    @cache
    def style(number_format: str, is_bold: bool) -> Format:
        return book.add_format({**_GRID, "num_format": number_format, "bold": is_bold, "align": "right"})

    number_format = "General"
    for k, (result, column) in enumerate(zip(program.results, formulas.results, strict=True)):
        name, place = model_place(len(program.inputs) + k)
        if result.is_prediction:  # its interval or probabilities follow, and are shown alike
            number_format = _number_format(result, column)
        shown = style("General" if result.levels else number_format, result.is_prediction)
        values = [*column.values, *[""] * (rows - len(column.values))]
        for row, value in enumerate(values, 1):
            formula = column.formula.replace(ROW, str(row + 1))  # XlsxWriter counts rows from 0, and formulas from 1
            sheets[name].write_formula(row, place, formula, shown, value)
        if result.is_flag:
            warning = book.add_format({"font_color": "#9C0006", "bg_color": "#FFC7CE"})
            rule = {"type": "text", "criteria": "begins with", "value": "true", "format": warning}
            sheets[name].conditional_format(1, place, rows, place, rule)


def _number_format(prediction: ComputedColumn, column: FormulaColumn) -> str:
    if prediction.levels:
        return "0.000"
    largest = max((abs(float(value)) for value in column.values), default=0.0)
    if not 1e-4 <= largest < 1e8:
        return "0.00E+00" if largest else "General"
    decimals = DIGITS - 1 - math.floor(math.log10(largest))
    return "0." + "0" * decimals if decimals > 0 else "0"
