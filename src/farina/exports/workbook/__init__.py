"""A model as a workbook of live formulas, with a row per sample."""

import io
from datetime import datetime
from textwrap import wrap

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from farina.exports.tracing import Program
from farina.exports.workbook.formulas import NOT_READY, FormulaColumn, formulas_of, model_place, working_place
from farina.exports.workbook.front import write_front
from farina.exports.workbook.working import with_working
from farina.records import Floats

MOST_EXAMPLES = 5
MOST_SHOWN_ROWS = 20  # on the sheet 'Model', where they fit a page
CELL_BUDGET = 15_000  # of the working, in all rows together
MIN_SAMPLES = 6
MAX_SAMPLES = 100

_FIXED_DATE = datetime(2000, 1, 1)  # a real date would change the bytes
_GUIDE_WIDTH = 90  # characters


def excel_workbook(program: Program, examples: Floats, simulated: bool) -> bytes:
    """The content of model.xlsx.

    Parameters
    ----------
    program
        The traced model.
    examples
        Settings, of which the first few fill the first rows.
    simulated
        Whether the guide and the printed page say that the model was fitted to simulated data.
    """
    examples = examples[:MOST_EXAMPLES]
    formulas = formulas_of(program, examples)
    samples = min(max(CELL_BUDGET // len(formulas.working), MIN_SAMPLES), MAX_SAMPLES)
    working: dict[str, list[FormulaColumn]] = {}
    for k, column in enumerate(formulas.working):
        working.setdefault(working_place(k)[0], []).append(column)
    last_sheet, _ = model_place(len(program.inputs) + len(program.results) - 1)

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"created": _FIXED_DATE})
        write_front(book, program, formulas, examples, min(samples, MOST_SHOWN_ROWS), simulated)
        _write_guide(book, _guide(samples, list(working), last_sheet, simulated))
        places = {book.add_worksheet(name).index: columns for name, columns in working.items()}
        _write_levels(book.add_worksheet("Levels"), list(formulas.levels.values()))
    return with_working(file.getvalue(), places, samples)


def _guide(samples: int, working_sheets: list[str], last_sheet: str, simulated: bool) -> list[str]:
    working = " and ".join(f"'{name}'" for name in working_sheets)
    lines = [
        "On the sheet 'Model', type or paste a sample's inputs into the yellow cells. The results follow in the same"
        " row. The first rows hold examples, which you may overwrite.",
        f"For more samples, copy a whole row downwards. The working is ready down to row {samples + 1}. Below that,"
        f" results read '{NOT_READY}' until you also copy the last row of {working} down as far.",
        "#N/A means that an input is empty, is not a number, or is a category that the model has not seen.",
        f"The scaling and the weights are on {working}. Do not change them, or the sheet 'Levels'.",
    ]
    if last_sheet != "Model":
        lines.append(f"Results that 'Model' has no room for continue on the next sheets, up to '{last_sheet}'.")
    if simulated:
        lines.insert(0, "This model was fitted to simulated data.")
    return lines


def _write_guide(book: Workbook, paragraphs: list[str]) -> None:
    sheet = book.add_worksheet("Guide")
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 1)
    row = 0
    for paragraph in paragraphs:
        for line in wrap(paragraph, _GUIDE_WIDTH):
            sheet.write_string(row, 0, line)
            row += 1
        row += 1


def _write_levels(sheet: Worksheet, columns: list[list[str]]) -> None:
    """A column for each input and result that has levels. A level's row gives its index."""
    for k, levels in enumerate(columns):
        for row, level in enumerate(levels):
            sheet.write_string(row, k, level)
