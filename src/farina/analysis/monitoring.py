"""A model in use: predictions for a new table, and the routine check against any outputs measured in it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from farina.metrics import RegressionMetrics, regression_metrics
from farina.models.model import Model
from farina.models.predictions import Predictions
from farina.records import Floats, Indices
from farina.tables.columns import Cells
from farina.tables.matching import numbers_for
from farina.tables.names import find_name
from farina.tables.percentages import on_model_scale
from farina.tables.reading import Sheet
from farina.tables.samples import Column


@dataclass(frozen=True, kw_only=True)
class NumberCheck:
    output: Column
    measured: Floats
    predicted: Floats
    metrics: RegressionMetrics
    coverage: float | None
    """None for a model without intervals."""
    outlying_rows: Indices
    """They miss by more than twice the interval's half-width, about three standard deviations."""


@dataclass(frozen=True, kw_only=True)
class ClassCheck:
    output: Column
    measured_rows: int
    misclassified_rows: Indices


@dataclass(frozen=True, kw_only=True)
class PredictedSheet:
    """Rows are counted as a spreadsheet does."""

    table: pd.DataFrame
    """As it was given, followed by the predictions."""
    sheet: Sheet
    """On the model's scales."""
    unpredictable_rows: Indices
    imputed_rows: Indices
    extrapolated_rows: Indices
    level: float
    """Of the intervals."""
    checks: list[NumberCheck | ClassCheck]
    unreadable_measurements: list[str]
    """The reader's message for each cell that the checks had to leave out."""


def _check_numbers(output: Column, cells: Cells, predictions: Predictions, rows: Indices) -> NumberCheck | None:
    known = ~np.isnan(cells.values.numbers + predictions.of(output))
    if not known.any():
        return None
    measured = cells.values.numbers[known]
    predicted = predictions.of(output)[known]
    lower, upper = (end[known] for end in predictions.interval(output))
    half_width = np.maximum(upper - predicted, predicted - lower)
    inside = (lower <= measured) & (measured <= upper)
    return NumberCheck(
        output=output,
        measured=measured,
        predicted=predicted,
        metrics=regression_metrics(measured, predicted),
        coverage=None if np.isnan(lower).any() else float(inside.mean()),
        outlying_rows=rows[known][np.abs(measured - predicted) > 2 * half_width],
    )


def _check_classes(output: Column, cells: Cells, predictions: Predictions, rows: Indices) -> ClassCheck | None:
    measured = np.array(cells.labels(output.levels).texts, object)
    predicted = np.array([output.show(code) for code in predictions.of(output)], object)
    known = (measured != "") & (predicted != "")
    if not known.any():
        return None
    return ClassCheck(
        output=output, measured_rows=int(known.sum()), misclassified_rows=rows[known & (measured != predicted)]
    )


def _with_outputs_as_predicted(model: Model, sheet: Sheet, predictions: Predictions) -> Sheet:
    """A model keeps no range for its outputs, so its predictions tell whether they are fractions."""
    columns = dict(sheet.columns)
    for output in model.outputs:
        name = find_name(output.name, list(columns))
        if name is None or output.levels:
            continue
        columns[name] = numbers_for(columns[name], output)
        predicted = predictions.of(output)
        if not np.isnan(predicted).all():
            known_range = (np.nanmin(predicted), np.nanmax(predicted))
            columns[name] = on_model_scale(columns[name], output, known_range, is_format_1=model.format == 1)
    return replace(sheet, columns=columns)


def predict_sheet(model: Model, sheet: Sheet) -> PredictedSheet:
    """Predict every row of `sheet` with `model`, and check the predictions where the sheet has measured outputs."""
    sheet = model.as_in_training(sheet)
    given = model.given_in(sheet)
    predictions = model.predictions(given)
    sheet = _with_outputs_as_predicted(model, sheet, predictions)
    checks: list[NumberCheck | ClassCheck] = []
    unreadable = []
    for output in model.outputs:
        name = find_name(output.name, list(sheet.columns))
        if name is None:
            continue
        check_of = _check_classes if output.levels else _check_numbers
        if check := check_of(output, sheet.columns[name], predictions, sheet.file_rows):
            checks.append(check)
        if not output.levels:
            unreadable += sheet.problems([sheet.columns[name]])

    added = pd.DataFrame(predictions.columns_for(sheet.columns))
    categories = [column.name for column in model.encoding.given if column.levels]
    repeated = sheet.frame(categories).drop(columns=added.columns, errors="ignore")
    blank = model.unpredictable(given)
    return PredictedSheet(
        table=pd.concat([repeated, added], axis=1),
        sheet=sheet,
        unpredictable_rows=sheet.file_rows[blank],
        imputed_rows=sheet.file_rows[np.isnan(given).any(axis=1) & ~blank],
        extrapolated_rows=sheet.file_rows[predictions.extrapolated & ~blank],
        level=model.level,
        checks=checks,
        unreadable_measurements=unreadable,
    )
