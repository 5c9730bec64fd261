"""A model as a workbook of live formulas, with a row per sample."""

import io
from datetime import datetime
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from farina.exports.languages import EXCEL, write_out
from farina.exports.tracing import Program
from farina.records import Floats

SHEET_COLUMNS = 16_000
FORMULA_BUDGET, MAX_SAMPLES = 2_000_000, 100  # characters of formulas in all; rows
ROW = "§"  # stands for the row's number in a formula
_GUIDE = [
    "On the sheet 'Model', type a sample's inputs into the yellow cells; the results follow in the same row.",
    "For more samples, copy a whole row downwards, on every sheet that holds working columns.",
    "The working columns hold the scaling and the weights. Do not change them, or the sheet 'Levels'.",
    "#N/A means that an input is empty, is not a number, or is a category that the model has not seen.",
]


def _sheet_name(index: int) -> str:
    return f"Working{index}" if index else "Model"


def _write_levels(book: Any, program: Program) -> list[str | None]:
    """A column per input and result, in which a level's row is its index. Returns their ranges."""
    sheet, ranges = book.add_worksheet("Levels"), list[str | None]()
    inputs = [
        [level if level in (program.allowed(k) or {}) else "(not trained on)" for level in column.levels or []]
        for k, column in enumerate(program.columns)
    ]
    for k, levels in enumerate([*inputs, *(result.levels or [] for result in program.results)]):
        for row, level in enumerate(levels):
            sheet.write_string(row, k, level)
        ranges.append(f"Levels!${xl_col_to_name(k)}$1:${xl_col_to_name(k)}${len(levels)}" if levels else None)
    return ranges


def _reading(cell: str, levels: str | None) -> str:
    """EXACT, because MATCH would take * and ? in a label for wildcards."""
    if levels is None:
        return f"IF(ISNUMBER({cell}),{cell},NA())"
    found = f'SUMPRODUCT(EXACT({levels},{cell}&"")*ROW({levels}))'
    return f"IF({found}=0,NA(),{found}-1)"


def workbook(program: Program, examples: Floats, simulated: bool) -> bytes:
    """`examples` fill the first rows. Each formula's value is stored too, for viewers that do not calculate."""
    count, first = len(program.inputs), len(program.inputs) + len(program.results) + 1
    several_sheets = (
        first + count + sum(step.uses > 1 or step.operation == "tanh" for step in program.steps) > SHEET_COLUMNS * 0.8
    )

    def cell(column: int) -> str:
        sheet, place = divmod(column, SHEET_COLUMNS)
        return f"{_sheet_name(sheet)}!" * several_sheets + f"{xl_col_to_name(place)}{ROW}"

    listing = write_out(program, EXCEL, [cell(first + k) for k in range(count)], lambda k: cell(first + count + k))
    size = sum(len(text) + 40 for _, _, text in listing.assignments) + 1
    examples = examples[: int(np.clip(FORMULA_BUDGET // size, 3, MAX_SAMPLES))]
    values, file = program.evaluate(examples), io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # a real date would change the bytes
        last = first + count + len(listing.assignments)
        sheets = [book.add_worksheet(_sheet_name(k)) for k in range(last // SHEET_COLUMNS + 1)]
        levels, guide = _write_levels(book, program), book.add_worksheet("Guide")
        for row, line in enumerate(["This model was fitted to simulated data."] * simulated + _GUIDE):
            guide.write_string(row, 0, line)
        heading, entry = book.add_format({"bold": True, "text_wrap": True}), book.add_format({"bg_color": "#FFF6CC"})
        sheets[0].freeze_panes(1, 0)
        sheets[0].set_column(0, first - 2, 18)
        for k, column in enumerate(program.columns):
            sheets[0].write_string(0, k, column.name, heading)
            for row, value in enumerate(examples[:, k], 1):
                (sheets[0].write_string if column.levels else sheets[0].write_number)(row, k, column.show(value), entry)

        def write_column(column: int, title: str, formula: str, results: list[Any]) -> None:
            sheet, place = sheets[column // SHEET_COLUMNS], column % SHEET_COLUMNS
            sheet.write_string(0, place, title, heading)
            for row, value in enumerate(results, 1):
                sheet.write_formula(row, place, formula.replace(ROW, str(row + 1)), None, value)

        for k, (result, name) in enumerate(zip(program.results, listing.results, strict=True), count):
            found = values[result.symbol].tolist()
            shown = [result.levels[int(code)] for code in found] if result.levels else found
            write_column(k, result.name, f"INDEX({levels[k]},{name}+1)" if result.levels else name, shown)
        for k, symbol in enumerate(program.inputs):
            write_column(first + k, f"working x{k + 1}", _reading(cell(k), levels[k]), values[symbol].tolist())
        for k, (symbol, _, text) in enumerate(listing.assignments):
            write_column(first + count + k, f"v{k + 1}", text.replace(" ", ""), values[symbol].tolist())
    return file.getvalue()
