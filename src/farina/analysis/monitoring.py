"""A model in use: predictions for a new table, and the routine check against any outputs measured in it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from farina.errors import listing
from farina.metrics import regression_metrics
from farina.models.model import Model
from farina.records import Floats, Indices
from farina.tables.names import find_name
from farina.tables.reading import Sheet


def _check_numbers(
    name: str, measured: Floats, predicted: Floats, lower: Floats, upper: Floats, rows: Indices
) -> str | None:
    """An outlier misses by more than twice the interval's half-width, about three standard deviations."""
    known = ~np.isnan(measured + predicted)
    if not known.any():
        return None
    measured, predicted, lower, upper = (values[known] for values in (measured, predicted, lower, upper))
    figures = regression_metrics(measured, predicted)
    parts = [
        f"{label} {figures[key]:.3g}"
        for label, key in (("bias", "bias"), ("RMSEP", "rmse"), ("SEP", "sep"), ("slope", "slope"))
        if figures[key] is not None
    ]
    if not np.isnan(lower).any():
        parts.append(f"interval coverage {np.mean((lower <= measured) & (measured <= upper)):.0%}")
        outlying = rows[known][np.abs(measured - predicted) > 2 * np.maximum(upper - predicted, predicted - lower)]
        parts.append(f"outlying rows: {listing(outlying) or 'none'}")
    return f"{name}, {known.sum()} measured rows: {', '.join(parts)}"


def _check_classes(name: str, measured: list[str], predicted: list[str | None], rows: Indices) -> str | None:
    pairs = [
        (row, truth == guess) for row, truth, guess in zip(rows, measured, predicted, strict=True) if truth and guess
    ]
    wrong = [row for row, right in pairs if not right]
    if not pairs:
        return None
    return (
        f"{name}, {len(pairs)} measured rows: error rate {len(wrong) / len(pairs):.1%}, misclassified rows:"
        f" {listing(wrong) or 'none'}"
    )


def _checks(model: Model, sheet: Sheet, results: dict[str, Any]) -> Iterator[str | None]:
    for output in model.outputs:
        if (found := find_name(output.name, list(sheet.columns))) is None:
            continue
        cells, predicted = sheet.columns[found], results[f"{output.name}_predicted"]
        if output.levels:
            yield _check_classes(output.name, cells.labels(output.levels)[0], list(predicted), sheet.file_rows)
        else:
            lower, upper = (results[f"{output.name}_{side}"] for side in ("lower", "upper"))
            yield _check_numbers(output.name, cells.values.numbers, predicted, lower, upper, sheet.file_rows)
            yield from (f"Left out of that check: {problem}" for problem in sheet.problems([cells])[:5])


def predict_sheet(model: Model, sheet: Sheet) -> tuple[pd.DataFrame, list[str]]:
    """The table with its predictions, and what its owner should know about them."""
    given = model.given_in(sheet)
    results, blank = model.result_columns(given), model.unpredictable(given)
    remarks = {
        "lack an input, or give a formula no value, and have no prediction": blank,
        "lack an input, which was imputed as in training": np.isnan(given).any(axis=1) & ~blank,
        "lie outside the training data, where the intervals do not hold": results["extrapolated"] & ~blank,
    }
    notes = ["This model was fitted to simulated data."] * model.simulated
    numbers = [sheet.find(column.name) for column in model.encoding.given if not column.levels]
    notes += [f"In '{cells.name}', {remark}." for cells in numbers for remark in cells.values.notes]
    notes += [f"Row(s) {listing(sheet.file_rows[rows])} {what}." for what, rows in remarks.items() if rows.any()]
    frame = sheet.frame([column.name for column in model.encoding.given if column.levels]).drop(
        columns=list(results), errors="ignore"
    )
    return pd.concat([frame, pd.DataFrame(results)], axis=1), [
        *sheet.notes[1:],
        *notes,
        *filter(None, _checks(model, sheet, results)),
    ]
