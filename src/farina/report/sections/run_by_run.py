"""The response surface against the network, run by run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from farina.analysis.run_by_run import Estimates, ModelRuns, OutputRuns, RunByRun
from farina.metrics import RegressionMetrics
from farina.records import Floats
from farina.report.advice import predictor_names
from farina.report.document import Block, Blocks, Figure, Folded, TableColumn, Text, csv_files, table
from farina.report.estimates import r2_cell, rmse_cell
from farina.report.experiment_notes import question
from farina.report.figures.parities import surface_against_networks
from farina.report.numbers import number, setting
from farina.report.results import PartResults
from farina.report.sections.scores import comes_near_zero
from farina.search.uncertainty import Uncertainty
from farina.tables.samples import Column

MOST_PRINTED_OUTPUTS = 8
MOST_PRINTED_INPUTS = 6  # with more, the table would not fit a page


@dataclass(frozen=True)
class _Fit:
    output: Column
    model: str
    runs: ModelRuns
    is_near_zero: bool


def _rounded(cell: Callable[[RegressionMetrics, Uncertainty | None], str], estimates: Estimates) -> str | None:
    return cell(estimates.metrics, estimates.uncertainty) if estimates.metrics else None


def _measures(kind: str, estimates: Callable[[ModelRuns], Estimates]) -> list[TableColumn[_Fit]]:
    def column(
        heading: str, value: Callable[[RegressionMetrics], float | None], show: Callable[[Any], str] = number
    ) -> TableColumn[_Fit]:
        def of_fit(fit: _Fit) -> float | None:
            metrics = estimates(fit.runs).metrics
            return value(metrics) if metrics else None

        return TableColumn(f"{heading}, {kind}", of_fit, show)

    deviation = column("AAD %", lambda metrics: metrics.mre_percent)
    return [
        column("Runs", lambda metrics: metrics.n),
        TableColumn(f"R², {kind}", lambda fit: _rounded(r2_cell, estimates(fit.runs))),
        TableColumn(f"RMSE, {kind}", lambda fit: _rounded(rmse_cell, estimates(fit.runs))),
        TableColumn(deviation.heading, lambda fit: None if fit.is_near_zero else deviation.value(fit)),
    ]


def _fits(results: PartResults, found: RunByRun) -> Block:
    names = predictor_names(results)
    fits = [
        _Fit(own.output, names[model], runs, comes_near_zero(own.measured))
        for own in found.outputs
        for model, runs in own.models.items()
    ]
    columns: list[TableColumn[_Fit]] = [
        TableColumn("Output", lambda fit: fit.output.label),
        TableColumn("Model", lambda fit: fit.model),
        *_measures("fitted", lambda runs: runs.fitted),
        *_measures("held out", lambda runs: runs.held_out),
    ]
    caption = "Measures of fit. AAD is the mean absolute deviation, in percent of the measured value."
    if any(fit.is_near_zero for fit in fits):
        caption += " It is left out where measurements come near zero."
    return table(caption, fits, columns, sources=csv_files("run_by_run_fit"))


def _cell(row: int, values: Floats) -> float | None:
    return None if np.isnan(values[row]) else float(values[row])


def _input(row: int, column: Column, values: Floats) -> float | str | None:
    return None if np.isnan(values[row]) else column.show(values[row])


def _runs(results: PartResults, found: RunByRun, own: OutputRuns) -> Block:
    names = predictor_names(results)
    four_digits = partial(number, digits=4)
    columns: list[TableColumn[int]] = [TableColumn("Run", lambda row: int(found.rows[row]))]
    if len(found.inputs) <= MOST_PRINTED_INPUTS:
        for column, values in zip(found.inputs, found.given.T, strict=True):
            columns.append(TableColumn(column.label, partial(_input, column=column, values=values), setting))
    columns.append(TableColumn("Measured", partial(_cell, values=own.measured), four_digits))
    for model, runs in own.models.items():
        heading = f"{names[model].capitalize()}, fitted"
        columns.append(TableColumn(heading, partial(_cell, values=runs.fitted.values), four_digits))
    for model, runs in own.models.items():
        heading = f"{names[model].capitalize()}, held out"
        columns.append(TableColumn(heading, partial(_cell, values=runs.held_out.values), four_digits))
    columns.append(TableColumn("Set aside", lambda row: bool(own.set_aside[row]) or None))
    caption = (
        f"{own.output.label}, run by run, numbered in the table's order. A held-out value comes from a model that was"
        " made without that run; a run that always trains has none."
    )
    return table(caption, own.measured_rows, columns, sources=csv_files("run_by_run"))


def _introduction(results: PartResults) -> Text:
    sentences = [
        "Fitted values come from models that have seen the run, and flatter whichever is more flexible. Only the"
        f" held-out ones tell the error {question(results.experiment)}: for them the response surface, like the"
        " network, was made again from the training rows alone."
    ]
    study = results.study
    if study.split.test:
        sentences.append("The fitted response surface is that of all runs, while no network was fitted to a test row.")
    if study.split.repeats > 1:
        sentences.append("A run that was held out several times shows its mean, and the measures count each time.")
    if study.response_surface and study.response_surface.block:
        sentences.append("The response surface predicts for the average block, since the networks know of no blocks.")
    return Text(" ".join(sentences))


def run_by_run(results: PartResults) -> Blocks:
    found = results.find(RunByRun)
    if found is None or not found.outputs:
        return
    printed = found.outputs[:MOST_PRINTED_OUTPUTS]
    yield _introduction(results)
    yield _fits(results, found)
    yield Figure(
        "surface_against_network",
        "Predicted against measured: as fitted on the left, and held out on the right.",
        partial(surface_against_networks, printed, predictor_names(results)),
        sources=csv_files("run_by_run"),
    )
    for own in printed:
        yield Folded(f"{own.output.name}, run by run", [_runs(results, found, own)])
    if len(found.outputs) > len(printed):
        yield Text(f"These are the first {len(printed)} outputs; tables/run_by_run.csv holds them all.")
