"""Rows of error figures, as several sections print them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from farina.metrics import ClassMetrics, Metrics, RegressionMetrics
from farina.records import Floats
from farina.report.document import TableColumn
from farina.report.estimates import r2_cell, rmse_cell
from farina.report.numbers import fraction, number, percent
from farina.search.evaluation import OutputEvaluation
from farina.search.uncertainty import Uncertainty

NEAR_ZERO = 0.05  # of the median measurement


@dataclass(frozen=True)
class Score:
    """One model's figures for one output."""

    found: OutputEvaluation
    model: str
    metrics: Metrics
    rows: str = "held-out"
    coverage: float | None = None
    part: str = ""
    uncertainty: Uncertainty | None = None

    @staticmethod
    def held_out(found: OutputEvaluation, model: str) -> "Score":
        return Score(found, model, found.models[model].metrics, uncertainty=found.models[model].uncertainty)


def of_numbers(
    heading: str, value: Callable[[RegressionMetrics], float | None], show: Callable[[Any], str] = number
) -> TableColumn[Score]:
    return TableColumn(heading, lambda s: value(s.metrics) if isinstance(s.metrics, RegressionMetrics) else None, show)


def of_classes(
    heading: str, value: Callable[[ClassMetrics], float | None], show: Callable[[Any], str] = number
) -> TableColumn[Score]:
    return TableColumn(heading, lambda s: value(s.metrics) if isinstance(s.metrics, ClassMetrics) else None, show)


def _rounded(cell: Callable[[RegressionMetrics, Uncertainty | None], str], score: Score) -> str | None:
    return cell(score.metrics, score.uncertainty) if isinstance(score.metrics, RegressionMetrics) else None


def comes_near_zero(measured: Floats) -> bool:
    """There, a tiny error is hundreds of percent."""
    sizes = np.abs(measured)
    crosses_zero = np.nanmin(measured) < 0 < np.nanmax(measured)
    return bool(crosses_zero or np.nanmin(sizes) <= NEAR_ZERO * np.nanmedian(sizes))


def _relative_error(score: Score) -> float | None:
    if not isinstance(score.metrics, RegressionMetrics) or comes_near_zero(score.found.measured):
        return None
    return score.metrics.mre_percent


R2: TableColumn[Score] = TableColumn("R²", partial(_rounded, r2_cell))
RMSE: TableColumn[Score] = TableColumn("RMSE", partial(_rounded, rmse_cell))
OUTPUT: TableColumn[Score] = TableColumn("Output", lambda score: score.found.output.name)
ERROR_RATE = of_classes("Error rate", lambda metrics: metrics.error_rate, percent)
ERRORS = [
    R2,
    RMSE,
    of_numbers("MAE", lambda metrics: metrics.mae),
    TableColumn("Mean relative error %", _relative_error),
    ERROR_RATE,
    of_classes("Mean recall", lambda metrics: metrics.mean_recall, percent),
    of_classes("Mean F1", lambda metrics: metrics.mean_f1, fraction),
    of_classes("Kappa", lambda metrics: metrics.kappa, fraction),
    of_classes("Log loss", lambda metrics: metrics.log_loss),
]
