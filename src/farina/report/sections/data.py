"""The table."""

from functools import partial

from farina.analysis.statistics import Description
from farina.experiment.structure import Experiment
from farina.report.document import Blocks, Figure, Folded, Points, TableColumn, Text, TextTable, table
from farina.report.experiment_notes import experiment_notes
from farina.report.figures import data as figures
from farina.report.numbers import setting
from farina.report.results import PartResults
from farina.report.table_notes import table_notes

MOST_NOTES = 30
MOST_UNFOLDED_COLUMNS = 30


def _odd_cells(experiment: Experiment) -> TextTable:
    return table(
        "Odd cells. Rows are numbered as in the spreadsheet. A cell that is set aside is left out of every analysis.",
        experiment.odd_cells,
        [
            TableColumn("Row", experiment.file_row, str),
            TableColumn("Column", lambda cell: cell.column),
            TableColumn("Value", lambda cell: cell.value, setting),
            TableColumn("Expected", lambda cell: cell.expected, setting),
            TableColumn("Looks like", lambda cell: cell.oddness.value),
            TableColumn("Set aside", lambda cell: cell.set_aside),
        ],
    )


def data(results: PartResults) -> Blocks:
    study = results.study
    description = results.get(Description)
    rows = "simulated rows" if study.is_simulated else "rows"
    yield Text(f"{len(results.problem.table.rows):,} {rows} of {study.table}.")
    formulas = [f"{name} = {formula}" for name, formula in study.derived.items()]
    yield Points(table_notes(results.problem)[:MOST_NOTES] + formulas)
    if study.fit_model and (found := experiment_notes(results.experiment)):
        yield Text("How the rows came about", "heading")
        yield Points(found)
    if results.experiment.odd_cells:
        yield _odd_cells(results.experiment)
    summary = table(
        "The columns in use.",
        description.columns,
        [
            TableColumn("Column", lambda row: row.column),
            TableColumn("Role", lambda row: row.role),
            TableColumn("Unit", lambda row: row.unit),
            TableColumn("Rows", lambda row: row.n),
            TableColumn("Missing", lambda row: row.missing or None),
            TableColumn("Categories", lambda row: row.levels),
            TableColumn("Min", lambda row: row.min, setting),
            TableColumn("Mean", lambda row: row.mean, setting),
            TableColumn("Max", lambda row: row.max, setting),
            TableColumn("SD", lambda row: row.sd, setting),
        ],
    )
    count = len(description.columns)
    yield Folded(f"The {count:,} columns", [summary]) if count > MOST_UNFOLDED_COLUMNS else summary
    if description.correlations:
        caption = (
            f"Correlations of numeric inputs with outputs (* p < 0.05, ** p < 0.01); at most the {figures.MAX_INPUTS}"
            " strongest inputs."
        )
        yield Figure("correlations", caption, partial(figures.correlations, description.correlations))
