"""The table."""

from functools import partial

from farina.analysis.spectrum import find_channels
from farina.analysis.statistics import Correlation, Description
from farina.experiment.structure import Experiment
from farina.report.document import Blocks, Figure, Folded, Points, TableColumn, Text, TextTable, csv_files, table
from farina.report.experiment_notes import experiment_notes
from farina.report.figures import data as figures
from farina.report.figures import spectra
from farina.report.numbers import setting
from farina.report.results import PartResults
from farina.report.table_notes import table_notes
from farina.tables.samples import Column

MOST_NOTES = 30
MOST_UNFOLDED_COLUMNS = 30


def _odd_cells(experiment: Experiment) -> TextTable:
    wide_column = experiment.problem.wide_column
    return table(
        "Odd cells. Rows are numbered as in the spreadsheet. A cell that is set aside is left out of every analysis.",
        experiment.odd_cells,
        [
            TableColumn("Row", experiment.file_row, str),
            TableColumn("Column", lambda cell: wide_column(cell.position, cell.column) or cell.column),
            TableColumn("Value", lambda cell: cell.value, setting),
            TableColumn("Expected", lambda cell: cell.expected, setting),
            TableColumn("Looks like", lambda cell: cell.oddness.value),
            TableColumn("Set aside", lambda cell: cell.set_aside),
        ],
        sources=csv_files("odd_rows"),
    )


def _figures(results: PartResults, pairs: list[Correlation]) -> Blocks:
    sources = csv_files("correlations")
    if results.study.fit_model:
        inputs = results.problem.encoding.given
        given = results.experiment.sound_samples.given
        if channels := find_channels(inputs, given):
            names = {inputs[k].name for k in channels.places}
            along = [pair for pair in pairs if pair.input in names]
            pairs = [pair for pair in pairs if pair.input not in names]
            caption = f"Up to {spectra.MOST_SPECTRA} of the spectra, taken evenly through the table"
            caption += ", and each channel's correlation with the outputs." if along else "."
            yield Figure("spectra", caption, partial(spectra.measured, channels, inputs, given, along), sources)
    if pairs:
        caption = "Correlations of numeric inputs with outputs (* p < 0.05, ** p < 0.01)."
        if len({pair.input for pair in pairs}) > figures.MAX_INPUTS:
            caption += f" The {figures.MAX_INPUTS} strongest inputs are shown."
        yield Figure("correlations", caption, partial(figures.correlations, pairs), sources)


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
            TableColumn("Column", lambda row: Column(name=row.column, unit=row.unit).label),
            TableColumn("Role", lambda row: row.role),
            TableColumn("Rows", lambda row: row.n),
            TableColumn("Missing", lambda row: row.missing or None),
            TableColumn("Categories", lambda row: row.levels),
            TableColumn("Min", lambda row: row.min, setting),
            TableColumn("Mean", lambda row: row.mean, setting),
            TableColumn("Max", lambda row: row.max, setting),
            TableColumn("SD", lambda row: row.sd, setting),
        ],
        sources=csv_files("summary"),
    )
    count = len(description.columns)
    yield Folded(f"The {count:,} columns", [summary]) if count > MOST_UNFOLDED_COLUMNS else summary
    yield from _figures(results, description.correlations)
