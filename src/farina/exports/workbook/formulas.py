"""The workbook's formulas.

A sample has the same row on every sheet. The sheet 'Model' holds its inputs and results, and the working is on sheets
of its own. Between the two, formulas find a cell by its column and ROW(), so that users may sort, move, insert and
delete rows of 'Model' without breaking anything.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from xlsxwriter.utility import xl_col_to_name

from farina.exports.languages import EXCEL, Listing, write_out
from farina.exports.tracing import InputColumn, Program
from farina.records import Floats

SHEET_COLUMNS = 16_000
ROW = "§"  # stands for the row's number in a formula
NOT_READY = "see Guide"  # the result in a row that has no working


@dataclass(frozen=True)
class FormulaColumn:
    """`values` are those of the examples, and are stored for viewers that do not calculate."""

    heading: str
    formula: str
    values: Sequence[str | float]


@dataclass(frozen=True)
class Formulas:
    """`levels` holds the texts that an input or result can take, by its column on 'Model'."""

    results: list[FormulaColumn]
    working: list[FormulaColumn]
    levels: dict[int, list[str]]

    def levels_range(self, column: int) -> str:
        """Where the sheet 'Levels' lists the texts of `column`."""
        letters = xl_col_to_name(list(self.levels).index(column))
        return f"Levels!${letters}$1:${letters}${len(self.levels[column])}"


def model_place(column: int) -> tuple[str, int]:
    """The sheet and column of an input or result, which are counted through all sheets."""
    sheet, place = divmod(column, SHEET_COLUMNS)
    return (f"Model{sheet + 1}" if sheet else "Model"), place


def working_place(column: int) -> tuple[str, int]:
    """The same for the working."""
    sheet, place = divmod(column, SHEET_COLUMNS)
    return f"Working{sheet + 1}", place


def formulas_of(program: Program, examples: Floats) -> Formulas:
    """The working holds the categories as text, then all inputs as numbers, and then the program."""
    accepted = [_accepted_levels(source) for source in program.inputs]
    shown = [result.levels or [] for result in program.results]
    formulas = Formulas([], [], {column: levels for column, levels in enumerate(accepted + shown) if levels})
    categories = [k for k, levels in enumerate(accepted) if levels]
    first_step = len(categories) + len(program.inputs)
    names_sheets = False
    listing = _spelled(program, len(categories), names_sheets)
    if first_step + len(listing.assignments) > SHEET_COLUMNS:
        names_sheets = True
        listing = _spelled(program, len(categories), names_sheets)
    values = program.evaluate(examples)

    for k in categories:
        formulas.working.append(FormulaColumn(f"text x{k + 1}", f'{_in_this_row(*model_place(k))}&""', []))
    for k, source in enumerate(program.inputs):
        if k in formulas.levels:
            formula = _index_of_level(_cell(categories.index(k), names_sheets), formulas.levels_range(k))
        else:
            entry = _in_this_row(*model_place(k))
            formula = f"IF(ISNUMBER({entry}),{entry},NA())"
        formulas.working.append(FormulaColumn(f"x{k + 1}", formula, values[source.symbol].tolist()))
    for k, step in enumerate(listing.assignments):
        formula = step.expression.replace(" ", "")
        formulas.working.append(FormulaColumn(f"v{k + 1}", formula, values[step.symbol].tolist()))

    symbols = [item.symbol for item in program.inputs] + [step.symbol for step in listing.assignments]
    places = {symbol: working_place(column) for column, symbol in enumerate(symbols, len(categories))}
    for column, result in enumerate(program.results, len(program.inputs)):
        cell = _in_this_row(*places[result.symbol])
        formula = cell
        stored = values[result.symbol].tolist()
        if result.levels:
            formula = f"INDEX({formulas.levels_range(column)},{cell}+1)"
            stored = [result.levels[int(code)] for code in stored]
        formula = f'IF({_has_no_inputs(program, column)},"",IF(ISBLANK({cell}),"{NOT_READY}",{formula}))'
        formulas.results.append(FormulaColumn(result.name, formula, stored))
    return formulas


def _spelled(program: Program, first: int, names_sheets: bool) -> Listing:
    count = len(program.inputs)
    numbers = [_cell(first + k, names_sheets) for k in range(count)]
    return write_out(program, EXCEL, numbers, lambda k: _cell(first + count + k, names_sheets))


def _cell(column: int, names_sheet: bool) -> str:
    """How the working refers to one of its own columns."""
    sheet, place = working_place(column)
    cell = xl_col_to_name(place) + ROW
    return f"{sheet}!{cell}" if names_sheet else cell


def _in_this_row(sheet: str, place: int) -> str:
    letters = xl_col_to_name(place)
    return f"INDEX({sheet}!${letters}:${letters},ROW())"


def _has_no_inputs(program: Program, asking_column: int) -> str:
    """A reference that names its own sheet would be left behind when rows are sorted."""
    sheet = "" if asking_column < SHEET_COLUMNS else "Model!"
    return f"COUNTA({sheet}$A{ROW}:${xl_col_to_name(len(program.inputs) - 1)}{ROW})=0"


def _index_of_level(text: str, listed: str) -> str:
    """#N/A if it is not listed. EXACT, because MATCH would take * and ? in a label for wildcards."""
    found = f"SUMPRODUCT(EXACT({listed},{text})*ROW({listed}))"
    return f"IF({found}=0,NA(),{found}-1)"


def _accepted_levels(source: InputColumn) -> list[str]:
    trained = source.codes or {}
    return [level if level in trained else "(not trained on)" for level in source.column.levels or []]
