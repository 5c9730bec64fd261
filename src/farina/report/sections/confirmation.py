"""The confirmation runs, beside what each model predicts."""

from functools import partial

from farina.analysis.confirmation import Confirmed
from farina.analysis.rivals import Predictor
from farina.report.advice import predictor_names
from farina.report.document import Block, Blocks, TableColumn, Text, csv_files, table
from farina.report.numbers import joined, setting
from farina.report.results import PartResults
from farina.tables.samples import Column

MOST_PRINTED_FACTORS = 12


def _input(run: Confirmed, place: int, column: Column) -> float | str:
    return column.show(run.setting[place])


def _settings(results: PartResults, confirmed: list[Confirmed]) -> Block:
    columns: list[TableColumn[Confirmed]] = [TableColumn("Run", lambda run: run.run)]
    for place, column in enumerate(results.problem.encoding.given[:MOST_PRINTED_FACTORS]):
        columns.append(TableColumn(column.label, partial(_input, place=place, column=column), setting))
    columns.append(TableColumn("Extrapolated", lambda run: run.extrapolated or None))
    return table(
        "The settings of the confirmation runs.",
        list({run.run: run for run in confirmed}.values()),
        columns,
        sources=csv_files("confirmation"),
    )


def _relative(run: Confirmed, error_percent: float | None) -> float | None:
    """None for a result that is nearer to zero than its interval is wide on each side."""
    return error_percent if abs(run.measured) > (run.upper - run.lower) / 2 else None


def _rival_columns(rival: Predictor, name: str) -> list[TableColumn[Confirmed]]:
    return [
        TableColumn(
            name.capitalize(), lambda run: run.rivals[rival].predicted if rival in run.rivals else None, setting
        ),
        TableColumn(
            "Error %", lambda run: _relative(run, run.rivals[rival].error_percent) if rival in run.rivals else None
        ),
    ]


def _comparison(results: PartResults, confirmed: list[Confirmed]) -> Block:
    names = predictor_names(results)
    columns: list[TableColumn[Confirmed]] = [
        TableColumn("Run", lambda run: run.run),
        TableColumn("Output", lambda run: results.column(run.output).label),
        TableColumn("n", lambda run: run.replicates),
        TableColumn("Measured", lambda run: run.measured, setting),
        *_rival_columns(Predictor.SURFACE, names[Predictor.SURFACE]),
        *_rival_columns(Predictor.NETWORK, names[Predictor.NETWORK]),
        TableColumn(names[Predictor.SELECTED].capitalize(), lambda run: run.predicted, setting),
        TableColumn("Error %", lambda run: _relative(run, run.error_percent)),
        TableColumn("Lower", lambda run: run.lower, setting),
        TableColumn("Upper", lambda run: run.upper, setting),
        TableColumn("Inside", lambda run: run.inside),
    ]
    caption = (
        f"Confirmation runs: the mean of n replicates, and each model's prediction. The {results.study.interval:.0%}"
        f" interval is the {names[Predictor.SELECTED]}'s, for such a mean."
    )
    return table(caption, confirmed, columns, sources=csv_files("confirmation"))


def confirmation(results: PartResults, confirmed: list[Confirmed]) -> Blocks:
    yield _settings(results, confirmed)
    yield _comparison(results, confirmed)
    measured = {run.output for run in confirmed}
    if rest := [output.name for output in results.problem.outputs if not output.levels and output.name not in measured]:
        yield Text(f"No confirmation run gives {joined(rest)}.")
